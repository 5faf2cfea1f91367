# A tray that tilts about two axes, with a ball on it.
namespace: /ambf/env/
bodies: [BODY post, BODY gimbal, BODY tray, BODY ball]
joints: [JOINT roll, JOINT pitch]
cameras: [CAMERA above]

BODY post:
  name: post
  mass: 0
BODY gimbal:
  name: gimbal
  mass: 0.2
  inertia: {ix: 0.001, iy: 0.001, iz: 0.001}
BODY tray:
  name: tray
  mass: 0.5
  collision shape: box
  collision geometry: {x: 0.3, y: 0.3, z: 0.01}
  shape: box
  geometry: {x: 0.3, y: 0.3, z: 0.01}
  friction: {static: 1, rolling: 0}
  color rgba: {r: 0.8, g: 0.8, b: 0.75, a: 1}
BODY ball:
  name: ball
  mass: 0.03
  location: {position: {x: 0, y: 0, z: 0.02}}
  collision shape: sphere
  collision geometry: {radius: 0.015}
  shape: sphere
  geometry: {radius: 0.015}
  friction: {static: 1, rolling: 0}
  color rgba: {r: 0.9, g: 0.2, b: 0.1, a: 1}

JOINT roll:
  name: roll
  type: revolute
  parent: BODY post
  child: BODY gimbal
  parent pivot: {x: 0, y: 0, z: 0}
  child pivot: {x: 0, y: 0, z: 0}
  parent axis: {x: 1, y: 0, z: 0}
  child axis: {x: 1, y: 0, z: 0}
  joint limits: {low: -0.2, high: 0.2}
  controller: {P: 30, I: 0, D: 0}
  controller output type: VELOCITY
JOINT pitch:
  name: pitch
  type: revolute
  parent: BODY gimbal
  child: BODY tray
  parent pivot: {x: 0, y: 0, z: 0}
  child pivot: {x: 0, y: 0, z: 0}
  parent axis: {x: 0, y: 1, z: 0}
  child axis: {x: 0, y: 1, z: 0}
  joint limits: {low: -0.2, high: 0.2}
  controller: {P: 30, I: 0, D: 0}
  controller output type: VELOCITY

CAMERA above:
  name: above
  location: {x: 0.3, y: 0, z: 0.45}
  look at: {x: 0, y: 0, z: 0}
  up: {x: 0, y: 0, z: 1}
  clipping plane: {near: 0.05, far: 5}
  field view angle: 0.7
