# Written by `python -m modelling`.
namespace: /ambf/env/wall/
bodies: [BODY wall]

BODY wall:
  name: wall
  mass: 0
  location: {position: {x: 2, y: 0, z: 1}, orientation: {r: 0, p: 0, y: 0}}
  visual parts:
    - shape: box
      geometry: {x: 0.1, y: 2, z: 2}
      offset: {position: {x: 0, y: 0, z: 0}, orientation: {r: 0, p: 0, y: 0}}
      color rgba: {r: 0.72, g: 0.74, b: 0.78, a: 1}
  compound collision shape:
    - shape: box
      geometry: {x: 0.1, y: 2, z: 2}
      offset: {position: {x: 0, y: 0, z: 0}, orientation: {r: 0, p: 0, y: 0}}
  collision margin: 0.0001
  friction: {static: 1, rolling: 0}
  restitution: 0
