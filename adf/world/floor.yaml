# The ground, at z = 0.
namespace: /ambf/env/
bodies: [BODY floor]

BODY floor:
  name: floor
  mass: 0
  friction: {static: 0.9, rolling: 0}
  restitution: 0
  collision shape: plane
  collision geometry: &ground {normal: {x: 0, y: 0, z: 1}, offset: 0}
  shape: plane
  geometry: *ground
  color components: {diffuse: {r: 0.8, g: 0.815, b: 0.84}, specular: {r: 0, g: 0, b: 0}, transparency: 1}
