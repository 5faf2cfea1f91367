# Written by `python -m modelling`.
namespace: /ambf/env/hole/
bodies: [BODY hole]

BODY hole:
  name: hole
  mass: 0
  location: {position: {x: 0, y: 0, z: 0}, orientation: {r: 0, p: 0, y: 0}}
  visual parts:
    - shape: box
      geometry: {x: 0.04, y: 0.07, z: 0.2}
      offset: {position: {x: 0, y: -0.065, z: 0}, orientation: {r: 0, p: 0, y: 0}}
      color rgba: {r: 0.95, g: 0.5, b: 0.14, a: 1}
    - shape: box
      geometry: {x: 0.04, y: 0.07, z: 0.2}
      offset: {position: {x: 0, y: 0.065, z: 0}, orientation: {r: 0, p: 0, y: 0}}
      color rgba: {r: 0.95, g: 0.5, b: 0.14, a: 1}
    - shape: box
      geometry: {x: 0.04, y: 0.06, z: 0.07}
      offset: {position: {x: 0, y: 0, z: -0.065}, orientation: {r: 0, p: 0, y: 0}}
      color rgba: {r: 0.95, g: 0.5, b: 0.14, a: 1}
    - shape: box
      geometry: {x: 0.04, y: 0.06, z: 0.07}
      offset: {position: {x: 0, y: 0, z: 0.065}, orientation: {r: 0, p: 0, y: 0}}
      color rgba: {r: 0.95, g: 0.5, b: 0.14, a: 1}
  compound collision shape:
    - shape: box
      geometry: {x: 0.04, y: 0.07, z: 0.2}
      offset: {position: {x: 0, y: -0.065, z: 0}, orientation: {r: 0, p: 0, y: 0}}
    - shape: box
      geometry: {x: 0.04, y: 0.07, z: 0.2}
      offset: {position: {x: 0, y: 0.065, z: 0}, orientation: {r: 0, p: 0, y: 0}}
    - shape: box
      geometry: {x: 0.04, y: 0.06, z: 0.07}
      offset: {position: {x: 0, y: 0, z: -0.065}, orientation: {r: 0, p: 0, y: 0}}
    - shape: box
      geometry: {x: 0.04, y: 0.06, z: 0.07}
      offset: {position: {x: 0, y: 0, z: 0.065}, orientation: {r: 0, p: 0, y: 0}}
  collision margin: 0.0001
  friction: {static: 1, rolling: 0}
  restitution: 0
