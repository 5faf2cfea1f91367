namespace: /ambf/env/
bodies:
- tank
joints: []
fluids:
- blood
- saline
actuators:
- sucker
- tap
tank:
  name: tank
  mass: 0
  location:
    position:
      x: 0.0
      y: 0.0
      z: 0.0
    orientation:
      r: 0.0
      p: 0.0
      y: 0.0
  damping:
    linear: 0.0
    angular: 0.0
  restitution: 0
  inertia:
    ix: 0.01
    iy: 0.01
    iz: 0.01
  friction:
    static: 0.5
    rolling: 0
  compound collision shape:
  - shape: box
    geometry:
      x: 0.060000000000000005
      y: 0.04
      z: 0.01
    offset:
      position:
        x: 0.02
        y: 0.009999999999999998
        z: -0.005
      orientation:
        r: 0.0
        p: 0.0
        y: 0.0
  - shape: box
    geometry:
      x: 0.01
      y: 0.04
      z: 0.05
    offset:
      position:
        x: -0.005
        y: 0.009999999999999998
        z: 0.015
      orientation:
        r: 0.0
        p: 0.0
        y: 0.0
  - shape: box
    geometry:
      x: 0.010000000000000002
      y: 0.04
      z: 0.05
    offset:
      position:
        x: 0.045
        y: 0.009999999999999998
        z: 0.015
      orientation:
        r: 0.0
        p: 0.0
        y: 0.0
  - shape: box
    geometry:
      x: 0.060000000000000005
      y: 0.01
      z: 0.05
    offset:
      position:
        x: 0.02
        y: -0.005
        z: 0.015
      orientation:
        r: 0.0
        p: 0.0
        y: 0.0
  - shape: box
    geometry:
      x: 0.060000000000000005
      y: 0.009999999999999998
      z: 0.05
    offset:
      position:
        x: 0.02
        y: 0.025
        z: 0.015
      orientation:
        r: 0.0
        p: 0.0
        y: 0.0
blood:
  name: blood
  shape: box
  geometry:
    x: 0.04
    y: 0.02
    z: 0.006
  location:
    position:
      x: 0.02
      y: 0.01
      z: 0.003
    orientation:
      r: 0.0
      p: 0.0
      y: 0.0
  particle size: 0.002
  color rgba:
    r: 0.6
    g: 0
    b: 0
    a: 0.9
saline:
  name: saline
  particle size: 0.002
sucker:
  name: sucker
  type: Suction
  parent: tank
  location:
    position:
      x: 0.01
      y: 0.01
      z: 0.003
    orientation:
      r: 3.141592653589793
      p: 0.0
      y: 0.0
tap:
  name: tap
  type: Emitter
  parent: tank
  location:
    position:
      x: 0.03
      y: 0.01
      z: 0.02
    orientation:
      r: 3.141592653589793
      p: 0.0
      y: 0.0
  fluid: saline
  volume: 2.0e-06
  rate: 4.0e-06
