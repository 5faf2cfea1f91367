# A small car on ray-cast wheels, with an IMU and distance rays.
# It faces +x.
# Wheels 0 and 1 are at the front and steer; 2 and 3 drive. Each spring sinks by g / (4 x 100) = 25 mm.
namespace: /ambf/env/car/
bodies: [BODY chassis, BODY cabin, BODY front left, BODY front right, BODY rear left, BODY rear right]
joints: [JOINT cabin]
sensors: [SENSOR imu, SENSOR bumper]
vehicles: [VEHICLE drive]

BODY chassis:
  name: chassis
  mass: 8
  inertia: {ix: 0.06, iy: 0.18, iz: 0.22}
  location: {position: {x: -0.8, y: 0.6, z: 0.095}}
  damping: {linear: 0.1, angular: 0.1}
  collision shape: box
  collision geometry: {x: 0.5, y: 0.22, z: 0.06}
  compound shape:
    - {shape: box, geometry: {x: 0.46, y: 0.22, z: 0.06}}
    - {shape: capsule, geometry: {radius: 0.03, height: 0.22, axis: y}, offset: {position: {x: 0.23, y: 0, z: 0}}}
    - {shape: box, geometry: {x: 0.2, y: 0.19, z: 0.008}, offset: {position: {x: -0.05, y: 0, z: 0.089}}}
    - {shape: box, geometry: {x: 0.02, y: 0.186, z: 0.06}, offset: {position: {x: -0.05, y: 0, z: 0.058}}}
  color: red

BODY cabin:
  name: cabin
  passive: true
  mass: 0.01
  location: {position: {x: -0.85, y: 0.6, z: 0.1525}}
  shape: box
  geometry: &cabin {x: 0.19, y: 0.18, z: 0.055}
  collision shape: box
  collision geometry: *cabin
  color rgba: {r: 0.15, g: 0.25, b: 0.35, a: 1}

JOINT cabin:
  name: cabin
  type: fixed
  passive: true
  parent: BODY chassis
  child: BODY cabin
  parent pivot: {x: -0.05, y: 0, z: 0.0575}
  child pivot: {x: 0, y: 0, z: 0}
  parent axis: &up {x: 0, y: 0, z: 1}
  child axis: *up

BODY front left:
  name: front_left
  mass: 0
  compound shape: &tyre
    - {shape: cylinder, geometry: {radius: 0.055, height: 0.04, axis: y}}
    - {shape: box, geometry: {x: 0.085, y: 0.05, z: 0.014}}
    - {shape: box, geometry: {x: 0.014, y: 0.05, z: 0.085}}
  color: black
BODY front right: {name: front_right, mass: 0, compound shape: *tyre, color: black}
BODY rear left: {name: rear_left, mass: 0, compound shape: *tyre, color: black}
BODY rear right: {name: rear_right, mass: 0, compound shape: *tyre, color: black}

SENSOR imu:
  name: imu
  type: IMU
  parent: BODY chassis
  noise: {acceleration: 0.02, angular velocity: 0.002}

SENSOR bumper:
  name: bumper
  type: Proximity
  parent: BODY chassis
  location: {position: {x: 0.265, y: 0, z: 0.01}}
  range: 0.5
  parametric: {resolution: 5, horizontal angle: 1, vertical angle: 0.2}

VEHICLE drive:
  name: drive
  chassis: BODY chassis
  wheels:
    - body: BODY front left
      offset: {x: 0.16, y: 0.135, z: 0.02}
      down direction: &down {x: 0, y: 0, z: -1}
      axel direction: &right {x: 0, y: -1, z: 0}
      radius: 0.055
      suspension: &spring {stiffness: 100, damping: 8, compression: 6, rest length: 0.085}
      friction: 1
      roll influence: 0.3
      max brake power: 0.02
      steering limits: {low: -0.6, high: 0.6}
    - body: BODY front right
      offset: {x: 0.16, y: -0.135, z: 0.02}
      down direction: *down
      axel direction: *right
      radius: 0.055
      suspension: *spring
      friction: 1
      roll influence: 0.3
      max brake power: 0.02
      steering limits: {low: -0.6, high: 0.6}
    - body: BODY rear left
      offset: {x: -0.16, y: 0.135, z: 0.02}
      down direction: *down
      axel direction: *right
      radius: 0.055
      suspension: *spring
      friction: 1
      roll influence: 0.3
      max brake power: 0.02
      max engine power: 12
    - body: BODY rear right
      offset: {x: -0.16, y: -0.135, z: 0.02}
      down direction: *down
      axel direction: *right
      radius: 0.055
      suspension: *spring
      friction: 1
      roll influence: 0.3
      max brake power: 0.02
      max engine power: 12
