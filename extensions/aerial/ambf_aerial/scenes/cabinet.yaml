# Written by `python -m modelling`.
namespace: /ambf/env/cabinet/
bodies: [BODY case, BODY door, BODY can]
joints: [JOINT slide]

BODY case:
  name: case
  mass: 0
  location: {position: {x: 1.5, y: 0, z: 0}, orientation: {r: 0, p: 0, y: 0}}
  visual parts:
    - shape: box
      geometry: {x: 0.4, y: 1.2, z: 1.11}
      offset: {position: {x: 0.8, y: 0, z: 0.555}, orientation: {r: 0, p: 0, y: 0}}
      color rgba: {r: 0.8, g: 0.5, b: 0.3, a: 1}
    - shape: box
      geometry: {x: 0.4, y: 1.2, z: 0.03}
      offset: {position: {x: 0.8, y: 0, z: 1.615}, orientation: {r: 0, p: 0, y: 0}}
      color rgba: {r: 0.8, g: 0.5, b: 0.3, a: 1}
    - shape: box
      geometry: {x: 0.02, y: 1.2, z: 0.49}
      offset: {position: {x: 0.99, y: 0, z: 1.355}, orientation: {r: 0, p: 0, y: 0}}
      color rgba: {r: 0.8, g: 0.5, b: 0.3, a: 1}
    - shape: box
      geometry: {x: 0.4, y: 0.02, z: 0.49}
      offset: {position: {x: 0.8, y: -0.59, z: 1.355}, orientation: {r: 0, p: 0, y: 0}}
      color rgba: {r: 0.8, g: 0.5, b: 0.3, a: 1}
    - shape: box
      geometry: {x: 0.4, y: 0.02, z: 0.49}
      offset: {position: {x: 0.8, y: 0.59, z: 1.355}, orientation: {r: 0, p: 0, y: 0}}
      color rgba: {r: 0.8, g: 0.5, b: 0.3, a: 1}
  compound collision shape:
    - shape: box
      geometry: {x: 0.4, y: 1.2, z: 1.11}
      offset: {position: {x: 0.8, y: 0, z: 0.555}, orientation: {r: 0, p: 0, y: 0}}
    - shape: box
      geometry: {x: 0.4, y: 1.2, z: 0.03}
      offset: {position: {x: 0.8, y: 0, z: 1.615}, orientation: {r: 0, p: 0, y: 0}}
    - shape: box
      geometry: {x: 0.02, y: 1.2, z: 0.49}
      offset: {position: {x: 0.99, y: 0, z: 1.355}, orientation: {r: 0, p: 0, y: 0}}
    - shape: box
      geometry: {x: 0.4, y: 0.02, z: 0.49}
      offset: {position: {x: 0.8, y: -0.59, z: 1.355}, orientation: {r: 0, p: 0, y: 0}}
    - shape: box
      geometry: {x: 0.4, y: 0.02, z: 0.49}
      offset: {position: {x: 0.8, y: 0.59, z: 1.355}, orientation: {r: 0, p: 0, y: 0}}
  collision margin: 0.0001
  friction: {static: 1, rolling: 0}
  restitution: 0

BODY door:
  name: door
  mass: 1
  location: {position: {x: 2.02, y: 0.5, z: 1.35}, orientation: {r: 0, p: 0, y: 0}}
  inertia: {ix: 0.054, iy: 0.025, iz: 0.031}
  inertial offset: {position: {x: 0.0225, y: -0.2, z: 0}, orientation: {r: 0, p: 0, y: 0}}
  damping: {linear: 0, angular: 0}
  visual parts:
    - shape: box
      geometry: {x: 0.02, y: 0.6, z: 0.54}
      offset: {position: {x: 0.065, y: -0.2, z: 0}, orientation: {r: 0, p: 0, y: 0}}
      color rgba: {r: 0.93, g: 0.93, b: 0.92, a: 1}
    - shape: box
      geometry: {x: 0.085, y: 0.02, z: 0.2}
      offset: {position: {x: 0.0125, y: 0, z: 0}, orientation: {r: 0, p: 0, y: 0}}
      color rgba: {r: 0.24, g: 0.27, b: 0.32, a: 1}
  compound collision shape:
    - shape: box
      geometry: {x: 0.02, y: 0.6, z: 0.54}
      offset: {position: {x: 0.065, y: -0.2, z: 0}, orientation: {r: 0, p: 0, y: 0}}
    - shape: box
      geometry: {x: 0.085, y: 0.02, z: 0.2}
      offset: {position: {x: 0.0125, y: 0, z: 0}, orientation: {r: 0, p: 0, y: 0}}
  collision margin: 0.0001
  friction: {static: 1, rolling: 0}
  restitution: 0

JOINT slide:
  name: slide
  type: prismatic
  parent: BODY case
  child: BODY door
  parent pivot: {x: 0.52, y: 0.5, z: 1.35}
  parent axis: {x: 0, y: -1, z: 0}
  child pivot: {x: 0, y: 0, z: 0}
  child axis: {x: 0, y: -1, z: 0}
  joint limits: {low: 0, high: 0.6}
  joint friction: {viscous: 10, dry: 2}
  enable motor: false

BODY can:
  name: can
  mass: 0.05
  location: {position: {x: 2.26, y: 0.3, z: 1.17}, orientation: {r: 0, p: 0, y: 0}}
  inertia: {ix: 7.0e-05, iy: 7.0e-05, iz: 2.1e-05}
  inertial offset: {position: {x: 0, y: 0, z: 0}, orientation: {r: 0, p: 0, y: 0}}
  damping: {linear: 0, angular: 0}
  visual parts:
    - shape: cylinder
      geometry: {radius: 0.025, height: 0.12, axis: z}
      offset: {position: {x: 0, y: 0, z: 0}, orientation: {r: 0, p: 0, y: 0}}
      color rgba: {r: 0.86, g: 0.25, b: 0.22, a: 1}
  compound collision shape:
    - shape: cylinder
      geometry: {radius: 0.025, height: 0.12, axis: z}
      offset: {position: {x: 0, y: 0, z: 0}, orientation: {r: 0, p: 0, y: 0}}
  collision margin: 0.0001
  friction: {static: 1, rolling: 0}
  restitution: 0
