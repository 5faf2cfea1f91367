# A flap of 10 kPa tissue.
# Written by `python -m modelling`.
namespace: /ambf/env/tissue/
high resolution path: ../meshes/
low resolution path: ../meshes/
bodies: [BODY bed]
soft bodies: [SOFT flap]

BODY bed:
  name: bed
  mass: 0
  location: {position: {x: 0, y: 0, z: 0}, orientation: {r: 0, p: 0, y: 0}}
  mesh: flap_bed.obj
  use material: false
  compound collision shape:
    - shape: box
      geometry: {x: 0.06, y: 0.044, z: 0.002}
      offset: {position: {x: 0, y: 0, z: 0.001}, orientation: {r: 0, p: 0, y: 0}}
  collision margin: 0.0001
  friction: {static: 0.6, rolling: 0}

SOFT flap:
  name: flap
  location: {position: {x: 0, y: 0, z: 0.0047}, orientation: {r: 0, p: 0, y: 0}}
  shape: box
  geometry: {x: 0.04, y: 0.03, z: 0.005}
  tissue: {youngs modulus: 10000, poissons ratio: 0.45, element size: 0.005}
  self contact: false
  anchors:
    - shape: box
      geometry: {x: 0.081, y: 0.2, z: 0.2}
      offset: {position: {x: -0.0595, y: 0, z: 0}, orientation: {r: 0, p: 0, y: 0}}
      parent: BODY bed
  color rgba: {r: 0.87, g: 0.47, b: 0.44, a: 1}
