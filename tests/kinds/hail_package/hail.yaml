# A raft of 2 kg that floats without gravity, a camera that looks at the place above it, and hail.
namespace: /ambf/env/
gravity: {x: 0, y: 0, z: 0}
bodies: [raft]
cameras: [eye]
hailstorms: [storm]
raft:
  mass: 2
  shape: box
  geometry: {x: 1, y: 1, z: 0.1}
  collision shape: box
  collision geometry: {x: 1, y: 1, z: 0.1}
  location: {position: {x: 0, y: 0, z: 1}}
  damping: {linear: 0, angular: 0}
eye:
  location: {x: 2, y: 0, z: 1.6}
  look at: {x: 0, y: 0, z: 1.6}
  up: {x: 0, y: 0, z: 1}
  clipping plane: {near: 0.1, far: 10}
  field view angle: 0.8
storm:
  stone mass: 0.05
  cloud: {x: 0, y: 0, z: 1.5}
