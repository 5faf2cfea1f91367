# An under-actuated quadrotor with a four-joint arm
# Written by `python -m modelling`.
ignore inter-collision: true
namespace: /ambf/env/ua_quad/
bodies:
  [BODY base, BODY mount, BODY turret, BODY upper_arm, BODY forearm, BODY hand, BODY right_finger, BODY left_finger]
joints: [JOINT bolts, JOINT yaw, JOINT shoulder, JOINT elbow, JOINT pitch, JOINT right, JOINT left]
actuators: [ACTUATOR rotors, ACTUATOR tool]
cameras: [CAMERA palm_camera, CAMERA nose_camera]

BODY base:
  name: base
  mass: 3.683
  location: {position: {x: 0, y: 0, z: 1}, orientation: {r: 0, p: 0, y: 0}}
  inertia: {ix: 0.0557, iy: 0.0653, iz: 0.1177}
  inertial offset: {position: {x: -0.032, y: 0, z: -0.017}, orientation: {r: 0, p: 0, y: 0}}
  damping: {linear: 0, angular: 0}
  visual parts:
    - shape: box
      geometry: {x: 0.27, y: 0.16, z: 0.093}
      offset: {position: {x: -0.005, y: 0, z: -0.0065}, orientation: {r: 0, p: 0, y: 0}}
      color rgba: {r: 0.24, g: 0.27, b: 0.32, a: 1}
    - shape: capsule
      geometry: {radius: 0.012, height: 0.324, axis: z}
      offset: {position: {x: 0.106066, y: 0.106066, z: 0.03}, orientation: {r: -1.570796, p: 0.785398, y: -0.785398}}
      color rgba: {r: 0.24, g: 0.27, b: 0.32, a: 1}
    - shape: capsule
      geometry: {radius: 0.012, height: 0.324, axis: z}
      offset: {position: {x: -0.106066, y: 0.106066, z: 0.03}, orientation: {r: -1.570796, p: -0.785398, y: 0.785398}}
      color rgba: {r: 0.24, g: 0.27, b: 0.32, a: 1}
    - shape: capsule
      geometry: {radius: 0.012, height: 0.324, axis: z}
      offset: {position: {x: -0.106066, y: -0.106066, z: 0.03}, orientation: {r: 1.570796, p: -0.785398, y: -0.785398}}
      color rgba: {r: 0.24, g: 0.27, b: 0.32, a: 1}
    - shape: capsule
      geometry: {radius: 0.012, height: 0.324, axis: z}
      offset: {position: {x: 0.106066, y: -0.106066, z: 0.03}, orientation: {r: 1.570796, p: 0.785398, y: 0.785398}}
      color rgba: {r: 0.24, g: 0.27, b: 0.32, a: 1}
    - shape: cylinder
      geometry: {radius: 0.022, height: 0.05, axis: z}
      offset: {position: {x: 0.212132, y: 0.212132, z: 0.045}, orientation: {r: 0, p: 0, y: 0}}
      color rgba: {r: 0.1, g: 0.1, b: 0.12, a: 1}
    - shape: box
      geometry: {x: 0.19, y: 0.038, z: 0.004}
      offset: {position: {x: 0.22028, y: 0.306782, z: 0.065}, orientation: {r: 0, p: 0, y: 1.484924}}
      color rgba: {r: 0.95, g: 0.5, b: 0.14, a: 1}
    - shape: box
      geometry: {x: 0.19, y: 0.038, z: 0.004}
      offset: {position: {x: 0.126089, y: 0.171863, z: 0.065}, orientation: {r: 0, p: 0, y: -2.703866}}
      color rgba: {r: 0.95, g: 0.5, b: 0.14, a: 1}
    - shape: box
      geometry: {x: 0.19, y: 0.038, z: 0.004}
      offset: {position: {x: 0.290027, y: 0.157751, z: 0.065}, orientation: {r: 0, p: 0, y: -0.609471}}
      color rgba: {r: 0.95, g: 0.5, b: 0.14, a: 1}
    - shape: cylinder
      geometry: {radius: 0.022, height: 0.05, axis: z}
      offset: {position: {x: -0.212132, y: 0.212132, z: 0.045}, orientation: {r: 0, p: 0, y: 0}}
      color rgba: {r: 0.1, g: 0.1, b: 0.12, a: 1}
    - shape: box
      geometry: {x: 0.19, y: 0.038, z: 0.004}
      offset: {position: {x: -0.203984, y: 0.306782, z: 0.065}, orientation: {r: 0, p: 0, y: 1.484924}}
      color rgba: {r: 0.5, g: 0.53, b: 0.58, a: 1}
    - shape: box
      geometry: {x: 0.19, y: 0.038, z: 0.004}
      offset: {position: {x: -0.298175, y: 0.171863, z: 0.065}, orientation: {r: 0, p: 0, y: -2.703866}}
      color rgba: {r: 0.5, g: 0.53, b: 0.58, a: 1}
    - shape: box
      geometry: {x: 0.19, y: 0.038, z: 0.004}
      offset: {position: {x: -0.134237, y: 0.157751, z: 0.065}, orientation: {r: 0, p: 0, y: -0.609471}}
      color rgba: {r: 0.5, g: 0.53, b: 0.58, a: 1}
    - shape: cylinder
      geometry: {radius: 0.022, height: 0.05, axis: z}
      offset: {position: {x: -0.212132, y: -0.212132, z: 0.045}, orientation: {r: 0, p: 0, y: 0}}
      color rgba: {r: 0.1, g: 0.1, b: 0.12, a: 1}
    - shape: box
      geometry: {x: 0.19, y: 0.038, z: 0.004}
      offset: {position: {x: -0.203984, y: -0.306782, z: 0.065}, orientation: {r: 0, p: 0, y: -1.484924}}
      color rgba: {r: 0.5, g: 0.53, b: 0.58, a: 1}
    - shape: box
      geometry: {x: 0.19, y: 0.038, z: 0.004}
      offset: {position: {x: -0.134237, y: -0.157751, z: 0.065}, orientation: {r: 0, p: 0, y: 0.609471}}
      color rgba: {r: 0.5, g: 0.53, b: 0.58, a: 1}
    - shape: box
      geometry: {x: 0.19, y: 0.038, z: 0.004}
      offset: {position: {x: -0.298175, y: -0.171863, z: 0.065}, orientation: {r: 0, p: 0, y: 2.703866}}
      color rgba: {r: 0.5, g: 0.53, b: 0.58, a: 1}
    - shape: cylinder
      geometry: {radius: 0.022, height: 0.05, axis: z}
      offset: {position: {x: 0.212132, y: -0.212132, z: 0.045}, orientation: {r: 0, p: 0, y: 0}}
      color rgba: {r: 0.1, g: 0.1, b: 0.12, a: 1}
    - shape: box
      geometry: {x: 0.19, y: 0.038, z: 0.004}
      offset: {position: {x: 0.22028, y: -0.306782, z: 0.065}, orientation: {r: 0, p: 0, y: -1.484924}}
      color rgba: {r: 0.95, g: 0.5, b: 0.14, a: 1}
    - shape: box
      geometry: {x: 0.19, y: 0.038, z: 0.004}
      offset: {position: {x: 0.290027, y: -0.157751, z: 0.065}, orientation: {r: 0, p: 0, y: 0.609471}}
      color rgba: {r: 0.95, g: 0.5, b: 0.14, a: 1}
    - shape: box
      geometry: {x: 0.19, y: 0.038, z: 0.004}
      offset: {position: {x: 0.126089, y: -0.171863, z: 0.065}, orientation: {r: 0, p: 0, y: 2.703866}}
      color rgba: {r: 0.95, g: 0.5, b: 0.14, a: 1}
  compound collision shape:
    - shape: box
      geometry: {x: 0.27, y: 0.16, z: 0.093}
      offset: {position: {x: -0.005, y: 0, z: -0.0065}, orientation: {r: 0, p: 0, y: 0}}
    - shape: capsule
      geometry: {radius: 0.012, height: 0.324, axis: z}
      offset: {position: {x: 0.106066, y: 0.106066, z: 0.03}, orientation: {r: -1.570796, p: 0.785398, y: -0.785398}}
    - shape: capsule
      geometry: {radius: 0.012, height: 0.324, axis: z}
      offset: {position: {x: -0.106066, y: 0.106066, z: 0.03}, orientation: {r: -1.570796, p: -0.785398, y: 0.785398}}
    - shape: capsule
      geometry: {radius: 0.012, height: 0.324, axis: z}
      offset: {position: {x: -0.106066, y: -0.106066, z: 0.03}, orientation: {r: 1.570796, p: -0.785398, y: -0.785398}}
    - shape: capsule
      geometry: {radius: 0.012, height: 0.324, axis: z}
      offset: {position: {x: 0.106066, y: -0.106066, z: 0.03}, orientation: {r: 1.570796, p: 0.785398, y: 0.785398}}
  collision margin: 0.0001
  friction: {static: 1, rolling: 0}
  restitution: 0

