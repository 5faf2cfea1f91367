# An under-actuated hexarotor with a long arm
# Written by `python -m modelling`.
ignore inter-collision: true
namespace: /ambf/env/ua_hexa/
bodies:
  [BODY base, BODY mount, BODY upper_arm, BODY forearm, BODY wrist, BODY hand, BODY right_finger, BODY left_finger]
joints: [JOINT bolts, JOINT shoulder, JOINT elbow, JOINT pitch, JOINT roll, JOINT right, JOINT left]
actuators: [ACTUATOR rotors, ACTUATOR tool]
cameras: [CAMERA palm_camera, CAMERA nose_camera]

BODY base:
  name: base
  mass: 5.615
  location: {position: {x: 0, y: 0, z: 1}, orientation: {r: 0, p: 0, y: 0}}
  inertia: {ix: 0.198, iy: 0.198, iz: 0.46}
  inertial offset: {position: {x: 0, y: 0, z: 0}, orientation: {r: 0, p: 0, y: 0}}
  damping: {linear: 0, angular: 0}
  visual parts:
    - shape: cylinder
      geometry: {radius: 0.15, height: 0.11, axis: z}
      offset: {position: {x: 0, y: 0, z: -0.035}, orientation: {r: 0, p: 0, y: 0}}
      color rgba: {r: 0.24, g: 0.27, b: 0.32, a: 1}
    - shape: capsule
      geometry: {radius: 0.012, height: 0.399165, axis: z}
      offset: {position: {x: 0.162475, y: 0.09375, z: -0.085}, orientation: {r: -1.570796, p: 1.047451, y: -1.047451}}
      color rgba: {r: 0.24, g: 0.27, b: 0.32, a: 1}
    - shape: capsule
      geometry: {radius: 0.012, height: 0.399, axis: z}
      offset: {position: {x: 0, y: 0.1875, z: -0.085}, orientation: {r: -1.570796, p: 0, y: 0}}
      color rgba: {r: 0.24, g: 0.27, b: 0.32, a: 1}
    - shape: capsule
      geometry: {radius: 0.012, height: 0.3992516, axis: z}
      offset: {position: {x: -0.162525, y: 0.09375, z: -0.085}, orientation: {r: -1.570796, p: -1.047585, y: 1.047585}}
      color rgba: {r: 0.24, g: 0.27, b: 0.32, a: 1}
    - shape: capsule
      geometry: {radius: 0.012, height: 0.3992516, axis: z}
      offset: {position: {x: -0.162525, y: -0.09375, z: -0.085}, orientation: {r: 1.570796, p: -1.047585, y: -1.047585}}
      color rgba: {r: 0.24, g: 0.27, b: 0.32, a: 1}
    - shape: capsule
      geometry: {radius: 0.012, height: 0.399, axis: z}
      offset: {position: {x: 0, y: -0.1875, z: -0.085}, orientation: {r: 1.570796, p: 0, y: 0}}
      color rgba: {r: 0.24, g: 0.27, b: 0.32, a: 1}
    - shape: capsule
      geometry: {radius: 0.012, height: 0.399165, axis: z}
      offset: {position: {x: 0.162475, y: -0.09375, z: -0.085}, orientation: {r: 1.570796, p: 1.047451, y: 1.047451}}
      color rgba: {r: 0.24, g: 0.27, b: 0.32, a: 1}
    - shape: cylinder
      geometry: {radius: 0.022, height: 0.05, axis: z}
      offset: {position: {x: 0.32495, y: 0.1875, z: -0.07}, orientation: {r: 0, p: 0, y: 0}}
      color rgba: {r: 0.1, g: 0.1, b: 0.12, a: 1}
    - shape: box
      geometry: {x: 0.152, y: 0.0304, z: 0.004}
      offset: {position: {x: 0.344363, y: 0.260979, z: -0.05}, orientation: {r: 0, p: 0, y: 1.3125}}
      color rgba: {r: 0.95, g: 0.5, b: 0.14, a: 1}
    - shape: box
      geometry: {x: 0.152, y: 0.0304, z: 0.004}
      offset: {position: {x: 0.251609, y: 0.167573, z: -0.05}, orientation: {r: 0, p: 0, y: -2.87629}}
      color rgba: {r: 0.95, g: 0.5, b: 0.14, a: 1}
    - shape: box
      geometry: {x: 0.152, y: 0.0304, z: 0.004}
      offset: {position: {x: 0.378878, y: 0.133948, z: -0.05}, orientation: {r: 0, p: 0, y: -0.781895}}
      color rgba: {r: 0.95, g: 0.5, b: 0.14, a: 1}
    - shape: cylinder
      geometry: {radius: 0.022, height: 0.05, axis: z}
      offset: {position: {x: 0, y: 0.375, z: -0.07}, orientation: {r: 0, p: 0, y: 0}}
      color rgba: {r: 0.1, g: 0.1, b: 0.12, a: 1}
    - shape: box
      geometry: {x: 0.152, y: 0.0304, z: 0.004}
      offset: {position: {x: -0.066083, y: 0.412538, z: -0.05}, orientation: {r: 0, p: 0, y: 2.625}}
      color rgba: {r: 0.5, g: 0.53, b: 0.58, a: 1}
    - shape: box
      geometry: {x: 0.152, y: 0.0304, z: 0.004}
      offset: {position: {x: 0.000532, y: 0.299002, z: -0.05}, orientation: {r: 0, p: 0, y: -1.56379}}
      color rgba: {r: 0.5, g: 0.53, b: 0.58, a: 1}
    - shape: box
      geometry: {x: 0.152, y: 0.0304, z: 0.004}
      offset: {position: {x: 0.06555, y: 0.41346, z: -0.05}, orientation: {r: 0, p: 0, y: 0.530605}}
      color rgba: {r: 0.5, g: 0.53, b: 0.58, a: 1}
    - shape: cylinder
      geometry: {radius: 0.022, height: 0.05, axis: z}
      offset: {position: {x: -0.32505, y: 0.1875, z: -0.07}, orientation: {r: 0, p: 0, y: 0}}
      color rgba: {r: 0.1, g: 0.1, b: 0.12, a: 1}
    - shape: box
      geometry: {x: 0.152, y: 0.0304, z: 0.004}
      offset: {position: {x: -0.305637, y: 0.260979, z: -0.05}, orientation: {r: 0, p: 0, y: 1.3125}}
      color rgba: {r: 0.5, g: 0.53, b: 0.58, a: 1}
    - shape: box
      geometry: {x: 0.152, y: 0.0304, z: 0.004}
      offset: {position: {x: -0.398391, y: 0.167573, z: -0.05}, orientation: {r: 0, p: 0, y: -2.87629}}
      color rgba: {r: 0.5, g: 0.53, b: 0.58, a: 1}
    - shape: box
      geometry: {x: 0.152, y: 0.0304, z: 0.004}
      offset: {position: {x: -0.271122, y: 0.133948, z: -0.05}, orientation: {r: 0, p: 0, y: -0.781895}}
      color rgba: {r: 0.5, g: 0.53, b: 0.58, a: 1}
    - shape: cylinder
      geometry: {radius: 0.022, height: 0.05, axis: z}
      offset: {position: {x: -0.32505, y: -0.1875, z: -0.07}, orientation: {r: 0, p: 0, y: 0}}
      color rgba: {r: 0.1, g: 0.1, b: 0.12, a: 1}
    - shape: box
      geometry: {x: 0.152, y: 0.0304, z: 0.004}
      offset: {position: {x: -0.305637, y: -0.260979, z: -0.05}, orientation: {r: 0, p: 0, y: -1.3125}}
      color rgba: {r: 0.5, g: 0.53, b: 0.58, a: 1}
    - shape: box
      geometry: {x: 0.152, y: 0.0304, z: 0.004}
      offset: {position: {x: -0.271122, y: -0.133948, z: -0.05}, orientation: {r: 0, p: 0, y: 0.781895}}
      color rgba: {r: 0.5, g: 0.53, b: 0.58, a: 1}
    - shape: box
      geometry: {x: 0.152, y: 0.0304, z: 0.004}
      offset: {position: {x: -0.398391, y: -0.167573, z: -0.05}, orientation: {r: 0, p: 0, y: 2.87629}}
      color rgba: {r: 0.5, g: 0.53, b: 0.58, a: 1}
    - shape: cylinder
      geometry: {radius: 0.022, height: 0.05, axis: z}
      offset: {position: {x: 0, y: -0.375, z: -0.07}, orientation: {r: 0, p: 0, y: 0}}
      color rgba: {r: 0.1, g: 0.1, b: 0.12, a: 1}
    - shape: box
      geometry: {x: 0.152, y: 0.0304, z: 0.004}
      offset: {position: {x: -0.066083, y: -0.412538, z: -0.05}, orientation: {r: 0, p: 0, y: -2.625}}
      color rgba: {r: 0.5, g: 0.53, b: 0.58, a: 1}
    - shape: box
      geometry: {x: 0.152, y: 0.0304, z: 0.004}
      offset: {position: {x: 0.06555, y: -0.41346, z: -0.05}, orientation: {r: 0, p: 0, y: -0.530605}}
      color rgba: {r: 0.5, g: 0.53, b: 0.58, a: 1}
    - shape: box
      geometry: {x: 0.152, y: 0.0304, z: 0.004}
      offset: {position: {x: 0.000532, y: -0.299002, z: -0.05}, orientation: {r: 0, p: 0, y: 1.56379}}
      color rgba: {r: 0.5, g: 0.53, b: 0.58, a: 1}
    - shape: cylinder
      geometry: {radius: 0.022, height: 0.05, axis: z}
      offset: {position: {x: 0.32495, y: -0.1875, z: -0.07}, orientation: {r: 0, p: 0, y: 0}}
      color rgba: {r: 0.1, g: 0.1, b: 0.12, a: 1}
    - shape: box
      geometry: {x: 0.152, y: 0.0304, z: 0.004}
      offset: {position: {x: 0.344363, y: -0.260979, z: -0.05}, orientation: {r: 0, p: 0, y: -1.3125}}
      color rgba: {r: 0.95, g: 0.5, b: 0.14, a: 1}
    - shape: box
      geometry: {x: 0.152, y: 0.0304, z: 0.004}
      offset: {position: {x: 0.378878, y: -0.133948, z: -0.05}, orientation: {r: 0, p: 0, y: 0.781895}}
      color rgba: {r: 0.95, g: 0.5, b: 0.14, a: 1}
    - shape: box
      geometry: {x: 0.152, y: 0.0304, z: 0.004}
      offset: {position: {x: 0.251609, y: -0.167573, z: -0.05}, orientation: {r: 0, p: 0, y: 2.87629}}
      color rgba: {r: 0.95, g: 0.5, b: 0.14, a: 1}
  compound collision shape:
    - shape: cylinder
      geometry: {radius: 0.6, height: 0.05, axis: z}
      offset: {position: {x: 0, y: 0, z: 0}, orientation: {r: 0, p: 0, y: 0}}
  collision margin: 0.0001
  friction: {static: 1, rolling: 0}
  restitution: 0

