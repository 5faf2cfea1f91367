# Written by `python -m modelling`.
namespace: /ambf/env/toss/
bodies: [BODY bin, BODY ball]

BODY bin:
  name: bin
  mass: 0
  location: {position: {x: 2.3, y: 0, z: 0}, orientation: {r: 0, p: 0, y: 0}}
  visual parts:
    - shape: box
      geometry: {x: 0.42, y: 0.32, z: 0.042}
      offset: {position: {x: 0, y: 0, z: -0.019}, orientation: {r: 0, p: 0, y: 0}}
      color rgba: {r: 0.16, g: 0.42, b: 0.78, a: 1}
    - shape: box
      geometry: {x: 0.02, y: 0.32, z: 0.17}
      offset: {position: {x: -0.21, y: 0, z: 0.085}, orientation: {r: 0, p: 0, y: 0}}
      color rgba: {r: 0.16, g: 0.42, b: 0.78, a: 1}
    - shape: box
      geometry: {x: 0.02, y: 0.32, z: 0.17}
      offset: {position: {x: 0.21, y: 0, z: 0.085}, orientation: {r: 0, p: 0, y: 0}}
      color rgba: {r: 0.16, g: 0.42, b: 0.78, a: 1}
    - shape: box
      geometry: {x: 0.44, y: 0.02, z: 0.17}
      offset: {position: {x: 0, y: -0.16, z: 0.085}, orientation: {r: 0, p: 0, y: 0}}
      color rgba: {r: 0.16, g: 0.42, b: 0.78, a: 1}
    - shape: box
      geometry: {x: 0.44, y: 0.02, z: 0.17}
      offset: {position: {x: 0, y: 0.16, z: 0.085}, orientation: {r: 0, p: 0, y: 0}}
      color rgba: {r: 0.16, g: 0.42, b: 0.78, a: 1}
  compound collision shape:
    - shape: box
      geometry: {x: 0.42, y: 0.32, z: 0.042}
      offset: {position: {x: 0, y: 0, z: -0.019}, orientation: {r: 0, p: 0, y: 0}}
    - shape: box
      geometry: {x: 0.02, y: 0.32, z: 0.17}
      offset: {position: {x: -0.21, y: 0, z: 0.085}, orientation: {r: 0, p: 0, y: 0}}
    - shape: box
      geometry: {x: 0.02, y: 0.32, z: 0.17}
      offset: {position: {x: 0.21, y: 0, z: 0.085}, orientation: {r: 0, p: 0, y: 0}}
    - shape: box
      geometry: {x: 0.44, y: 0.02, z: 0.17}
      offset: {position: {x: 0, y: -0.16, z: 0.085}, orientation: {r: 0, p: 0, y: 0}}
    - shape: box
      geometry: {x: 0.44, y: 0.02, z: 0.17}
      offset: {position: {x: 0, y: 0.16, z: 0.085}, orientation: {r: 0, p: 0, y: 0}}
  collision margin: 0.0001
  friction: {static: 1, rolling: 0}
  restitution: 0

BODY ball:
  name: ball
  mass: 0.01
  location: {position: {x: -1, y: 0, z: 0.04}, orientation: {r: 0, p: 0, y: 0}}
  inertia: {ix: 6.4e-06, iy: 6.4e-06, iz: 6.4e-06}
  inertial offset: {position: {x: 0, y: 0, z: 0}, orientation: {r: 0, p: 0, y: 0}}
  damping: {linear: 0, angular: 0}
  visual parts:
    - shape: sphere
      geometry: {radius: 0.04}
      offset: {position: {x: 0, y: 0, z: 0}, orientation: {r: 0, p: 0, y: 0}}
      color rgba: {r: 0.95, g: 0.5, b: 0.14, a: 1}
  compound collision shape:
    - {shape: sphere, geometry: {radius: 0.04}, offset: {position: {x: 0, y: 0, z: 0}, orientation: {r: 0, p: 0, y: 0}}}
  collision margin: 0.0001
  friction: {static: 1, rolling: 0}
  restitution: 0
