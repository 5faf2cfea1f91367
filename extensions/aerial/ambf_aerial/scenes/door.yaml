# Written by `python -m modelling`.
namespace: /ambf/env/door/
bodies: [BODY casing, BODY leaf]
joints: [JOINT hinge]

BODY casing:
  name: casing
  mass: 0
  location: {position: {x: 1, y: 0, z: 0}, orientation: {r: 0, p: 0, y: 0}}
  visual parts:
    - shape: box
      geometry: {x: 0.08, y: 0.08, z: 2.1}
      offset: {position: {x: 0.7, y: -0.46, z: 1.05}, orientation: {r: 0, p: 0, y: 0}}
      color rgba: {r: 0.93, g: 0.93, b: 0.92, a: 1}
    - shape: box
      geometry: {x: 0.08, y: 0.08, z: 2.1}
      offset: {position: {x: 0.7, y: 0.46, z: 1.05}, orientation: {r: 0, p: 0, y: 0}}
      color rgba: {r: 0.93, g: 0.93, b: 0.92, a: 1}
    - shape: box
      geometry: {x: 0.08, y: 1, z: 0.08}
      offset: {position: {x: 0.7, y: 0, z: 2.06}, orientation: {r: 0, p: 0, y: 0}}
      color rgba: {r: 0.93, g: 0.93, b: 0.92, a: 1}
  compound collision shape:
    - shape: box
      geometry: {x: 0.08, y: 0.08, z: 2.1}
      offset: {position: {x: 0.7, y: -0.46, z: 1.05}, orientation: {r: 0, p: 0, y: 0}}
    - shape: box
      geometry: {x: 0.08, y: 0.08, z: 2.1}
      offset: {position: {x: 0.7, y: 0.46, z: 1.05}, orientation: {r: 0, p: 0, y: 0}}
    - shape: box
      geometry: {x: 0.08, y: 1, z: 0.08}
      offset: {position: {x: 0.7, y: 0, z: 2.06}, orientation: {r: 0, p: 0, y: 0}}
  collision margin: 0.0001
  friction: {static: 1, rolling: 0}
  restitution: 0

BODY leaf:
  name: leaf
  mass: 1
  location: {position: {x: 1.7, y: 0.4, z: 1}, orientation: {r: 0, p: 0, y: 0}}
  inertia: {ix: 0.38, iy: 0.33, iz: 0.053}
  inertial offset: {position: {x: 0, y: -0.4, z: 0.01}, orientation: {r: 0, p: 0, y: 0}}
  damping: {linear: 0, angular: 0}
  visual parts:
    - shape: box
      geometry: {x: 0.04, y: 0.8, z: 1.98}
      offset: {position: {x: 0, y: -0.4, z: 0.01}, orientation: {r: 0, p: 0, y: 0}}
      color rgba: {r: 0.2, g: 0.56, b: 0.58, a: 1}
    - shape: sphere
      geometry: {radius: 0.03}
      offset: {position: {x: -0.05, y: -0.73, z: 0}, orientation: {r: 0, p: 0, y: 0}}
      color rgba: {r: 0.96, g: 0.78, b: 0.2, a: 1}
  compound collision shape:
    - shape: box
      geometry: {x: 0.04, y: 0.8, z: 1.98}
      offset: {position: {x: 0, y: -0.4, z: 0.01}, orientation: {r: 0, p: 0, y: 0}}
  collision margin: 0.0001
  friction: {static: 1, rolling: 0}
  restitution: 0

JOINT hinge:
  name: hinge
  type: revolute
  parent: BODY casing
  child: BODY leaf
  parent pivot: {x: 0.7, y: 0.4, z: 1}
  parent axis: {x: 0, y: 0, z: 1}
  child pivot: {x: 0, y: 0, z: 0}
  child axis: {x: 0, y: 0, z: 1}
  joint limits: {low: 0, high: 1.6}
  joint friction: {viscous: 5, dry: 0.2}
  enable motor: false
