# A four-joint arm with a gripper, a wrist camera and a block.
# At zero it points straight up.
namespace: /ambf/env/arm/
bodies: [BODY base, BODY turret, BODY upper arm, BODY forearm, BODY hand, BODY left finger, BODY right finger, BODY block]
joints: [JOINT waist, JOINT shoulder, JOINT elbow, JOINT wrist, JOINT left finger, JOINT right finger]
cameras: [CAMERA wrist]

origin: &origin {x: 0, y: 0, z: 0}
across: &across {x: 0, y: 1, z: 0}
servo: &servo {P: 40, I: 0, D: 0}
pad: &pad {static: 1.2, rolling: 0}

BODY base:
  name: base
  mass: 0
  compound shape: &base
    - {shape: cylinder, geometry: {radius: 0.09, height: 0.1}, offset: {position: {x: 0, y: 0, z: 0.05}}}
  compound collision shape: *base
  color: black

BODY turret:
  name: turret
  mass: 2
  location: {position: {x: 0, y: 0, z: 0.1}}
  inertial offset: {position: {x: 0, y: 0, z: 0.06}}
  compound shape: &turret
    - {shape: cylinder, geometry: {radius: 0.05, height: 0.11}, offset: {position: {x: 0, y: 0, z: 0.06}}}
  compound collision shape: *turret
  color: orange

BODY upper arm:
  name: upper_arm
  mass: 1.5
  location: {position: {x: 0, y: 0, z: 0.2}}
  inertial offset: &mid_link {position: {x: 0, y: 0, z: 0.15}}
  compound shape: &link
    - {shape: capsule, geometry: {radius: 0.03, height: 0.36}, offset: *mid_link}
  compound collision shape: *link
  color: white

BODY forearm:
  name: forearm
  mass: 1
  location: {position: {x: 0, y: 0, z: 0.5}}
  inertial offset: *mid_link
  compound shape: *link
  compound collision shape: *link
  color: white

BODY hand:
  name: hand
  mass: 0.4
  location: {position: {x: 0, y: 0, z: 0.8}}
  inertial offset: &palm {position: {x: 0, y: 0, z: 0.05}}
  compound shape: &hand
    - {shape: box, geometry: {x: 0.04, y: 0.1, z: 0.04}, offset: *palm}
  compound collision shape: *hand
  color: orange

BODY left finger:
  name: left_finger
  mass: 0.05
  location: {position: {x: 0, y: 0.035, z: 0.9}}
  shape: box
  geometry: &finger {x: 0.02, y: 0.01, z: 0.05}
  collision shape: box
  collision geometry: *finger
  friction: *pad
  color: black

BODY right finger:
  name: right_finger
  mass: 0.05
  location: {position: {x: 0, y: -0.035, z: 0.9}}
  shape: box
  geometry: *finger
  collision shape: box
  collision geometry: *finger
  friction: *pad
  color: black

BODY block:
  name: block
  namespace: /ambf/env/
  mass: 0.1
  location: {position: {x: 0.4, y: 0, z: 0.02}}
  shape: box
  geometry: &block {x: 0.04, y: 0.04, z: 0.04}
  collision shape: box
  collision geometry: *block
  friction: {static: 0.8, rolling: 0}
  color: blue

JOINT waist:
  name: waist
  type: revolute
  parent: BODY base
  child: BODY turret
  parent pivot: {x: 0, y: 0, z: 0.1}
  child pivot: *origin
  parent axis: {x: 0, y: 0, z: 1}
  child axis: {x: 0, y: 0, z: 1}
  joint limits: {low: -3, high: 3}
  controller: *servo
  controller output type: VELOCITY
  brake: true

JOINT shoulder:
  name: shoulder
  type: revolute
  parent: BODY turret
  child: BODY upper arm
  parent pivot: {x: 0, y: 0, z: 0.1}
  child pivot: *origin
  parent axis: *across
  child axis: *across
  joint limits: {low: -1.6, high: 1.6}
  controller: *servo
  controller output type: VELOCITY
  brake: true

JOINT elbow:
  name: elbow
  type: revolute
  parent: BODY upper arm
  child: BODY forearm
  parent pivot: {x: 0, y: 0, z: 0.3}
  child pivot: *origin
  parent axis: *across
  child axis: *across
  joint limits: {low: -2.4, high: 2.4}
  controller: *servo
  controller output type: VELOCITY
  brake: true

JOINT wrist:
  name: wrist
  type: revolute
  parent: BODY forearm
  child: BODY hand
  parent pivot: {x: 0, y: 0, z: 0.3}
  child pivot: *origin
  parent axis: *across
  child axis: *across
  joint limits: {low: -2, high: 2}
  controller: *servo
  controller output type: VELOCITY
  brake: true

# A finger's position is its distance from the middle. Springs close them, so they squeeze with a bounded force.
JOINT left finger:
  name: left_finger
  type: prismatic
  parent: BODY hand
  child: BODY left finger
  parent pivot: {x: 0, y: 0, z: 0.1}
  child pivot: *origin
  parent axis: *across
  child axis: *across
  joint limits: {low: 0.005, high: 0.045}
  controller: &squeeze {P: 500, I: 0, D: 20}
  brake: true

JOINT right finger:
  name: right_finger
  type: prismatic
  parent: BODY hand
  child: BODY right finger
  parent pivot: {x: 0, y: 0, z: 0.1}
  child pivot: *origin
  parent axis: {x: 0, y: -1, z: 0}
  child axis: {x: 0, y: -1, z: 0}
  joint limits: {low: 0.005, high: 0.045}
  controller: *squeeze
  brake: true

CAMERA wrist:
  name: wrist_camera
  parent: BODY hand
  location: {x: -0.06, y: 0, z: 0.055}
  look at: {x: 0, y: 0, z: 0.2}
  up: {x: -1, y: 0, z: 0}
  field view angle: 1.0
  clipping plane: {near: 0.01, far: 10}
  visible: false
  publish image: true
  publish image interval: 4
  publish depth: true
