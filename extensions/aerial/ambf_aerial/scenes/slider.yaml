# Written by `python -m modelling`.
namespace: /ambf/env/slider/
bodies: [BODY rail, BODY knob]
joints: [JOINT travel]

BODY rail:
  name: rail
  mass: 0
  location: {position: {x: 1.95, y: 0, z: 1}, orientation: {r: 0, p: 0, y: 0}}
  visual parts:
    - shape: box
      geometry: {x: 0.02, y: 1.12, z: 0.04}
      offset: {position: {x: -0.01, y: 0, z: 0}, orientation: {r: 0, p: 0, y: 0}}
      color rgba: {r: 0.24, g: 0.27, b: 0.32, a: 1}
  compound collision shape:
    - shape: box
      geometry: {x: 0.02, y: 1.12, z: 0.04}
      offset: {position: {x: -0.01, y: 0, z: 0}, orientation: {r: 0, p: 0, y: 0}}
  collision margin: 0.0001
  friction: {static: 1, rolling: 0}
  restitution: 0

BODY knob:
  name: knob
  mass: 0.2
  location: {position: {x: 1.87, y: -0.5, z: 1}, orientation: {r: 0, p: 0, y: 0}}
  inertia: {ix: 0.0003, iy: 0.00044, iz: 0.00026}
  inertial offset: {position: {x: 0.005, y: 0, z: 0}, orientation: {r: 0, p: 0, y: 0}}
  damping: {linear: 0, angular: 0}
  visual parts:
    - shape: box
      geometry: {x: 0.11, y: 0.06, z: 0.12}
      offset: {position: {x: 0.005, y: 0, z: 0}, orientation: {r: 0, p: 0, y: 0}}
      color rgba: {r: 0.95, g: 0.5, b: 0.14, a: 1}
  compound collision shape:
    - shape: box
      geometry: {x: 0.11, y: 0.06, z: 0.12}
      offset: {position: {x: 0.005, y: 0, z: 0}, orientation: {r: 0, p: 0, y: 0}}
  collision margin: 0.0001
  friction: {static: 1, rolling: 0}
  restitution: 0

JOINT travel:
  name: travel
  type: prismatic
  parent: BODY rail
  child: BODY knob
  parent pivot: {x: -0.08, y: 0, z: 0}
  parent axis: {x: 0, y: 1, z: 0}
  child pivot: {x: 0, y: 0, z: 0}
  child axis: {x: 0, y: 1, z: 0}
  joint limits: {low: -0.5, high: 0.5}
  joint friction: {viscous: 5, dry: 4}
  enable motor: false
