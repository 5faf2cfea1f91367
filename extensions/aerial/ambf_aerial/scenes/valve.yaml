# Written by `python -m modelling`.
namespace: /ambf/env/valve/
bodies: [BODY mount, BODY wheel]
joints: [JOINT shaft]

BODY mount:
  name: mount
  mass: 0
  location: {position: {x: 1.95, y: 0, z: 1}, orientation: {r: 0, p: 0, y: 0}}
  visual parts:
    - shape: cylinder
      geometry: {radius: 0.03, height: 0.07, axis: z}
      offset: {position: {x: -0.035, y: 0, z: 0}, orientation: {r: 0, p: 1.570796, y: 0}}
      color rgba: {r: 0.24, g: 0.27, b: 0.32, a: 1}
  compound collision shape:
    - shape: cylinder
      geometry: {radius: 0.03, height: 0.07, axis: z}
      offset: {position: {x: -0.035, y: 0, z: 0}, orientation: {r: 0, p: 1.570796, y: 0}}
  collision margin: 0.0001
  friction: {static: 1, rolling: 0}
  restitution: 0

BODY wheel:
  name: wheel
  mass: 0.05
  location: {position: {x: 1.89, y: 0, z: 1}, orientation: {r: 0, p: 0, y: 0}}
  inertia: {ix: 0.002, iy: 0.001, iz: 0.001}
  inertial offset: {position: {x: 0, y: 0, z: 0}, orientation: {r: 0, p: 0, y: 0}}
  damping: {linear: 0, angular: 0}
  visual parts:
    - shape: box
      geometry: {x: 0.13, y: 0.024, z: 0.2}
      offset: {position: {x: -0.065, y: 0, z: 0.2}, orientation: {r: 0, p: 0, y: 0}}
      color rgba: {r: 0.96, g: 0.78, b: 0.2, a: 1}
    - shape: capsule
      geometry: {radius: 0.012, height: 0.1020361, axis: z}
      offset: {position: {x: 0, y: 0.038268, z: 0.192388}, orientation: {r: -1.767146, p: 0, y: 0}}
      color rgba: {r: 0.86, g: 0.25, b: 0.22, a: 1}
    - shape: capsule
      geometry: {radius: 0.012, height: 0.1020361, axis: z}
      offset: {position: {x: 0, y: 0.108979, z: 0.163099}, orientation: {r: -2.159845, p: 0, y: 0}}
      color rgba: {r: 0.86, g: 0.25, b: 0.22, a: 1}
    - shape: capsule
      geometry: {radius: 0.012, height: 0.1020361, axis: z}
      offset: {position: {x: 0, y: 0.163099, z: 0.108979}, orientation: {r: -2.552544, p: 0, y: 0}}
      color rgba: {r: 0.86, g: 0.25, b: 0.22, a: 1}
    - shape: capsule
      geometry: {radius: 0.012, height: 0.1020361, axis: z}
      offset: {position: {x: 0, y: 0.192388, z: 0.038268}, orientation: {r: -2.945243, p: 0, y: 0}}
      color rgba: {r: 0.86, g: 0.25, b: 0.22, a: 1}
    - shape: capsule
      geometry: {radius: 0.012, height: 0.1020361, axis: z}
      offset: {position: {x: 0, y: 0.192388, z: -0.038268}, orientation: {r: 2.945243, p: 0, y: 0}}
      color rgba: {r: 0.86, g: 0.25, b: 0.22, a: 1}
    - shape: capsule
      geometry: {radius: 0.012, height: 0.1020361, axis: z}
      offset: {position: {x: 0, y: 0.163099, z: -0.108979}, orientation: {r: 2.552544, p: 0, y: 0}}
      color rgba: {r: 0.86, g: 0.25, b: 0.22, a: 1}
    - shape: capsule
      geometry: {radius: 0.012, height: 0.1020361, axis: z}
      offset: {position: {x: 0, y: 0.108979, z: -0.163099}, orientation: {r: 2.159845, p: 0, y: 0}}
      color rgba: {r: 0.86, g: 0.25, b: 0.22, a: 1}
    - shape: capsule
      geometry: {radius: 0.012, height: 0.1020361, axis: z}
      offset: {position: {x: 0, y: 0.038268, z: -0.192388}, orientation: {r: 1.767146, p: 0, y: 0}}
      color rgba: {r: 0.86, g: 0.25, b: 0.22, a: 1}
    - shape: capsule
      geometry: {radius: 0.012, height: 0.1020361, axis: z}
      offset: {position: {x: 0, y: -0.038268, z: -0.192388}, orientation: {r: 1.374447, p: 0, y: 0}}
      color rgba: {r: 0.86, g: 0.25, b: 0.22, a: 1}
    - shape: capsule
      geometry: {radius: 0.012, height: 0.1020361, axis: z}
      offset: {position: {x: 0, y: -0.108979, z: -0.163099}, orientation: {r: 0.981748, p: 0, y: 0}}
      color rgba: {r: 0.86, g: 0.25, b: 0.22, a: 1}
    - shape: capsule
      geometry: {radius: 0.012, height: 0.1020361, axis: z}
      offset: {position: {x: 0, y: -0.163099, z: -0.108979}, orientation: {r: 0.589049, p: 0, y: 0}}
      color rgba: {r: 0.86, g: 0.25, b: 0.22, a: 1}
    - shape: capsule
      geometry: {radius: 0.012, height: 0.1020361, axis: z}
      offset: {position: {x: 0, y: -0.192388, z: -0.038268}, orientation: {r: 0.19635, p: 0, y: 0}}
      color rgba: {r: 0.86, g: 0.25, b: 0.22, a: 1}
    - shape: capsule
      geometry: {radius: 0.012, height: 0.1020361, axis: z}
      offset: {position: {x: 0, y: -0.192388, z: 0.038268}, orientation: {r: -0.19635, p: 0, y: 0}}
      color rgba: {r: 0.86, g: 0.25, b: 0.22, a: 1}
    - shape: capsule
      geometry: {radius: 0.012, height: 0.1020361, axis: z}
      offset: {position: {x: 0, y: -0.163099, z: 0.108979}, orientation: {r: -0.589049, p: 0, y: 0}}
      color rgba: {r: 0.86, g: 0.25, b: 0.22, a: 1}
    - shape: capsule
      geometry: {radius: 0.012, height: 0.1020361, axis: z}
      offset: {position: {x: 0, y: -0.108979, z: 0.163099}, orientation: {r: -0.981748, p: 0, y: 0}}
      color rgba: {r: 0.86, g: 0.25, b: 0.22, a: 1}
    - shape: capsule
      geometry: {radius: 0.012, height: 0.1020361, axis: z}
      offset: {position: {x: 0, y: -0.038268, z: 0.192388}, orientation: {r: -1.374447, p: 0, y: 0}}
      color rgba: {r: 0.86, g: 0.25, b: 0.22, a: 1}
    - shape: capsule
      geometry: {radius: 0.008, height: 0.216, axis: z}
      offset: {position: {x: 0, y: 0, z: 0.1}, orientation: {r: 0, p: 0, y: 0}}
      color rgba: {r: 0.86, g: 0.25, b: 0.22, a: 1}
    - shape: capsule
      geometry: {radius: 0.008, height: 0.216, axis: z}
      offset: {position: {x: 0, y: 0.1, z: 0}, orientation: {r: -1.570796, p: 0, y: 0}}
      color rgba: {r: 0.86, g: 0.25, b: 0.22, a: 1}
    - shape: capsule
      geometry: {radius: 0.008, height: 0.216, axis: z}
      offset: {position: {x: 0, y: 0, z: -0.1}, orientation: {r: 3.141593, p: 0, y: 3.141593}}
      color rgba: {r: 0.86, g: 0.25, b: 0.22, a: 1}
    - shape: capsule
      geometry: {radius: 0.008, height: 0.216, axis: z}
      offset: {position: {x: 0, y: -0.1, z: 0}, orientation: {r: 1.570796, p: 0, y: 0}}
      color rgba: {r: 0.86, g: 0.25, b: 0.22, a: 1}
  compound collision shape:
    - shape: box
      geometry: {x: 0.13, y: 0.024, z: 0.2}
      offset: {position: {x: -0.065, y: 0, z: 0.2}, orientation: {r: 0, p: 0, y: 0}}
  collision margin: 0.0001
  friction: {static: 1, rolling: 0}
  restitution: 0

JOINT shaft:
  name: shaft
  type: revolute
  parent: BODY mount
  child: BODY wheel
  parent pivot: {x: -0.06, y: 0, z: 0}
  parent axis: {x: 1, y: 0, z: 0}
  child pivot: {x: 0, y: 0, z: 0}
  child axis: {x: 1, y: 0, z: 0}
  joint limits: {low: -6.28318530718, high: 6.28318530718}
  joint friction: {viscous: 15, dry: 0.2}
  enable motor: false
