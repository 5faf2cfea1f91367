# Written by `python -m modelling`.
namespace: /ambf/env/tower/
bodies: [BODY face, BODY mark]

BODY face:
  name: face
  mass: 0
  location: {position: {x: 2.1, y: 0, z: 4}, orientation: {r: 0, p: 0, y: 0}}
  visual parts:
    - shape: box
      geometry: {x: 0.3, y: 2, z: 8}
      offset: {position: {x: 0.013, y: 0, z: 0}, orientation: {r: 0, p: 0, y: 0}}
      color rgba: {r: 0.72, g: 0.74, b: 0.78, a: 1}
  compound collision shape:
    - shape: box
      geometry: {x: 0.3, y: 2, z: 8}
      offset: {position: {x: 0.013, y: 0, z: 0}, orientation: {r: 0, p: 0, y: 0}}
  collision margin: 0.0001
  friction: {static: 1, rolling: 0}
  restitution: 0

BODY mark:
  name: mark
  mass: 0
  location: {position: {x: 1.962, y: 0, z: 7}, orientation: {r: 0, p: 0, y: 0}}
  visual parts:
    - shape: cylinder
      geometry: {radius: 0.08, height: 0.002, axis: z}
      offset: {position: {x: 0.001, y: 0, z: 0}, orientation: {r: 0, p: 1.570796, y: 0}}
      color rgba: {r: 0.86, g: 0.25, b: 0.22, a: 1}
