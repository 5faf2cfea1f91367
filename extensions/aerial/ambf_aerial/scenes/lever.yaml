# Written by `python -m modelling`.
namespace: /ambf/env/lever/
bodies: [BODY mount, BODY lever, BODY tip]
joints: [JOINT hinge, JOINT weld]

BODY mount:
  name: mount
  mass: 0
  location: {position: {x: 1.95, y: 0, z: 1}, orientation: {r: 0, p: 0, y: 0}}
  visual parts:
    - shape: box
      geometry: {x: 0.08, y: 0.1, z: 0.12}
      offset: {position: {x: -0.04, y: 0, z: 0}, orientation: {r: 0, p: 0, y: 0}}
      color rgba: {r: 0.24, g: 0.27, b: 0.32, a: 1}
  compound collision shape:
    - shape: box
      geometry: {x: 0.08, y: 0.1, z: 0.12}
      offset: {position: {x: -0.04, y: 0, z: 0}, orientation: {r: 0, p: 0, y: 0}}
  collision margin: 0.0001
  friction: {static: 1, rolling: 0}
  restitution: 0

BODY lever:
  name: lever
  mass: 2
  location: {position: {x: 1.9, y: 0, z: 1}, orientation: {r: 0, p: 0, y: 0}}
  inertia: {ix: 0.007, iy: 0.041, iz: 0.035}
  inertial offset: {position: {x: -0.20895, y: 0, z: 0.08346}, orientation: {r: 0, p: 0, y: 0}}
  damping: {linear: 0, angular: 0}
  visual parts:
    - shape: capsule
      geometry: {radius: 0.014, height: 0.478, axis: z}
      offset: {position: {x: -0.20895, y: 0, z: 0.083457}, orientation: {r: 0, p: -1.190796, y: 0}}
      color rgba: {r: 0.5, g: 0.53, b: 0.58, a: 1}
  compound collision shape:
    - shape: capsule
      geometry: {radius: 0.014, height: 0.478, axis: z}
      offset: {position: {x: -0.20895, y: 0, z: 0.083457}, orientation: {r: 0, p: -1.190796, y: 0}}
  collision margin: 0.0001
  friction: {static: 1, rolling: 0}
  restitution: 0
  gravity: {x: 0, y: 0, z: 0}

BODY tip:
  name: tip
  mass: 0.2
  location: {position: {x: 1.48210091399, y: 0, z: 1.16691421124}, orientation: {r: 0, p: 0, y: 0}}
  inertia: {ix: 0.0017, iy: 5.3e-05, iz: 0.0017}
  inertial offset: {position: {x: 0, y: 0, z: 0}, orientation: {r: 0, p: 0, y: 0}}
  damping: {linear: 0, angular: 0}
  visual parts:
    - shape: capsule
      geometry: {radius: 0.02, height: 0.32, axis: z}
      offset: {position: {x: 0, y: 0, z: 0}, orientation: {r: -1.570796, p: 0, y: 0}}
      color rgba: {r: 0.86, g: 0.25, b: 0.22, a: 1}
  compound collision shape:
    - shape: capsule
      geometry: {radius: 0.02, height: 0.32, axis: z}
      offset: {position: {x: 0, y: 0, z: 0}, orientation: {r: -1.570796, p: 0, y: 0}}
  collision margin: 0.0001
  friction: {static: 1, rolling: 0}
  restitution: 0
  gravity: {x: 0, y: 0, z: 0}

JOINT hinge:
  name: hinge
  type: torsion spring
  parent: BODY mount
  child: BODY lever
  parent pivot: {x: -0.05, y: 0, z: 0}
  parent axis: {x: 0, y: -1, z: 0}
  child pivot: {x: 0, y: 0, z: 0}
  child axis: {x: 0, y: -1, z: 0}
  joint limits: {low: 0, high: 1.4}
  stiffness: 20
  damping: 100
  equilibrium point: 0

JOINT weld:
  name: weld
  type: fixed
  parent: BODY lever
  child: BODY tip
  parent pivot: {x: -0.417899086009, y: 0, z: 0.166914211236}
  parent axis: {x: 0, y: 0, z: 1}
  child pivot: {x: 0, y: 0, z: 0}
  child axis: {x: 0, y: 0, z: 1}
  passive: true