BODY mount:
  name: mount
  mass: 0.1
  location: {position: {x: 0.088, y: 0, z: 1}, orientation: {r: 0, p: 0, y: 0}}
  inertia: {ix: 6.5e-05, iy: 6.5e-05, iz: 6.0e-05}
  inertial offset: {position: {x: 0, y: 0, z: 0.03238}, orientation: {r: 0, p: 0, y: 0}}
  damping: {linear: 0, angular: 0}
  visual parts:
    - shape: cylinder
      geometry: {radius: 0.03, height: 0.06475, axis: z}
      offset: {position: {x: 0, y: 0, z: 0.032375}, orientation: {r: 0, p: 0, y: 0}}
      color rgba: {r: 0.24, g: 0.27, b: 0.32, a: 1}

JOINT bolts:
  name: bolts
  type: fixed
  parent: BODY base
  child: BODY mount
  parent pivot: {x: 0.088, y: 0, z: 0}
  parent axis: {x: 0, y: 0, z: 1}
  child pivot: {x: 0, y: 0, z: 0}
  child axis: {x: 0, y: 0, z: 1}
  passive: true

BODY upper_arm:
  name: upper_arm
  mass: 0.2
  location:
    position: {x: 0.088, y: 0, z: 1.06475}
    orientation: {r: 3.14159265359, p: 0.94159265359, y: 3.14159265359}
  inertia: {ix: 0.00015, iy: 0.003, iz: 0.0028}
  inertial offset: {position: {x: -0.18975, y: 0, z: 0.0295}, orientation: {r: 0, p: 0, y: 0}}
  damping: {linear: 0, angular: 0}
  visual parts:
    - shape: capsule
      geometry: {radius: 0.014, height: 0.4120589, axis: z}
      offset: {position: {x: -0.18975, y: 0, z: 0.0295}, orientation: {r: 0, p: -1.416563, y: 0}}
      color rgba: {r: 0.93, g: 0.93, b: 0.92, a: 1}
    - shape: cylinder
      geometry: {radius: 0.0238, height: 0.05, axis: z}
      offset: {position: {x: 0, y: 0, z: 0}, orientation: {r: -1.570796, p: 0, y: 0}}
      color rgba: {r: 0.16, g: 0.42, b: 0.78, a: 1}
  compound collision shape:
    - shape: capsule
      geometry: {radius: 0.014, height: 0.4120589, axis: z}
      offset: {position: {x: -0.18975, y: 0, z: 0.0295}, orientation: {r: 0, p: -1.416563, y: 0}}
  collision margin: 0.0001
  friction: {static: 1, rolling: 0}
  restitution: 0