BODY mount:
  name: mount
  mass: 0.089
  location: {position: {x: 0.1, y: 0, z: 0.947}, orientation: {r: 0, p: 0, y: 0}}
  inertia: {ix: 2.4e-05, iy: 2.4e-05, iz: 2.9e-05}
  inertial offset: {position: {x: 0, y: 0, z: -0.018}, orientation: {r: 0, p: 0, y: 0}}
  damping: {linear: 0, angular: 0}
  visual parts:
    - shape: cylinder
      geometry: {radius: 0.022, height: 0.036, axis: z}
      offset: {position: {x: 0, y: 0, z: -0.018}, orientation: {r: 3.141593, p: 0, y: 3.141593}}
      color rgba: {r: 0.1, g: 0.1, b: 0.12, a: 1}

BODY turret:
  name: turret
  mass: 0.095
  location: {position: {x: 0.1, y: 0, z: 0.911}, orientation: {r: 0, p: 0, y: 0}}
  inertia: {ix: 2.8e-05, iy: 2.8e-05, iz: 3.1e-05}
  inertial offset: {position: {x: 0, y: 0, z: -0.02025}, orientation: {r: 0, p: 0, y: 0}}
  damping: {linear: 0, angular: 0}
  visual parts:
    - shape: cylinder
      geometry: {radius: 0.022, height: 0.0405, axis: z}
      offset: {position: {x: 0, y: 0, z: -0.02025}, orientation: {r: 3.141593, p: 0, y: 3.141593}}
      color rgba: {r: 0.16, g: 0.42, b: 0.78, a: 1}

