# Written by `python -m modelling`.
namespace: /ambf/env/frame/
bodies: [BODY pegs, BODY frame]

BODY pegs:
  name: pegs
  mass: 0
  location: {position: {x: 1.9, y: 0, z: 1}, orientation: {r: 0, p: 0, y: 0}}
  visual parts:
    - shape: cylinder
      geometry: {radius: 0.01, height: 0.1, axis: z}
      offset: {position: {x: 0, y: -0.2, z: -0.2}, orientation: {r: 0, p: 1.570796, y: 0}}
      color rgba: {r: 0.86, g: 0.25, b: 0.22, a: 1}
    - shape: cylinder
      geometry: {radius: 0.01, height: 0.1, axis: z}
      offset: {position: {x: 0, y: -0.2, z: 0.2}, orientation: {r: 0, p: 1.570796, y: 0}}
      color rgba: {r: 0.86, g: 0.25, b: 0.22, a: 1}
    - shape: cylinder
      geometry: {radius: 0.01, height: 0.1, axis: z}
      offset: {position: {x: 0, y: 0.2, z: -0.2}, orientation: {r: 0, p: 1.570796, y: 0}}
      color rgba: {r: 0.86, g: 0.25, b: 0.22, a: 1}
    - shape: cylinder
      geometry: {radius: 0.01, height: 0.1, axis: z}
      offset: {position: {x: 0, y: 0.2, z: 0.2}, orientation: {r: 0, p: 1.570796, y: 0}}
      color rgba: {r: 0.86, g: 0.25, b: 0.22, a: 1}
  compound collision shape:
    - shape: cylinder
      geometry: {radius: 0.01, height: 0.1, axis: z}
      offset: {position: {x: 0, y: -0.2, z: -0.2}, orientation: {r: 0, p: 1.570796, y: 0}}
    - shape: cylinder
      geometry: {radius: 0.01, height: 0.1, axis: z}
      offset: {position: {x: 0, y: -0.2, z: 0.2}, orientation: {r: 0, p: 1.570796, y: 0}}
    - shape: cylinder
      geometry: {radius: 0.01, height: 0.1, axis: z}
      offset: {position: {x: 0, y: 0.2, z: -0.2}, orientation: {r: 0, p: 1.570796, y: 0}}
    - shape: cylinder
      geometry: {radius: 0.01, height: 0.1, axis: z}
      offset: {position: {x: 0, y: 0.2, z: 0.2}, orientation: {r: 0, p: 1.570796, y: 0}}
  collision margin: 0.0001
  friction: {static: 1, rolling: 0}
  restitution: 0

BODY frame:
  name: frame
  mass: 0.01
  location: {position: {x: 1.7, y: 0, z: 0.25}, orientation: {r: 0, p: 0, y: 0}}
  inertia: {ix: 0.00042, iy: 0.00021, iz: 0.00021}
  inertial offset: {position: {x: 0, y: 0, z: 0}, orientation: {r: 0, p: 0, y: 0}}
  damping: {linear: 0, angular: 0}
  visual parts:
    - shape: box
      geometry: {x: 0.025, y: 0.03, z: 0.5}
      offset: {position: {x: 0, y: -0.235, z: 0}, orientation: {r: 0, p: 0, y: 0}}
      color rgba: {r: 0.27, g: 0.68, b: 0.38, a: 1}
    - shape: box
      geometry: {x: 0.025, y: 0.03, z: 0.5}
      offset: {position: {x: 0, y: 0.235, z: 0}, orientation: {r: 0, p: 0, y: 0}}
      color rgba: {r: 0.27, g: 0.68, b: 0.38, a: 1}
    - shape: box
      geometry: {x: 0.025, y: 0.44, z: 0.03}
      offset: {position: {x: 0, y: 0, z: -0.235}, orientation: {r: 0, p: 0, y: 0}}
      color rgba: {r: 0.27, g: 0.68, b: 0.38, a: 1}
    - shape: box
      geometry: {x: 0.025, y: 0.44, z: 0.03}
      offset: {position: {x: 0, y: 0, z: 0.235}, orientation: {r: 0, p: 0, y: 0}}
      color rgba: {r: 0.27, g: 0.68, b: 0.38, a: 1}
  compound collision shape:
    - shape: box
      geometry: {x: 0.025, y: 0.03, z: 0.5}
      offset: {position: {x: 0, y: -0.235, z: 0}, orientation: {r: 0, p: 0, y: 0}}
    - shape: box
      geometry: {x: 0.025, y: 0.03, z: 0.5}
      offset: {position: {x: 0, y: 0.235, z: 0}, orientation: {r: 0, p: 0, y: 0}}
    - shape: box
      geometry: {x: 0.025, y: 0.44, z: 0.03}
      offset: {position: {x: 0, y: 0, z: -0.235}, orientation: {r: 0, p: 0, y: 0}}
    - shape: box
      geometry: {x: 0.025, y: 0.44, z: 0.03}
      offset: {position: {x: 0, y: 0, z: 0.235}, orientation: {r: 0, p: 0, y: 0}}
  collision margin: 0.0001
  friction: {static: 1, rolling: 0}
  restitution: 0
