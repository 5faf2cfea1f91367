namespace: /ambf/env/
gravity: {x: 0, y: 0, z: 0}
bodies:
- knife
joints: []
soft bodies:
- slab
actuators:
- edge
knife:
  name: knife
  mass: 0
  location:
    position:
      x: 0.004
      y: 0.0
      z: 0.02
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
slab:
  name: slab
  shape: box
  geometry:
    x: 0.04
    y: 0.03
    z: 0.008
  tissue:
    youngs modulus: 5000.0
    element size: 0.004
  location:
    position:
      x: 0.0
      y: 0.0
      z: 0.0
    orientation:
      r: 0.0
      p: 0.0
      y: 0.0
  anchors:
  - shape: box
    geometry:
      x: 1.0e-05
      y: 10.0
      z: 10.0
    offset:
      position:
        x: -0.02
        y: 0.0
        z: 0.0
      orientation:
        r: 0.0
        p: 0.0
        y: 0.0
edge:
  name: edge
  type: Blade
  parent: knife
  location:
    position:
      x: 0.0
      y: 0.0
      z: 0.0
    orientation:
      r: 0.0
      p: 0.0
      y: 1.5707963
  length: 0.05
  width: 0.01
