# Written by `python -m modelling`.
namespace: /ambf/env/peg/
bodies: [BODY peg]

BODY peg:
  name: peg
  mass: 0.01
  location: {position: {x: -1, y: 0, z: 0.02}, orientation: {r: 0, p: 0, y: 0}}
  inertia: {ix: 2.7e-06, iy: 2.0e-05, iz: 2.0e-05}
  inertial offset: {position: {x: 0, y: 0, z: 0}, orientation: {r: 0, p: 0, y: 0}}
  damping: {linear: 0, angular: 0}
  visual parts:
    - shape: cylinder
      geometry: {radius: 0.02, height: 0.15, axis: z}
      offset: {position: {x: 0, y: 0, z: 0}, orientation: {r: 0, p: 1.570796, y: 0}}
      color rgba: {r: 0.27, g: 0.68, b: 0.38, a: 1}
  compound collision shape:
    - shape: cylinder
      geometry: {radius: 0.02, height: 0.15, axis: z}
      offset: {position: {x: 0, y: 0, z: 0}, orientation: {r: 0, p: 1.570796, y: 0}}
  collision margin: 0.0001
  friction: {static: 1, rolling: 0}
  restitution: 0
