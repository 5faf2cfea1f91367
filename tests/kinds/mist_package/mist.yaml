# A bank of mist, and a camera that looks down on it.
namespace: /ambf/env/
cameras: [eye]
mists: [bank]
eye:
  location: {x: 0, y: 0, z: 2}
  look at: {x: 0, y: 0, z: 0}
  up: {x: 1, y: 0, z: 0}
  clipping plane: {near: 0.1, far: 10}
  field view angle: 0.5
bank:
  name: bank