BODY forearm:
  name: forearm
  mass: 0.2
  location: {position: {x: 0.359037461824, y: 0, z: 1.33685281933}, orientation: {r: 0, p: 0.5, y: 0}}
  inertia: {ix: 2.6e-05, iy: 0.0038, iz: 0.0038}
  inertial offset: {position: {x: 0.22375, y: 0, z: 0}, orientation: {r: 0, p: 0, y: 0}}
  damping: {linear: 0, angular: 0}
  visual parts:
    - shape: capsule
      geometry: {radius: 0.014, height: 0.4755, axis: z}
      offset: {position: {x: 0.22375, y: 0, z: 0}, orientation: {r: 0, p: 1.570796, y: 0}}
      color rgba: {r: 0.93, g: 0.93, b: 0.92, a: 1}
    - shape: cylinder
      geometry: {radius: 0.0238, height: 0.05, axis: z}
      offset: {position: {x: 0, y: 0, z: 0}, orientation: {r: -1.570796, p: 0, y: 0}}
      color rgba: {r: 0.16, g: 0.42, b: 0.78, a: 1}
  compound collision shape:
    - shape: capsule
      geometry: {radius: 0.014, height: 0.4755, axis: z}
      offset: {position: {x: 0.22375, y: 0, z: 0}, orientation: {r: 0, p: 1.570796, y: 0}}
  collision margin: 0.0001
  friction: {static: 1, rolling: 0}
  restitution: 0

