# A table with a camera and a lamp.
# Written by `python -m modelling`.
namespace: /ambf/env/table/
bodies: [BODY top]
cameras: [CAMERA overview]
lights: [LIGHT lamp]

BODY top:
  name: top
  mass: 0
  location: {position: {x: 0, y: 0, z: 0}, orientation: {r: 0, p: 0, y: 0}}
  compound collision shape:
    - shape: box
      geometry: {x: 0.5, y: 0.6, z: 0.02}
      offset: {position: {x: -0.05, y: 0, z: -0.01}, orientation: {r: 0, p: 0, y: 0}}
  collision margin: 0.0001
  friction: {static: 0.6, rolling: 0}
  restitution: 0
  compound shape:
    - shape: box
      geometry: {x: 0.5, y: 0.6, z: 0.02}
      offset: {position: {x: -0.05, y: 0, z: -0.01}, orientation: {r: 0, p: 0, y: 0}}
  color rgba: {r: 0.2, g: 0.56, b: 0.58, a: 1}

CAMERA overview:
  name: overview
  location: {x: 0.13, y: 0, z: 0.125}
  look at: {x: 0, y: 0, z: 0.012}
  up: {x: 0, y: 0, z: 1}
  clipping plane: {near: 0.01, far: 5}
  field view angle: 0.7

LIGHT lamp:
  name: lamp
  location: {x: 0.2, y: 0.1, z: 0.6}
  direction: {x: -0.2, y: -0.1, z: -0.6}
  cutoff angle: 0.7
  shadow quality: 3
