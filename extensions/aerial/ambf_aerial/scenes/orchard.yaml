# Written by `python -m modelling`.
namespace: /ambf/env/orchard/
bodies:
  [BODY twig, BODY stem, BODY lemon, BODY lime_1, BODY lime_2, BODY lime_3, BODY lime_4, BODY lime_5, BODY lime_6,
   BODY bin]
joints: [JOINT graft]
sensors: [SENSOR strain]
actuators: [ACTUATOR stalk]

BODY twig:
  name: twig
  mass: 0
  location: {position: {x: 1.83, y: 0, z: 1.3}, orientation: {r: 0, p: 0, y: 0}}
  visual parts:
    - shape: capsule
      geometry: {radius: 0.005, height: 0.1316553, axis: z}
      offset: {position: {x: 0.06, y: 0, z: 0.07}, orientation: {r: 0, p: 1.405648, y: 0}}
      color rgba: {r: 0.8, g: 0.5, b: 0.3, a: 1}

BODY stem:
  name: stem
  mass: 0.01
  location: {position: {x: 1.83, y: 0, z: 1.3}, orientation: {r: 0, p: 0, y: 0}}
  inertia: {ix: 1.4e-06, iy: 1.4e-06, iz: 6.0e-08}
  inertial offset: {position: {x: 0, y: 0, z: 0.0425}, orientation: {r: 0, p: 0, y: 0}}
  damping: {linear: 0, angular: 0}
  visual parts:
    - shape: capsule
      geometry: {radius: 0.003, height: 0.041, axis: z}
      offset: {position: {x: 0, y: 0, z: 0.0425}, orientation: {r: 0, p: 0, y: 0}}
      color rgba: {r: 0.27, g: 0.68, b: 0.38, a: 1}

JOINT graft:
  name: graft
  type: fixed
  parent: BODY twig
  child: BODY stem
  parent pivot: {x: 0, y: 0, z: 0}
  parent axis: {x: 0, y: 0, z: 1}
  child pivot: {x: 0, y: 0, z: 0}
  child axis: {x: 0, y: 0, z: 1}
  passive: true

SENSOR strain: {name: strain, type: ForceTorque, joint: JOINT graft}

ACTUATOR stalk: {name: stalk, type: Constraint, parent: BODY stem}

BODY lemon:
  name: lemon
  mass: 0.05
  location: {position: {x: 1.83, y: 0, z: 1.3}, orientation: {r: 0, p: 0, y: 0}}
  inertia: {ix: 1.6e-05, iy: 1.6e-05, iz: 1.6e-05}
  inertial offset: {position: {x: 0, y: 0, z: 0}, orientation: {r: 0, p: 0, y: 0}}
  damping: {linear: 0, angular: 0}
  visual parts:
    - shape: sphere
      geometry: {radius: 0.022}
      offset: {position: {x: 0, y: 0, z: 0}, orientation: {r: 0, p: 0, y: 0}}
      color rgba: {r: 0.96, g: 0.78, b: 0.2, a: 1}
  compound collision shape:
    - shape: sphere
      geometry: {radius: 0.022}
      offset: {position: {x: 0, y: 0, z: 0}, orientation: {r: 0, p: 0, y: 0}}
  collision margin: 0.0001
  friction: {static: 1, rolling: 0}
  restitution: 0

BODY lime_1:
  name: lime_1
  mass: 0
  location: {position: {x: 1.83, y: -0.54, z: 1.3}, orientation: {r: 0, p: 0, y: 0}}
  visual parts:
    - shape: sphere
      geometry: {radius: 0.022}
      offset: {position: {x: 0, y: 0, z: 0}, orientation: {r: 0, p: 0, y: 0}}
      color rgba: {r: 0.27, g: 0.68, b: 0.38, a: 1}
    - shape: capsule
      geometry: {radius: 0.004, height: 0.0645685, axis: z}
      offset: {position: {x: 0.02, y: 0, z: 0.02}, orientation: {r: 0, p: 0.785398, y: 0}}
      color rgba: {r: 0.8, g: 0.5, b: 0.3, a: 1}
  compound collision shape:
    - shape: sphere
      geometry: {radius: 0.022}
      offset: {position: {x: 0, y: 0, z: 0}, orientation: {r: 0, p: 0, y: 0}}
  collision margin: 0.0001
  friction: {static: 1, rolling: 0}
  restitution: 0

