# Tweezers with sensors, over a needle.
# They are on a lift, at true scale. The needle is 1 mm thick and weighs 0.2 g. They can take it by friction
# or with the actuator. The left jaw presses with 2 N, against the right one, which is stronger and holds the middle.
namespace: /ambf/env/tweezers/
bodies: [BODY stand, BODY palm, BODY left jaw, BODY right jaw, BODY needle]
joints: [JOINT lift, JOINT left, JOINT right]
sensors: [SENSOR wrist, SENSOR pad, SENSOR height]
actuators: [ACTUATOR grasp]
ghost objects: [GHOST gap]

BODY stand:
  name: stand
  mass: 0
  location: {position: {x: 0, y: 0.3, z: 0}}
  compound shape:
    - {shape: box, geometry: {x: 0.004, y: 0.004, z: 0.06}, offset: {position: {x: 0, y: 0.022, z: 0.03}}}
    - {shape: box, geometry: {x: 0.016, y: 0.012, z: 0.002}, offset: {position: {x: 0, y: 0.022, z: 0.001}}}
  color: black

BODY palm:
  name: palm
  mass: 0.05
  inertia: {ix: 0.00001, iy: 0.00001, iz: 0.00001}
  location: {position: {x: 0, y: 0.3, z: 0.0101}}
  compound shape:
    - {shape: box, geometry: {x: 0.008, y: 0.03, z: 0.004}, offset: {position: {x: 0, y: 0.012, z: 0}}}
  color: blue

BODY left jaw:
  name: left_jaw
  mass: 0.005
  location: {position: {x: -0.0025, y: 0.3, z: 0.0041}}
  shape: box
  geometry: &jaw {x: 0.001, y: 0.002, z: 0.008}
  collision shape: box
  collision geometry: *jaw
  color: white

BODY right jaw:
  name: right_jaw
  mass: 0.005
  location: {position: {x: 0.0025, y: 0.3, z: 0.0041}}
  shape: box
  geometry: *jaw
  collision shape: box
  collision geometry: *jaw
  color: white

BODY needle:
  name: needle
  mass: 0.0002
  location: {position: {x: 0, y: 0.3, z: 0.0005}}
  inertial offset: {position: {x: -0.0036, y: 0, z: 0}}
  compound shape: &arc
    - shape: capsule
      geometry: &wire {radius: 0.0005, height: 0.0045, axis: y}
      offset: {position: {x: -0.00826, y: -0.00985, z: 0}, orientation: {r: 0, p: 0, y: -1.3963}}
    - shape: capsule
      geometry: *wire
      offset: {position: {x: -0.00500, y: -0.00866, z: 0}, orientation: {r: 0, p: 0, y: -1.0472}}
    - shape: capsule
      geometry: *wire
      offset: {position: {x: -0.00234, y: -0.00643, z: 0}, orientation: {r: 0, p: 0, y: -0.6981}}
    - shape: capsule
      geometry: *wire
      offset: {position: {x: -0.00060, y: -0.00342, z: 0}, orientation: {r: 0, p: 0, y: -0.3491}}
    - shape: capsule
      geometry: *wire
      offset: {position: {x: 0, y: 0, z: 0}, orientation: {r: 0, p: 0, y: 0}}
    - shape: capsule
      geometry: *wire
      offset: {position: {x: -0.00060, y: 0.00342, z: 0}, orientation: {r: 0, p: 0, y: 0.3491}}
    - shape: capsule
      geometry: *wire
      offset: {position: {x: -0.00234, y: 0.00643, z: 0}, orientation: {r: 0, p: 0, y: 0.6981}}
    - shape: capsule
      geometry: *wire
      offset: {position: {x: -0.00500, y: 0.00866, z: 0}, orientation: {r: 0, p: 0, y: 1.0472}}
    - shape: capsule
      geometry: *wire
      offset: {position: {x: -0.00826, y: 0.00985, z: 0}, orientation: {r: 0, p: 0, y: 1.3963}}
  compound collision shape: *arc
  color: red

JOINT lift:
  name: lift
  type: prismatic
  parent: BODY stand
  child: BODY palm
  parent pivot: {x: 0, y: 0, z: 0.0101}
  child pivot: &origin {x: 0, y: 0, z: 0}
  parent axis: &up {x: 0, y: 0, z: 1}
  child axis: *up
  joint limits: {low: 0, high: 0.045}

JOINT left:
  name: left
  type: prismatic
  parent: BODY palm
  child: BODY left jaw
  parent pivot: {x: -0.0025, y: 0, z: -0.006}
  child pivot: *origin
  parent axis: &rightwards {x: 1, y: 0, z: 0}
  child axis: *rightwards
  joint limits: {low: 0, high: 0.002}
  max motor impulse: 0.002

JOINT right:
  name: right
  type: prismatic
  parent: BODY palm
  child: BODY right jaw
  parent pivot: {x: 0.0025, y: 0, z: -0.006}
  child pivot: *origin
  parent axis: &leftwards {x: -1, y: 0, z: 0}
  child axis: *leftwards
  joint limits: {low: 0, high: 0.0015}
  max motor impulse: 0.004

SENSOR wrist:
  name: wrist
  type: ForceTorque
  joint: JOINT lift

SENSOR pad:
  name: pad
  type: Contact
  parent: BODY left jaw

SENSOR height:
  name: height
  type: Proximity
  parent: BODY palm
  array: [{offset: *origin, direction: {x: 0, y: 0, z: -1}}]
  range: 0.06

ACTUATOR grasp:
  name: grasp
  type: Constraint
  parent: BODY palm
  location: {position: {x: 0, y: 0, z: -0.0096}}
  visible size: 0.001

GHOST gap:
  name: gap
  parent: BODY palm
  location: {position: {x: 0, y: 0, z: -0.0085}}
  collision shape: box
  collision geometry: {x: 0.0004, y: 0.002, z: 0.003}
