# A square of gauze between four clips.
# Written by `python -m modelling`.
namespace: /ambf/env/cloth/
high resolution path: ../meshes/
low resolution path: ../meshes/
bodies: [BODY frame]
soft bodies: [SOFT gauze]

BODY frame:
  name: frame
  mass: 0
  location: {position: {x: 0, y: 0, z: 0}, orientation: {r: 0, p: 0, y: 0}}
  mesh: cloth_frame.obj
  use material: false
  compound collision shape:
    - shape: box
      geometry: {x: 0.1, y: 0.1, z: 0.004}
      offset: {position: {x: 0, y: 0, z: 0.002}, orientation: {r: 0, p: 0, y: 0}}
  collision margin: 0.0001
  friction: {static: 0.6, rolling: 0}

SOFT gauze:
  name: gauze
  location: {position: {x: 0, y: 0, z: 0.03}, orientation: {r: 0, p: 0, y: 0}}
  shape: box
  geometry: {x: 0.08, y: 0.08, z: 0}
  cloth: {youngs modulus: 15000, thickness: 0.0003, element size: 0.004, drag: 5}
  self contact: false
  anchors:
    - shape: box
      geometry: {x: 0.01, y: 0.01, z: 0.002}
      offset: {position: {x: -0.04, y: -0.04, z: 0}, orientation: {r: 0, p: 0, y: 0}}
    - shape: box
      geometry: {x: 0.01, y: 0.01, z: 0.002}
      offset: {position: {x: -0.04, y: 0.04, z: 0}, orientation: {r: 0, p: 0, y: 0}}
    - shape: box
      geometry: {x: 0.01, y: 0.01, z: 0.002}
      offset: {position: {x: 0.04, y: -0.04, z: 0}, orientation: {r: 0, p: 0, y: 0}}
    - shape: box
      geometry: {x: 0.01, y: 0.01, z: 0.002}
      offset: {position: {x: 0.04, y: 0.04, z: 0}, orientation: {r: 0, p: 0, y: 0}}
  color rgba: {r: 0.93, g: 0.93, b: 0.92, a: 1}