BODY lime_2:
  name: lime_2
  mass: 0
  location: {position: {x: 1.83, y: -0.36, z: 1.3}, orientation: {r: 0, p: 0, y: 0}}
  visual parts:
    - shape: sphere
      geometry: {radius: 0.022}
      offset: {position: {x: 0, y: 0, z: 0}, orientation: {r: 0, p: 0, y: 0}}
      color rgba: {r: 0.27, g: 0.68, b: 0.38, a: 1}
    - shape: capsule
      geometry: {radius: 0.004, height: 0.0645685, axis: z}
      offset: {position: {x: 0.02, y: 0, z: 0.02}, orientation: {r: 0, p: 0.785398, y: 0}}
      color rgba: {r: 0.8, g: 0.5, b: 0.3, a: 1}
  compound collision shape:
    - shape: sphere
      geometry: {radius: 0.022}
      offset: {position: {x: 0, y: 0, z: 0}, orientation: {r: 0, p: 0, y: 0}}
  collision margin: 0.0001
  friction: {static: 1, rolling: 0}
  restitution: 0

BODY lime_3:
  name: lime_3
  mass: 0
  location: {position: {x: 1.83, y: -0.18, z: 1.3}, orientation: {r: 0, p: 0, y: 0}}
  visual parts:
    - shape: sphere
      geometry: {radius: 0.022}
      offset: {position: {x: 0, y: 0, z: 0}, orientation: {r: 0, p: 0, y: 0}}
      color rgba: {r: 0.27, g: 0.68, b: 0.38, a: 1}
    - shape: capsule
      geometry: {radius: 0.004, height: 0.0645685, axis: z}
      offset: {position: {x: 0.02, y: 0, z: 0.02}, orientation: {r: 0, p: 0.785398, y: 0}}
      color rgba: {r: 0.8, g: 0.5, b: 0.3, a: 1}
  compound collision shape:
    - shape: sphere
      geometry: {radius: 0.022}
      offset: {position: {x: 0, y: 0, z: 0}, orientation: {r: 0, p: 0, y: 0}}
  collision margin: 0.0001
  friction: {static: 1, rolling: 0}
  restitution: 0

BODY lime_4:
  name: lime_4
  mass: 0
  location: {position: {x: 1.83, y: 0.18, z: 1.3}, orientation: {r: 0, p: 0, y: 0}}
  visual parts:
    - shape: sphere
      geometry: {radius: 0.022}
      offset: {position: {x: 0, y: 0, z: 0}, orientation: {r: 0, p: 0, y: 0}}
      color rgba: {r: 0.27, g: 0.68, b: 0.38, a: 1}
    - shape: capsule
      geometry: {radius: 0.004, height: 0.0645685, axis: z}
      offset: {position: {x: 0.02, y: 0, z: 0.02}, orientation: {r: 0, p: 0.785398, y: 0}}
      color rgba: {r: 0.8, g: 0.5, b: 0.3, a: 1}
  compound collision shape:
    - shape: sphere
      geometry: {radius: 0.022}
      offset: {position: {x: 0, y: 0, z: 0}, orientation: {r: 0, p: 0, y: 0}}
  collision margin: 0.0001
  friction: {static: 1, rolling: 0}
  restitution: 0

BODY lime_5:
  name: lime_5
  mass: 0
  location: {position: {x: 1.83, y: 0.36, z: 1.3}, orientation: {r: 0, p: 0, y: 0}}
  visual parts:
    - shape: sphere
      geometry: {radius: 0.022}
      offset: {position: {x: 0, y: 0, z: 0}, orientation: {r: 0, p: 0, y: 0}}
      color rgba: {r: 0.27, g: 0.68, b: 0.38, a: 1}
    - shape: capsule
      geometry: {radius: 0.004, height: 0.0645685, axis: z}
      offset: {position: {x: 0.02, y: 0, z: 0.02}, orientation: {r: 0, p: 0.785398, y: 0}}
      color rgba: {r: 0.8, g: 0.5, b: 0.3, a: 1}
  compound collision shape:
    - shape: sphere
      geometry: {radius: 0.022}
      offset: {position: {x: 0, y: 0, z: 0}, orientation: {r: 0, p: 0, y: 0}}
  collision margin: 0.0001
  friction: {static: 1, rolling: 0}
  restitution: 0