BODY wrist:
  name: wrist
  mass: 0.2
  location: {position: {x: 0.75175565827, y: 0, z: 1.12230989081}, orientation: {r: 0, p: 0, y: 0}}
  inertia: {ix: 2.6e-05, iy: 0.00018, iz: 0.00018}
  inertial offset: {position: {x: 0.0355, y: 0, z: 0}, orientation: {r: 0, p: 0, y: 0}}
  damping: {linear: 0, angular: 0}
  visual parts:
    - shape: capsule
      geometry: {radius: 0.014, height: 0.099, axis: z}
      offset: {position: {x: 0.0355, y: 0, z: 0}, orientation: {r: 0, p: 1.570796, y: 0}}
      color rgba: {r: 0.93, g: 0.93, b: 0.92, a: 1}
    - shape: cylinder
      geometry: {radius: 0.0238, height: 0.05, axis: z}
      offset: {position: {x: 0, y: 0, z: 0}, orientation: {r: -1.570796, p: 0, y: 0}}
      color rgba: {r: 0.16, g: 0.42, b: 0.78, a: 1}
  compound collision shape:
    - shape: capsule
      geometry: {radius: 0.014, height: 0.099, axis: z}
      offset: {position: {x: 0.0355, y: 0, z: 0}, orientation: {r: 0, p: 1.570796, y: 0}}
  collision margin: 0.0001
  friction: {static: 1, rolling: 0}
  restitution: 0

BODY hand:
  name: hand
  mass: 0.3
  location: {position: {x: 0.82275565827, y: 0, z: 1.12230989081}, orientation: {r: 0, p: 0, y: 0}}
  inertia: {ix: 0.00042, iy: 0.00022, iz: 0.00052}
  inertial offset: {position: {x: 0.04, y: 0, z: 0}, orientation: {r: 0, p: 0, y: 0}}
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

