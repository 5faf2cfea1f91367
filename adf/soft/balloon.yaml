# A balloon of 6 cm.
# Written by `python -m modelling`.
namespace: /ambf/env/balloon/
soft bodies: [SOFT balloon]

SOFT balloon:
  name: balloon
  location: {position: {x: 0, y: -0.12, z: 0.03}, orientation: {r: 0, p: 0, y: 0}}
  shape: sphere
  geometry: {radius: 0.025}
  cloth: {youngs modulus: 50000, thickness: 0.0003, inflation: 1.5, element size: 0.006, drag: 10}
  self contact: false
  color rgba: {r: 0.96, g: 0.78, b: 0.2, a: 1}