BODY lime_6:
  name: lime_6
  mass: 0
  location: {position: {x: 1.83, y: 0.54, z: 1.3}, orientation: {r: 0, p: 0, y: 0}}
  visual parts:
    - shape: sphere
      geometry: {radius: 0.022}
      offset: {position: {x: 0, y: 0, z: 0}, orientation: {r: 0, p: 0, y: 0}}
      color rgba: {r: 0.27, g: 0.68, b: 0.38, a: 1}
    - shape: capsule
      geometry: {radius: 0.004, height: 0.0645685, axis: z}
      offset: {position: {x: 0.02, y: 0, z: 0.02}, orientation: {r: 0, p: 0.785398, y: 0}}
      color rgba: {r: 0.8, g: 0.5, b: 0.3, a: 1}
  compound collision shape:
    - shape: sphere
      geometry: {radius: 0.022}
      offset: {position: {x: 0, y: 0, z: 0}, orientation: {r: 0, p: 0, y: 0}}
  collision margin: 0.0001
  friction: {static: 1, rolling: 0}
  restitution: 0

BODY bin:
  name: bin
  mass: 0
  location: {position: {x: 1.72, y: 0.5, z: 0.65}, orientation: {r: 0, p: 0, y: 0}}
  visual parts:
    - shape: box
      geometry: {x: 0.42, y: 0.32, z: 0.042}
      offset: {position: {x: 0, y: 0, z: -0.019}, orientation: {r: 0, p: 0, y: 0}}
      color rgba: {r: 0.16, g: 0.42, b: 0.78, a: 1}
    - shape: box
      geometry: {x: 0.02, y: 0.32, z: 0.17}
      offset: {position: {x: -0.21, y: 0, z: 0.085}, orientation: {r: 0, p: 0, y: 0}}
      color rgba: {r: 0.16, g: 0.42, b: 0.78, a: 1}
    - shape: box
      geometry: {x: 0.02, y: 0.32, z: 0.17}
      offset: {position: {x: 0.21, y: 0, z: 0.085}, orientation: {r: 0, p: 0, y: 0}}
      color rgba: {r: 0.16, g: 0.42, b: 0.78, a: 1}
    - shape: box
      geometry: {x: 0.44, y: 0.02, z: 0.17}
      offset: {position: {x: 0, y: -0.16, z: 0.085}, orientation: {r: 0, p: 0, y: 0}}
      color rgba: {r: 0.16, g: 0.42, b: 0.78, a: 1}
    - shape: box
      geometry: {x: 0.44, y: 0.02, z: 0.17}
      offset: {position: {x: 0, y: 0.16, z: 0.085}, orientation: {r: 0, p: 0, y: 0}}
      color rgba: {r: 0.16, g: 0.42, b: 0.78, a: 1}
  compound collision shape:
    - shape: box
      geometry: {x: 0.42, y: 0.32, z: 0.042}
      offset: {position: {x: 0, y: 0, z: -0.019}, orientation: {r: 0, p: 0, y: 0}}
    - shape: box
      geometry: {x: 0.02, y: 0.32, z: 0.17}
      offset: {position: {x: -0.21, y: 0, z: 0.085}, orientation: {r: 0, p: 0, y: 0}}
    - shape: box
      geometry: {x: 0.02, y: 0.32, z: 0.17}
      offset: {position: {x: 0.21, y: 0, z: 0.085}, orientation: {r: 0, p: 0, y: 0}}
    - shape: box
      geometry: {x: 0.44, y: 0.02, z: 0.17}
      offset: {position: {x: 0, y: -0.16, z: 0.085}, orientation: {r: 0, p: 0, y: 0}}
    - shape: box
      geometry: {x: 0.44, y: 0.02, z: 0.17}
      offset: {position: {x: 0, y: 0.16, z: 0.085}, orientation: {r: 0, p: 0, y: 0}}
  collision margin: 0.0001
  friction: {static: 1, rolling: 0}
  restitution: 0
