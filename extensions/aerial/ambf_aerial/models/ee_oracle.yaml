# A floating gripper with an ideal wrench: a baseline, not flight
# Written by `python -m modelling`.
ignore inter-collision: true
namespace: /ambf/env/ee_oracle/
bodies: [BODY hand, BODY right_finger, BODY left_finger]
joints: [JOINT right, JOINT left]
actuators: [ACTUATOR rotors, ACTUATOR tool]
cameras: [CAMERA palm_camera, CAMERA nose_camera]

BODY hand:
  name: hand
  mass: 6
  location: {position: {x: 0, y: 0, z: 1}, orientation: {r: 0, p: 0, y: 0}}
  inertia: {ix: 0.5, iy: 0.5, iz: 0.5}
  inertial offset: {position: {x: 0, y: 0, z: 0}, orientation: {r: 0, p: 0, y: 0}}
  damping: {linear: 0, angular: 0}
  visual parts:
    - shape: box
      geometry: {x: 0.04, y: 0.12, z: 0.04}
      offset: {position: {x: 0.06, y: 0, z: 0}, orientation: {r: 0, p: 0, y: 0}}
      color rgba: {r: 0.16, g: 0.42, b: 0.78, a: 1}
    - shape: cylinder
      geometry: {radius: 0.025, height: 0.04, axis: z}
      offset: {position: {x: 0.02, y: 0, z: 0}, orientation: {r: 0, p: 1.570796, y: 0}}
      color rgba: {r: 0.24, g: 0.27, b: 0.32, a: 1}
    - shape: sphere
      geometry: {radius: 0.04}
      offset: {position: {x: 0, y: 0, z: 0}, orientation: {r: 0, p: 0, y: 0}}
      color rgba: {r: 0.93, g: 0.93, b: 0.92, a: 1}
  compound collision shape:
    - shape: box
      geometry: {x: 0.04, y: 0.12, z: 0.04}
      offset: {position: {x: 0.06, y: 0, z: 0}, orientation: {r: 0, p: 0, y: 0}}
    - shape: cylinder
      geometry: {radius: 0.025, height: 0.04, axis: z}
      offset: {position: {x: 0.02, y: 0, z: 0}, orientation: {r: 0, p: 1.570796, y: 0}}
  collision margin: 0.0001
  friction: {static: 1, rolling: 0}
  restitution: 0

BODY right_finger:
  name: right_finger
  mass: 0.01
  location: {position: {x: 0.08, y: -0.045, z: 1}, orientation: {r: 0, p: 0, y: 0}}
  inertia: {ix: 8.7e-07, iy: 1.3e-05, iz: 1.2e-05}
  inertial offset: {position: {x: 0.06, y: -0.006, z: 0}, orientation: {r: 0, p: 0, y: 0}}
  damping: {linear: 0, angular: 0}
  visual parts:
    - shape: box
      geometry: {x: 0.12, y: 0.012, z: 0.03}
      offset: {position: {x: 0.06, y: -0.006, z: 0}, orientation: {r: 0, p: 0, y: 0}}
      color rgba: {r: 0.1, g: 0.1, b: 0.12, a: 1}
  compound collision shape:
    - shape: box
      geometry: {x: 0.12, y: 0.012, z: 0.03}
      offset: {position: {x: 0.06, y: -0.006, z: 0}, orientation: {r: 0, p: 0, y: 0}}
  collision margin: 0.0001
  friction: {static: 1, rolling: 0}
  restitution: 0

JOINT right:
  name: right
  type: prismatic
  parent: BODY hand
  child: BODY right_finger
  parent pivot: {x: 0.08, y: 0, z: 0}
  parent axis: {x: 0, y: -1, z: 0}
  child pivot: {x: 0, y: 0, z: 0}
  child axis: {x: 0, y: -1, z: 0}
  joint limits: {low: 0.001, high: 0.045}
  controller: {P: 500, I: 0, D: 20}
  brake: true

BODY left_finger:
  name: left_finger
  mass: 0.01
  location: {position: {x: 0.08, y: 0.045, z: 1}, orientation: {r: 0, p: 0, y: 0}}
  inertia: {ix: 8.7e-07, iy: 1.3e-05, iz: 1.2e-05}
  inertial offset: {position: {x: 0.06, y: 0.006, z: 0}, orientation: {r: 0, p: 0, y: 0}}
  damping: {linear: 0, angular: 0}
  visual parts:
    - shape: box
      geometry: {x: 0.12, y: 0.012, z: 0.03}
      offset: {position: {x: 0.06, y: 0.006, z: 0}, orientation: {r: 0, p: 0, y: 0}}
      color rgba: {r: 0.1, g: 0.1, b: 0.12, a: 1}
  compound collision shape:
    - shape: box
      geometry: {x: 0.12, y: 0.012, z: 0.03}
      offset: {position: {x: 0.06, y: 0.006, z: 0}, orientation: {r: 0, p: 0, y: 0}}
  collision margin: 0.0001
  friction: {static: 1, rolling: 0}
  restitution: 0

JOINT left:
  name: left
  type: prismatic
  parent: BODY hand
  child: BODY left_finger
  parent pivot: {x: 0.08, y: 0, z: 0}
  parent axis: {x: 0, y: 1, z: 0}
  child pivot: {x: 0, y: 0, z: 0}
  child axis: {x: 0, y: 1, z: 0}
  joint limits: {low: 0.001, high: 0.045}
  controller: {P: 500, I: 0, D: 20}
  brake: true

ACTUATOR rotors:
  name: rotors
  type: multirotor
  parent: BODY hand
  actuation: ideal

ACTUATOR tool:
  name: tool
  type: aerial manipulator
  parent: BODY hand
  location: {position: {x: 0.18, y: 0, z: 0}, orientation: {r: 0, p: 0, y: 0}}
  multirotor: ACTUATOR rotors
  arm: []
  fingers: [{joint: JOINT right, closed: 0.001, open: 0.045}, {joint: JOINT left, closed: 0.001, open: 0.045}]
  can tilt: true

CAMERA palm_camera:
  name: palm_camera
  parent: BODY hand
  visible: false
  location: {x: 0.02, y: 0, z: 0.07}
  look at: {x: 1.02, y: 0, z: -0.18}
  up: {x: 0, y: 0, z: 1}
  field view angle: 0.98262
  publish image resolution: {width: 384, height: 384}
  clipping plane: {near: 0.02, far: 50}

CAMERA nose_camera:
  name: nose_camera
  parent: BODY hand
  visible: false
  location: {x: 0.18, y: 0, z: -0.04}
  look at: {x: 1.18, y: 0, z: -0.04}
  up: {x: 0, y: 0, z: 1}
  field view angle: 0.98262
  publish image resolution: {width: 384, height: 384}
  clipping plane: {near: 0.02, far: 50}