JOINT bolts:
  name: bolts
  type: fixed
  parent: BODY base
  child: BODY mount
  parent pivot: {x: 0.1, y: 0, z: -0.053}
  parent axis: {x: 0, y: 0, z: 1}
  child pivot: {x: 0, y: 0, z: 0}
  child axis: {x: 0, y: 0, z: 1}
  passive: true

BODY upper_arm:
  name: upper_arm
  mass: 0.153
  location: {position: {x: 0.1, y: 0, z: 0.8705}, orientation: {r: 0, p: -1.3, y: 0}}
  inertia: {ix: 0.0003, iy: 0.0003, iz: 1.2e-05}
  inertial offset: {position: {x: 0, y: 0, z: -0.065}, orientation: {r: 0, p: 0, y: 0}}
  damping: {linear: 0, angular: 0}
  visual parts:
    - shape: capsule
      geometry: {radius: 0.011, height: 0.152, axis: z}
      offset: {position: {x: 0, y: 0, z: -0.065}, orientation: {r: 3.141593, p: 0, y: 3.141593}}
      color rgba: {r: 0.93, g: 0.93, b: 0.92, a: 1}
    - shape: cylinder
      geometry: {radius: 0.0187, height: 0.05, axis: z}
      offset: {position: {x: 0, y: 0, z: 0}, orientation: {r: -1.570796, p: 0, y: 0}}
      color rgba: {r: 0.16, g: 0.42, b: 0.78, a: 1}
  compound collision shape:
    - shape: capsule
      geometry: {radius: 0.011, height: 0.152, axis: z}
      offset: {position: {x: 0, y: 0, z: -0.065}, orientation: {r: 3.141593, p: 0, y: 3.141593}}
  collision margin: 0.0001
  friction: {static: 1, rolling: 0}
  restitution: 0

BODY forearm:
  name: forearm
  mass: 0.138
  location: {position: {x: 0.225262564104, y: 0, z: 0.835725152279}, orientation: {r: 0, p: -1.45, y: 0}}
  inertia: {ix: 0.00025, iy: 0.00025, iz: 1.1e-05}
  inertial offset: {position: {x: 0, y: 0, z: -0.062}, orientation: {r: 0, p: 0, y: 0}}
  damping: {linear: 0, angular: 0}
  visual parts:
    - shape: capsule
      geometry: {radius: 0.011, height: 0.146, axis: z}
      offset: {position: {x: 0, y: 0, z: -0.062}, orientation: {r: 3.141593, p: 0, y: 3.141593}}
      color rgba: {r: 0.93, g: 0.93, b: 0.92, a: 1}
    - shape: cylinder
      geometry: {radius: 0.0187, height: 0.05, axis: z}
      offset: {position: {x: 0, y: 0, z: 0}, orientation: {r: -1.570796, p: 0, y: 0}}
      color rgba: {r: 0.16, g: 0.42, b: 0.78, a: 1}
  compound collision shape:
    - shape: capsule
      geometry: {radius: 0.011, height: 0.146, axis: z}
      offset: {position: {x: 0, y: 0, z: -0.062}, orientation: {r: 3.141593, p: 0, y: 3.141593}}
  collision margin: 0.0001
  friction: {static: 1, rolling: 0}
  restitution: 0

