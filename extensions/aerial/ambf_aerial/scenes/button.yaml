# Written by `python -m modelling`.
namespace: /ambf/env/button/
bodies: [BODY mount, BODY cap]
joints: [JOINT travel]

BODY mount:
  name: mount
  mass: 0
  location: {position: {x: 0, y: 0, z: 0}, orientation: {r: 0, p: 0, y: 0}}
  visual parts:
    - shape: cylinder
      geometry: {radius: 0.09, height: 0.025, axis: z}
      offset: {position: {x: -0.0125, y: 0, z: 0}, orientation: {r: 0, p: 1.570796, y: 0}}
      color rgba: {r: 0.96, g: 0.78, b: 0.2, a: 1}
  compound collision shape:
    - shape: cylinder
      geometry: {radius: 0.09, height: 0.025, axis: z}
      offset: {position: {x: -0.0125, y: 0, z: 0}, orientation: {r: 0, p: 1.570796, y: 0}}
  collision margin: 0.0001
  friction: {static: 1, rolling: 0}
  restitution: 0

BODY cap:
  name: cap
  mass: 0.1
  location: {position: {x: -0.05, y: 0, z: 0}, orientation: {r: 0, p: 0, y: 0}}
  inertia: {ix: 0.00024, iy: 0.00013, iz: 0.00013}
  inertial offset: {position: {x: 0.014, y: 0, z: 0}, orientation: {r: 0, p: 0, y: 0}}
  damping: {linear: 0, angular: 0}
  visual parts:
    - shape: cylinder
      geometry: {radius: 0.06, height: 0.028, axis: z}
      offset: {position: {x: 0.014, y: 0, z: 0}, orientation: {r: 0, p: 1.570796, y: 0}}
      color rgba: {r: 0.86, g: 0.25, b: 0.22, a: 1}
  compound collision shape:
    - shape: cylinder
      geometry: {radius: 0.06, height: 0.028, axis: z}
      offset: {position: {x: 0.014, y: 0, z: 0}, orientation: {r: 0, p: 1.570796, y: 0}}
  collision margin: 0.0001
  friction: {static: 1, rolling: 0}
  restitution: 0

JOINT travel:
  name: travel
  type: linear spring
  parent: BODY mount
  child: BODY cap
  parent pivot: {x: -0.05, y: 0, z: 0}
  parent axis: {x: 1, y: 0, z: 0}
  child pivot: {x: 0, y: 0, z: 0}
  child axis: {x: 1, y: 0, z: 0}
  joint limits: {low: 0, high: 0.01}
  stiffness: 1000
  damping: 80
  equilibrium point: 0
