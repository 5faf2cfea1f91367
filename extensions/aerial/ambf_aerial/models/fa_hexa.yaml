# A fully actuated hexarotor, with canted rotors and a long arm
# Written by `python -m modelling`.
ignore inter-collision: true
namespace: /ambf/env/fa_hexa/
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
      geometry: {radius: 0.012, height: 0.4007165, axis: z}
      offset: {position: {x: 0.170875, y: 0.07925, z: -0.078}, orientation: {r: -1.570796, p: 1.136535, y: -1.136535}}
      color rgba: {r: 0.24, g: 0.27, b: 0.32, a: 1}
    - shape: capsule
      geometry: {radius: 0.012, height: 0.4004934, axis: z}
      offset: {position: {x: -0.01675, y: 0.1875, z: -0.078}, orientation: {r: -1.570796, p: -0.089097, y: 0.089097}}
      color rgba: {r: 0.24, g: 0.27, b: 0.32, a: 1}
    - shape: capsule
      geometry: {radius: 0.012, height: 0.4006833, axis: z}
      offset: {position: {x: -0.154125, y: 0.10825, z: -0.078}, orientation: {r: -1.570796, p: -0.958494, y: 0.958494}}
      color rgba: {r: 0.24, g: 0.27, b: 0.32, a: 1}
    - shape: capsule
      geometry: {radius: 0.012, height: 0.4006833, axis: z}
      offset: {position: {x: -0.154125, y: -0.10825, z: -0.078}, orientation: {r: 1.570796, p: -0.958494, y: -0.958494}}
      color rgba: {r: 0.24, g: 0.27, b: 0.32, a: 1}
    - shape: capsule
      geometry: {radius: 0.012, height: 0.4004934, axis: z}
      offset: {position: {x: -0.01675, y: -0.1875, z: -0.078}, orientation: {r: 1.570796, p: -0.089097, y: -0.089097}}
      color rgba: {r: 0.24, g: 0.27, b: 0.32, a: 1}
    - shape: capsule
      geometry: {radius: 0.012, height: 0.4007165, axis: z}
      offset: {position: {x: 0.170875, y: -0.07925, z: -0.078}, orientation: {r: 1.570796, p: 1.136535, y: 1.136535}}
      color rgba: {r: 0.24, g: 0.27, b: 0.32, a: 1}
    - shape: cylinder
      geometry: {radius: 0.022, height: 0.05, axis: z}
      offset:
        position: {x: 0.342997, y: 0.156333, z: -0.06233}
        orientation: {r: -0.463962, p: -0.252074, y: 0.059848}
      color rgba: {r: 0.1, g: 0.1, b: 0.12, a: 1}
    - shape: box
      geometry: {x: 0.152, y: 0.0304, z: 0.004}
      offset:
        position: {x: 0.374651, y: 0.228167, z: -0.066065}
        orientation: {r: -0.448027, p: 0.280713, y: 1.045142}
      color rgba: {r: 0.95, g: 0.5, b: 0.14, a: 1}
    - shape: box
      geometry: {x: 0.152, y: 0.0304, z: 0.004}
      offset:
        position: {x: 0.264411, y: 0.156351, z: -0.061878}
        orientation: {r: 0.477434, p: 0.223811, y: -3.024609}
      color rgba: {r: 0.95, g: 0.5, b: 0.14, a: 1}
    - shape: box
      geometry: {x: 0.152, y: 0.0304, z: 0.004}
      offset:
        position: {x: 0.374964, y: 0.110483, z: -0.007086}
        orientation: {r: -0.036713, p: -0.522431, y: -0.97508}
      color rgba: {r: 0.95, g: 0.5, b: 0.14, a: 1}
    - shape: cylinder
      geometry: {radius: 0.022, height: 0.05, axis: z}
      offset: {position: {x: -0.036002, y: 0.375, z: -0.062329}, orientation: {r: 0, p: 0.523999, y: 0}}
      color rgba: {r: 0.1, g: 0.1, b: 0.12, a: 1}
    - shape: box
      geometry: {x: 0.152, y: 0.0304, z: 0.004}
      offset: {position: {x: -0.083211, y: 0.412538, z: -0.011948}, orientation: {r: 0.278036, p: -0.4501, y: 2.560959}}
      color rgba: {r: 0.5, g: 0.53, b: 0.58, a: 1}
    - shape: box
      geometry: {x: 0.152, y: 0.0304, z: 0.004}
      offset:
        position: {x: -0.025534, y: 0.299002, z: -0.045279}
        orientation: {r: -0.523989, p: 0.003505, y: -1.56473}
      color rgba: {r: 0.5, g: 0.53, b: 0.58, a: 1}
    - shape: box
      geometry: {x: 0.152, y: 0.0304, z: 0.004}
      offset: {position: {x: 0.03076, y: 0.41346, z: -0.07781}, orientation: {r: 0.284508, p: 0.44621, y: 0.595571}}
      color rgba: {r: 0.5, g: 0.53, b: 0.58, a: 1}
    - shape: cylinder
      geometry: {radius: 0.022, height: 0.05, axis: z}
      offset:
        position: {x: -0.307003, y: 0.218667, z: -0.06233}
        orientation: {r: 0.463962, p: -0.252074, y: -0.059848}
      color rgba: {r: 0.1, g: 0.1, b: 0.12, a: 1}
    - shape: box
      geometry: {x: 0.152, y: 0.0304, z: 0.004}
      offset:
        position: {x: -0.312326, y: 0.278003, z: -0.011078}
        orientation: {r: -0.254276, p: -0.462822, y: 1.575722}
      color rgba: {r: 0.5, g: 0.53, b: 0.58, a: 1}
    - shape: box
      geometry: {x: 0.152, y: 0.0304, z: 0.004}
      offset:
        position: {x: -0.375561, y: 0.183076, z: -0.07679}
        orientation: {r: -0.306547, p: 0.431423, y: -2.740966}
      color rgba: {r: 0.5, g: 0.53, b: 0.58, a: 1}
    - shape: box
      geometry: {x: 0.152, y: 0.0304, z: 0.004}
      offset:
        position: {x: -0.248086, y: 0.16892, z: -0.047161}
        orientation: {r: 0.522905, p: 0.028315, y: -0.571318}
      color rgba: {r: 0.5, g: 0.53, b: 0.58, a: 1}
    - shape: cylinder
      geometry: {radius: 0.022, height: 0.05, axis: z}
      offset:
        position: {x: -0.307003, y: -0.218667, z: -0.06233}
        orientation: {r: -0.463962, p: -0.252074, y: 0.059848}
      color rgba: {r: 0.1, g: 0.1, b: 0.12, a: 1}
    - shape: box
      geometry: {x: 0.152, y: 0.0304, z: 0.004}
      offset:
        position: {x: -0.312326, y: -0.278003, z: -0.011078}
        orientation: {r: 0.254276, p: -0.462822, y: -1.575722}
      color rgba: {r: 0.5, g: 0.53, b: 0.58, a: 1}
    - shape: box
      geometry: {x: 0.152, y: 0.0304, z: 0.004}
      offset:
        position: {x: -0.248086, y: -0.16892, z: -0.047161}
        orientation: {r: -0.522905, p: 0.028315, y: 0.571318}
      color rgba: {r: 0.5, g: 0.53, b: 0.58, a: 1}
    - shape: box
      geometry: {x: 0.152, y: 0.0304, z: 0.004}
      offset:
        position: {x: -0.375561, y: -0.183076, z: -0.07679}
        orientation: {r: 0.306547, p: 0.431423, y: 2.740966}
      color rgba: {r: 0.5, g: 0.53, b: 0.58, a: 1}
    - shape: cylinder
      geometry: {radius: 0.022, height: 0.05, axis: z}
      offset: {position: {x: -0.036002, y: -0.375, z: -0.062329}, orientation: {r: 0, p: 0.523999, y: 0}}
      color rgba: {r: 0.1, g: 0.1, b: 0.12, a: 1}
    - shape: box
      geometry: {x: 0.152, y: 0.0304, z: 0.004}
      offset:
        position: {x: -0.083211, y: -0.412538, z: -0.011948}
        orientation: {r: -0.278036, p: -0.4501, y: -2.560959}
      color rgba: {r: 0.5, g: 0.53, b: 0.58, a: 1}
    - shape: box
      geometry: {x: 0.152, y: 0.0304, z: 0.004}
      offset: {position: {x: 0.03076, y: -0.41346, z: -0.07781}, orientation: {r: -0.284508, p: 0.44621, y: -0.595571}}
      color rgba: {r: 0.5, g: 0.53, b: 0.58, a: 1}
    - shape: box
      geometry: {x: 0.152, y: 0.0304, z: 0.004}
      offset:
        position: {x: -0.025534, y: -0.299002, z: -0.045279}
        orientation: {r: 0.523989, p: 0.003505, y: 1.56473}
      color rgba: {r: 0.5, g: 0.53, b: 0.58, a: 1}
    - shape: cylinder
      geometry: {radius: 0.022, height: 0.05, axis: z}
      offset:
        position: {x: 0.342997, y: -0.156333, z: -0.06233}
        orientation: {r: 0.463962, p: -0.252074, y: -0.059848}
      color rgba: {r: 0.1, g: 0.1, b: 0.12, a: 1}
    - shape: box
      geometry: {x: 0.152, y: 0.0304, z: 0.004}
      offset:
        position: {x: 0.374651, y: -0.228167, z: -0.066065}
        orientation: {r: 0.448027, p: 0.280713, y: -1.045142}
      color rgba: {r: 0.95, g: 0.5, b: 0.14, a: 1}
    - shape: box
      geometry: {x: 0.152, y: 0.0304, z: 0.004}
      offset:
        position: {x: 0.374964, y: -0.110483, z: -0.007086}
        orientation: {r: 0.036713, p: -0.522431, y: 0.97508}
      color rgba: {r: 0.95, g: 0.5, b: 0.14, a: 1}
    - shape: box
      geometry: {x: 0.152, y: 0.0304, z: 0.004}
      offset:
        position: {x: 0.264411, y: -0.156351, z: -0.061878}
        orientation: {r: -0.477434, p: 0.223811, y: 3.024609}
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
  actuation: full
  rotors:
    - {position: {x: 0.34175, y: 0.1585, z: -0.058}, axis: {x: -0.249413, y: 0.433353, z: 0.866025}, spin: 1}
    - {position: {x: -0.0335, y: 0.375, z: -0.058}, axis: {x: 0.500347, y: 0, z: 0.865825}, spin: -1}
    - {position: {x: -0.30825, y: 0.2165, z: -0.058}, axis: {x: -0.249413, y: -0.433353, z: 0.866025}, spin: 1}
    - {position: {x: -0.30825, y: -0.2165, z: -0.058}, axis: {x: -0.249413, y: 0.433353, z: 0.866025}, spin: -1}
    - {position: {x: -0.0335, y: -0.375, z: -0.058}, axis: {x: 0.500347, y: 0, z: 0.865825}, spin: 1}
    - {position: {x: 0.34175, y: -0.1585, z: -0.058}, axis: {x: -0.249413, y: -0.433353, z: 0.866025}, spin: -1}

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