BODY hand:
  name: hand
  mass: 0.191
  location: {position: {x: 0.348358974993, y: 0, z: 0.820782808877}, orientation: {r: 0, p: -1.5707963268, y: 0}}
  inertia: {ix: 0.00024, iy: 3.5e-05, iz: 0.00025}
  inertial offset: {position: {x: 0.011, y: -0.032, z: -0.0025}, orientation: {r: 0, p: 0, y: 0}}
  damping: {linear: 0, angular: 0}
  visual parts:
    - shape: box
      geometry: {x: 0.04, y: 0.12, z: 0.025}
      offset: {position: {x: 0.011, y: -0.032, z: -0.0025}, orientation: {r: 0, p: 0, y: 0}}
      color rgba: {r: 0.16, g: 0.42, b: 0.78, a: 1}
  compound collision shape:
    - shape: box
      geometry: {x: 0.04, y: 0.12, z: 0.025}
      offset: {position: {x: 0.011, y: -0.032, z: -0.0025}, orientation: {r: 0, p: 0, y: 0}}
  collision margin: 0.0001
  friction: {static: 1, rolling: 0}
  restitution: 0

JOINT yaw:
  name: yaw
  type: revolute
  parent: BODY mount
  child: BODY turret
  parent pivot: {x: 0, y: 0, z: -0.036}
  parent axis: {x: 0, y: 0, z: 1}
  child pivot: {x: 0, y: 0, z: 0}
  child axis: {x: 0, y: 0, z: 1}
  joint limits: {low: -2, high: 2}
  controller: {P: 100, I: 0, D: 0}
  controller output type: VELOCITY
  brake: true
  max velocity: 5
  max motor impulse: 0.2

JOINT shoulder:
  name: shoulder
  type: revolute
  parent: BODY turret
  child: BODY upper_arm
  parent pivot: {x: 0, y: 0, z: -0.0405}
  parent axis: {x: 0, y: 1, z: 0}
  child pivot: {x: 0, y: 0, z: 0}
  child axis: {x: 0, y: 1, z: 0}
  joint limits: {low: -2, high: 2}
  controller: {P: 100, I: 0, D: 0}
  controller output type: VELOCITY
  brake: true
  max velocity: 5
  max motor impulse: 0.2

JOINT elbow:
  name: elbow
  type: revolute
  parent: BODY upper_arm
  child: BODY forearm
  parent pivot: {x: 0, y: 0, z: -0.13}
  parent axis: {x: 0, y: 1, z: 0}
  child pivot: {x: 0, y: 0, z: 0}
  child axis: {x: 0, y: 1, z: 0}
  joint limits: {low: -2, high: 2}
  controller: {P: 100, I: 0, D: 0}
  controller output type: VELOCITY
  brake: true
  max velocity: 5
  max motor impulse: 0.2

JOINT pitch:
  name: pitch
  type: revolute
  parent: BODY forearm
  child: BODY hand
  parent pivot: {x: 0, y: 0, z: -0.124}
  parent axis: {x: 0, y: 1, z: 0}
  child pivot: {x: 0, y: 0, z: 0}
  child axis: {x: 0, y: 1, z: 0}
  joint limits: {low: -2, high: 2}
  controller: {P: 100, I: 0, D: 0}
  controller output type: VELOCITY
  brake: true
  max velocity: 5
  max motor impulse: 0.2

BODY right_finger:
  name: right_finger
  mass: 0.029
  location: {position: {x: 0.363358974993, y: -0.077, z: 0.831782808877}, orientation: {r: 0, p: -1.5707963268, y: 0}}
  inertia: {ix: 1.6e-05, iy: 1.8e-05, iz: 2.5e-06}
  inertial offset: {position: {x: 0, y: -0.006, z: -0.04}, orientation: {r: 0, p: 0, y: 0}}
  damping: {linear: 0, angular: 0}
  visual parts:
    - shape: box
      geometry: {x: 0.08, y: 0.012, z: 0.03}
      offset: {position: {x: 0, y: -0.006, z: -0.04}, orientation: {r: 0, p: 1.570796, y: 0}}
      color rgba: {r: 0.1, g: 0.1, b: 0.12, a: 1}
  compound collision shape:
    - shape: box
      geometry: {x: 0.08, y: 0.012, z: 0.03}
      offset: {position: {x: 0, y: -0.006, z: -0.04}, orientation: {r: 0, p: 1.570796, y: 0}}
  collision margin: 0.0001
  friction: {static: 1, rolling: 0}
  restitution: 0

