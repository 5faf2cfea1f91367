# A ball to look at.
# Written by `python -m modelling`.
namespace: /ambf/env/target/
bodies: [BODY ball]

BODY ball:
  name: ball
  mass: 0
  location: {position: {x: 0, y: 0, z: 0.004}, orientation: {r: 0, p: 0, y: 0}}
  shape: sphere
  geometry: {radius: 0.004}
  color rgba: {r: 0.86, g: 0.25, b: 0.22, a: 1}
