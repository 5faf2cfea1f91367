# The ground, at z = 0.
namespace: /ambf/env/
bodies: [BODY floor]

BODY floor:
  name: floor
  mass: 0
  friction: {static: 0.9, rolling: 0}
  restitution: 0
  collision shape: plane
  collision geometry: {normal: {x: 0, y: 0, z: 1}, offset: 0}
  color: grey