JOINT shoulder:
  name: shoulder
  type: revolute
  parent: BODY mount
  child: BODY upper_arm
  parent pivot: {x: 0, y: 0, z: 0.06475}
  parent axis: {x: 0, y: 1, z: 0}
  child pivot: {x: 0, y: 0, z: 0}
  child axis: {x: 0, y: 1, z: 0}
  joint limits: {low: 0, high: 2.269}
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
  parent pivot: {x: -0.3795, y: 0, z: 0.059}
  parent axis: {x: 0, y: -1, z: 0}
  child pivot: {x: 0, y: 0, z: 0}
  child axis: {x: 0, y: -1, z: 0}
  joint limits: {low: 0, high: 2.269}
  controller: {P: 100, I: 0, D: 0}
  controller output type: VELOCITY
  brake: true
  max velocity: 5
  max motor impulse: 0.2

JOINT pitch:
  name: pitch
  type: revolute
  parent: BODY forearm
  child: BODY wrist
  parent pivot: {x: 0.4475, y: 0, z: 0}
  parent axis: {x: 0, y: 1, z: 0}
  child pivot: {x: 0, y: 0, z: 0}
  child axis: {x: 0, y: 1, z: 0}
  joint limits: {low: -0.873, high: 0.873}
  controller: {P: 100, I: 0, D: 0}
  controller output type: VELOCITY
  brake: true
  max velocity: 5
  max motor impulse: 0.2

JOINT roll:
  name: roll
  type: revolute
  parent: BODY wrist
  child: BODY hand
  parent pivot: {x: 0.071, y: 0, z: 0}
  parent axis: {x: 1, y: 0, z: 0}
  child pivot: {x: 0, y: 0, z: 0}
  child axis: {x: 1, y: 0, z: 0}
  joint limits: {low: -10, high: 10}
  controller: {P: 100, I: 0, D: 0}
  controller output type: VELOCITY
  brake: true
  max velocity: 5
  max motor impulse: 0.2

BODY right_finger:
  name: right_finger
  mass: 0.01
  location: {position: {x: 0.90275565827, y: -0.045, z: 1.12230989081}, orientation: {r: 0, p: 0, y: 0}}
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
  location: {position: {x: 0.90275565827, y: 0.045, z: 1.12230989081}, orientation: {r: 0, p: 0, y: 0}}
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
  parent: BODY base
  actuation: under
  rotors:
    - {position: {x: 0.32495, y: 0.1875, z: -0.065}, axis: {x: 0, y: 0, z: 1}, spin: 1}
    - {position: {x: 0, y: 0.375, z: -0.065}, axis: {x: 0, y: 0, z: 1}, spin: -1}
    - {position: {x: -0.32505, y: 0.1875, z: -0.065}, axis: {x: 0, y: 0, z: 1}, spin: 1}
    - {position: {x: -0.32505, y: -0.1875, z: -0.065}, axis: {x: 0, y: 0, z: 1}, spin: -1}
    - {position: {x: 0, y: -0.375, z: -0.065}, axis: {x: 0, y: 0, z: 1}, spin: 1}
    - {position: {x: 0.32495, y: -0.1875, z: -0.065}, axis: {x: 0, y: 0, z: 1}, spin: -1}

ACTUATOR tool:
  name: tool
  type: aerial manipulator
  parent: BODY hand
  location: {position: {x: 0.18, y: 0, z: 0}, orientation: {r: 0, p: 0, y: 0}}
  multirotor: ACTUATOR rotors
  arm:
    - {joint: JOINT shoulder, posture: 2.2}
    - {joint: JOINT elbow, posture: 1.7}
    - {joint: JOINT pitch, posture: -0.5}
    - {joint: JOINT roll, posture: 0}
  fingers: [{joint: JOINT right, closed: 0.001, open: 0.045}, {joint: JOINT left, closed: 0.001, open: 0.045}]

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
  parent: BODY base
  visible: false
  location: {x: 0.18, y: 0, z: -0.04}
  look at: {x: 1.18, y: 0, z: -0.04}
  up: {x: 0, y: 0, z: 1}
  field view angle: 0.98262
  publish image resolution: {width: 384, height: 384}
  clipping plane: {near: 0.02, far: 50}
