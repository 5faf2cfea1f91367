# Written by `python -m modelling`.
namespace: /ambf/env/room/
bodies: [BODY floor]
actuators: [ACTUATOR stand]
cameras: [CAMERA overview_camera]

BODY floor:
  name: floor
  mass: 0
  location: {position: {x: 0, y: 0, z: 0}, orientation: {r: 0, p: 0, y: 0}}
  shape: plane
  geometry: {normal: {x: 0, y: 0, z: 1}, offset: 0}
  collision shape: plane
  collision geometry: {normal: {x: 0, y: 0, z: 1}, offset: 0}
  color rgba: {r: 0.93, g: 0.93, b: 0.92, a: 1}
  friction: {static: 1, rolling: 0}
  restitution: 0

ACTUATOR stand:
  name: stand
  type: Constraint
  parent: BODY floor
  passive: true

CAMERA overview_camera:
  name: overview_camera
  location: {x: -0.7, y: -2.7, z: 2.2}
  look at: {x: 1.2, y: 0, z: 0.9}
  up: {x: 0, y: 0, z: 1}
  field view angle: 0.8
