# The model of the stored snapshots. They fit only while it stays as it is.
namespace: /ambf/env/
bodies: [BODY ground, BODY gantry, BODY hoist, BODY crate, BODY knife]
joints: [JOINT lift]
sensors: [SENSOR eye, SENSOR pad, SENSOR skin, SENSOR cell, SENSOR gyro]
actuators: [ACTUATOR hook, ACTUATOR clip, ACTUATOR edge]
ghost objects: [GHOST zone]
soft bodies: [SOFT sheet, SOFT cord, SOFT lump]

BODY ground:
  name: ground
  mass: 0
  collision shape: plane
  collision geometry: {normal: {x: 0, y: 0, z: 1}, offset: 0}
BODY gantry: {name: gantry, mass: 0, location: {position: {x: 3, y: 0, z: 0.2}}}
BODY hoist: {name: hoist, mass: 2, location: {position: {x: 3, y: 0, z: 0.2}}, inertia: {ix: 0.01, iy: 0.01, iz: 0.01}}
BODY crate:
  name: crate
  location: {position: {x: 3, y: 0, z: 0.05}}
  collision shape: box
  collision geometry: {x: 0.1, y: 0.1, z: 0.1}
BODY knife: {name: knife, mass: 0, location: {position: {x: 4.02, y: 0.004, z: 0.5}}}

JOINT lift:
  name: lift
  type: prismatic
  parent: BODY gantry
  child: BODY hoist
  parent pivot: {x: 0, y: 0, z: 0}
  child pivot: {x: 0, y: 0, z: 0}
  parent axis: {x: 0, y: 0, z: 1}
  child axis: {x: 0, y: 0, z: 1}
  joint limits: {low: 0, high: 1}
  controller: {P: 2000, I: 500, D: 100}
  controller output type: FORCE

SENSOR eye:
  name: eye
  type: Proximity
  parent: BODY hoist
  range: 0.5
  array: [{offset: {x: 0, y: 0, z: 0}, direction: {x: 0, y: 0, z: -1}}]
SENSOR pad:
  name: pad
  type: Resistance
  parent: BODY hoist
  range: 0.11
  friction: {static: 0.5, dynamic: 0.3}
  array: [{offset: {x: 0, y: 0, z: 0}, direction: {x: 0, y: 0, z: -1}}]
SENSOR skin: {name: skin, type: Contact, parent: BODY crate}
SENSOR cell: {name: cell, type: ForceTorque, joint: JOINT lift}
SENSOR gyro: {name: gyro, type: IMU, parent: BODY hoist, noise: {angular velocity: 0.001}}
ACTUATOR hook: {name: hook, type: Constraint, parent: BODY hoist}
ACTUATOR clip: {name: clip, type: Constraint, parent: BODY knife, location: {position: {x: 0, y: -0.02, z: 0}}}
ACTUATOR edge: {name: edge, type: Blade, parent: BODY knife, length: 0.03, width: 0.05}
GHOST zone:
  name: zone
  location: {position: {x: 3, y: 0, z: 0.05}}
  collision shape: box
  collision geometry: {x: 0.3, y: 0.3, z: 0.05}

SOFT sheet:
  name: sheet
  location: {position: {x: 4, y: 0, z: 0.5}}
  shape: box
  geometry: {x: 0.04, y: 0.04, z: 0}
  cloth: {youngs modulus: 100000, thickness: 0.0005, element size: 0.01}
SOFT cord:
  name: cord
  thread: {radius: 0.0005, segments: 10, path: [{x: 5, y: 0, z: 0.01}, {x: 5.05, y: 0, z: 0.02}]}
SOFT lump:
  name: lump
  location: {position: {x: 6, y: 0, z: 0.02}}
  shape: box
  geometry: {x: 0.02, y: 0.02, z: 0.02}
  tissue: {youngs modulus: 5000, element size: 0.01}