JOINT right:
  name: right
  type: prismatic
  parent: BODY hand
  child: BODY right_finger
  parent pivot: {x: 0.011, y: -0.032, z: -0.015}
  parent axis: {x: 0, y: -1, z: 0}
  child pivot: {x: 0, y: 0, z: 0}
  child axis: {x: 0, y: -1, z: 0}
  joint limits: {low: 0.001, high: 0.045}
  controller: {P: 500, I: 0, D: 20}
  brake: true

BODY left_finger:
  name: left_finger
  mass: 0.029
  location: {position: {x: 0.363358974993, y: 0.013, z: 0.831782808877}, orientation: {r: 0, p: -1.5707963268, y: 0}}
  inertia: {ix: 1.6e-05, iy: 1.8e-05, iz: 2.5e-06}
  inertial offset: {position: {x: 0, y: 0.006, z: -0.04}, orientation: {r: 0, p: 0, y: 0}}
  damping: {linear: 0, angular: 0}
  visual parts:
    - shape: box
      geometry: {x: 0.08, y: 0.012, z: 0.03}
      offset: {position: {x: 0, y: 0.006, z: -0.04}, orientation: {r: 0, p: 1.570796, y: 0}}
      color rgba: {r: 0.1, g: 0.1, b: 0.12, a: 1}
  compound collision shape:
    - shape: box
      geometry: {x: 0.08, y: 0.012, z: 0.03}
      offset: {position: {x: 0, y: 0.006, z: -0.04}, orientation: {r: 0, p: 1.570796, y: 0}}
  collision margin: 0.0001
  friction: {static: 1, rolling: 0}
  restitution: 0

JOINT left:
  name: left
  type: prismatic
  parent: BODY hand
  child: BODY left_finger
  parent pivot: {x: 0.011, y: -0.032, z: -0.015}
  parent axis: {x: 0, y: 1, z: 0}
  child pivot: {x: 0, y: 0, z: 0}
  child axis: {x: 0, y: 1, z: 0}
  joint limits: {low: 0.001, high: 0.045}
  controller: {P: 500, I: 0, D: 20}
  brake: true

ACTUATOR rotors:
  name: rotors
  type: multirotor
  parent: BODY base
  actuation: under
  propeller radius: 0.19
  rotors:
    - {position: {x: 0.212132034356, y: 0.212132034356, z: 0.05}, axis: {x: 0, y: 0, z: 1}, spin: -1}
    - {position: {x: -0.212132034356, y: 0.212132034356, z: 0.05}, axis: {x: 0, y: 0, z: 1}, spin: 1}
    - {position: {x: -0.212132034356, y: -0.212132034356, z: 0.05}, axis: {x: 0, y: 0, z: 1}, spin: -1}
    - {position: {x: 0.212132034356, y: -0.212132034356, z: 0.05}, axis: {x: 0, y: 0, z: 1}, spin: 1}

ACTUATOR tool:
  name: tool
  type: aerial manipulator
  parent: BODY hand
  location: {position: {x: 0.011, y: -0.032, z: -0.075}, orientation: {r: 0, p: 1.5707963268, y: 0}}
  multirotor: ACTUATOR rotors
  arm:
    - {joint: JOINT yaw, posture: 0}
    - {joint: JOINT shoulder, posture: -1.3}
    - {joint: JOINT elbow, posture: -0.15}
    - {joint: JOINT pitch, posture: -0.120796}
  fingers: [{joint: JOINT right, closed: 0.001, open: 0.045}, {joint: JOINT left, closed: 0.001, open: 0.045}]

CAMERA palm_camera:
  name: palm_camera
  parent: BODY hand
  visible: false
  location: {x: 0.081, y: -0.032, z: 0.085}
  look at: {x: -0.169, y: -0.032, z: -0.915}
  up: {x: 1, y: 0, z: 0}
  field view angle: 0.98262
  publish image resolution: {width: 384, height: 384}
  clipping plane: {near: 0.02, far: 50}

CAMERA nose_camera:
  name: nose_camera
  parent: BODY base
  visible: false
  location: {x: 0.18, y: 0, z: -0.04}
  look at: {x: 1.18, y: 0, z: -0.04}
  up: {x: 0, y: 0, z: 1}
  field view angle: 0.98262
  publish image resolution: {width: 384, height: 384}
  clipping plane: {near: 0.02, far: 50}
