# A delta robot: three motors and five closed loops.
# Written by `python -m modelling`.
namespace: /ambf/env/delta/
high resolution path: ../meshes/
low resolution path: ../meshes/
bodies:
  [BODY base, BODY platform, BODY arm_1, BODY strut_1a, BODY strut_1b, BODY arm_2, BODY strut_2a, BODY strut_2b,
   BODY arm_3, BODY strut_3a, BODY strut_3b]
joints:
  [JOINT motor_1, JOINT strut_1a_top, JOINT strut_1a_end, JOINT strut_1b_top, JOINT strut_1b_end, JOINT motor_2,
   JOINT strut_2a_top, JOINT strut_2a_end, JOINT strut_2b_top, JOINT strut_2b_end, JOINT motor_3, JOINT strut_3a_top,
   JOINT strut_3a_end, JOINT strut_3b_top, JOINT strut_3b_end]

BODY base:
  name: base
  mass: 0
  location: {position: {x: 0, y: 1.1, z: 0}, orientation: {r: 0, p: 0, y: 0}}
  mesh: delta_base.obj
  use material: false
  compound collision shape:
    - shape: cylinder
      geometry: {radius: 0.17, height: 0.04, axis: z}
      offset: {position: {x: 0, y: 0, z: 0.68}, orientation: {r: 0, p: 0, y: 0}}
  collision margin: 0.0001
  friction: {static: 0.6, rolling: 0}

BODY platform:
  name: platform
  mass: 0.15
  location: {position: {x: 0, y: 1.1, z: 0.313772960044}, orientation: {r: 0, p: 0, y: 0}}
  inertia: {ix: 0.00024, iy: 0.00021, iz: 0.0003}
  inertial offset: {position: {x: -0.00237, y: 0, z: -0.0165}, orientation: {r: 0, p: 0, y: 0}}
  mesh: delta_platform.obj
  use material: false
  compound collision shape:
    - shape: cylinder
      geometry: {radius: 0.016, height: 0.04, axis: z}
      offset: {position: {x: 0, y: 0, z: -0.02}, orientation: {r: 0, p: 0, y: 0}}
  collision margin: 0.0001
  friction: {static: 0.6, rolling: 0}

BODY arm_1:
  name: arm_1
  mass: 0.25
  location: {position: {x: 0.1, y: 1.1, z: 0.62}, orientation: {r: 0, p: 0, y: 0}}
  inertia: {ix: 0.0011, iy: 0.0019, iz: 0.0019}
  inertial offset: {position: {x: 0.073, y: 0, z: 0}, orientation: {r: 0, p: 0, y: 0}}
  mesh: delta_arm_1.obj
  use material: false
  collision mesh: ''

JOINT motor_1:
  name: motor_1
  type: revolute
  parent: BODY base
  child: BODY arm_1
  parent pivot: {x: 0.1, y: 0, z: 0.62}
  parent axis: {x: 0, y: 1, z: 0}
  child pivot: {x: 0, y: 0, z: 0}
  child axis: {x: 0, y: 1, z: 0}
  joint limits: {low: -0.6, high: 1.2}
  controller: {P: 60, I: 0, D: 0}
  controller output type: VELOCITY
  max motor impulse: 0.01
  max velocity: 3
  brake: true

BODY strut_1a:
  name: strut_1a
  mass: 0.04
  location: {position: {x: 0.26, y: 1.072, z: 0.62}, orientation: {r: 0, p: 0, y: 0}}
  inertia: {ix: 0.00035, iy: 0.00054, iz: 0.00019}
  inertial offset: {position: {x: -0.1125, y: 0, z: -0.15311}, orientation: {r: 0, p: 0, y: 0}}
  mesh: delta_strut_1a.obj
  use material: false
  collision mesh: ''
  passive: true

JOINT strut_1a_top:
  name: strut_1a_top
  type: p2p
  parent: BODY arm_1
  child: BODY strut_1a
  parent pivot: {x: 0.16, y: -0.028, z: 0}
  parent axis: {x: 1, y: 0, z: 0}
  child pivot: {x: 0, y: 0, z: 0}
  child axis: {x: 1, y: 0, z: 0}
  passive: true

JOINT strut_1a_end:
  name: strut_1a_end
  type: p2p
  parent: BODY strut_1a
  child: BODY platform
  parent pivot: {x: -0.225, y: 0, z: -0.306227039956}
  parent axis: {x: 1, y: 0, z: 0}
  child pivot: {x: 0.035, y: -0.028, z: 0}
  child axis: {x: 1, y: 0, z: 0}
  passive: true

BODY strut_1b:
  name: strut_1b
  mass: 0.04
  location: {position: {x: 0.26, y: 1.128, z: 0.62}, orientation: {r: 0, p: 0, y: 0}}
  inertia: {ix: 0.00035, iy: 0.00054, iz: 0.00019}
  inertial offset: {position: {x: -0.1125, y: 0, z: -0.15311}, orientation: {r: 0, p: 0, y: 0}}
  mesh: delta_strut_1b.obj
  use material: false
  collision mesh: ''
  passive: true

JOINT strut_1b_top:
  name: strut_1b_top
  type: p2p
  parent: BODY arm_1
  child: BODY strut_1b
  parent pivot: {x: 0.16, y: 0.028, z: 0}
  parent axis: {x: 1, y: 0, z: 0}
  child pivot: {x: 0, y: 0, z: 0}
  child axis: {x: 1, y: 0, z: 0}
  passive: true

JOINT strut_1b_end:
  name: strut_1b_end
  type: p2p
  parent: BODY strut_1b
  child: BODY platform
  parent pivot: {x: -0.225, y: 0, z: -0.306227039956}
  parent axis: {x: 1, y: 0, z: 0}
  child pivot: {x: 0.035, y: 0.028, z: 0}
  child axis: {x: 1, y: 0, z: 0}
  passive: true

BODY arm_2:
  name: arm_2
  mass: 0.25
  location: {position: {x: -0.05, y: 1.18660254038, z: 0.62}, orientation: {r: 0, p: 0, y: 0}}
  inertia: {ix: 0.0018, iy: 0.0014, iz: 0.002}
  inertial offset: {position: {x: -0.04218, y: 0.06451, z: 0}, orientation: {r: 0, p: 0, y: 0}}
  mesh: delta_arm_2.obj
  use material: false
  collision mesh: ''

JOINT motor_2:
  name: motor_2
  type: revolute
  parent: BODY base
  child: BODY arm_2
  parent pivot: {x: -0.05, y: 0.086602540378, z: 0.62}
  parent axis: {x: -0.866025403784, y: -0.5, z: 0}
  child pivot: {x: 0, y: 0, z: 0}
  child axis: {x: -0.866025403784, y: -0.5, z: 0}
  joint limits: {low: -0.6, high: 1.2}
  controller: {P: 60, I: 0, D: 0}
  controller output type: VELOCITY
  max motor impulse: 0.01
  max velocity: 3
  brake: true

BODY strut_2a:
  name: strut_2a
  mass: 0.04
  location: {position: {x: -0.105751288694, y: 1.33916660498, z: 0.62}, orientation: {r: 0, p: 0, y: 0}}
  inertia: {ix: 0.00049, iy: 0.0004, iz: 0.0002}
  inertial offset: {position: {x: 0.05625, y: -0.09743, z: -0.15311}, orientation: {r: 0, p: 0, y: 0}}
  mesh: delta_strut_2a.obj
  use material: false
  collision mesh: ''
  passive: true

JOINT strut_2a_top:
  name: strut_2a_top
  type: p2p
  parent: BODY arm_2
  child: BODY strut_2a
  parent pivot: {x: -0.055751288694, y: 0.152564064606, z: 0}
  parent axis: {x: 1, y: 0, z: 0}
  child pivot: {x: 0, y: 0, z: 0}
  child axis: {x: 1, y: 0, z: 0}
  passive: true

JOINT strut_2a_end:
  name: strut_2a_end
  type: p2p
  parent: BODY strut_2a
  child: BODY platform
  parent pivot: {x: 0.1125, y: -0.194855715851, z: -0.306227039956}
  parent axis: {x: 1, y: 0, z: 0}
  child pivot: {x: 0.006748711306, y: 0.044310889132, z: 0}
  child axis: {x: 1, y: 0, z: 0}
  passive: true

BODY strut_2b:
  name: strut_2b
  mass: 0.04
  location: {position: {x: -0.154248711306, y: 1.31116660498, z: 0.62}, orientation: {r: 0, p: 0, y: 0}}
  inertia: {ix: 0.00049, iy: 0.0004, iz: 0.0002}
  inertial offset: {position: {x: 0.05625, y: -0.09743, z: -0.15311}, orientation: {r: 0, p: 0, y: 0}}
  mesh: delta_strut_2b.obj
  use material: false
  collision mesh: ''
  passive: true

JOINT strut_2b_top:
  name: strut_2b_top
  type: p2p
  parent: BODY arm_2
  child: BODY strut_2b
  parent pivot: {x: -0.104248711306, y: 0.124564064606, z: 0}
  parent axis: {x: 1, y: 0, z: 0}
  child pivot: {x: 0, y: 0, z: 0}
  child axis: {x: 1, y: 0, z: 0}
  passive: true

JOINT strut_2b_end:
  name: strut_2b_end
  type: p2p
  parent: BODY strut_2b
  child: BODY platform
  parent pivot: {x: 0.1125, y: -0.194855715851, z: -0.306227039956}
  parent axis: {x: 1, y: 0, z: 0}
  child pivot: {x: -0.041748711306, y: 0.016310889132, z: 0}
  child axis: {x: 1, y: 0, z: 0}
  passive: true

BODY arm_3:
  name: arm_3
  mass: 0.25
  location: {position: {x: -0.05, y: 1.01339745962, z: 0.62}, orientation: {r: 0, p: 0, y: 0}}
  inertia: {ix: 0.0018, iy: 0.0014, iz: 0.002}
  inertial offset: {position: {x: -0.04218, y: -0.06451, z: 0}, orientation: {r: 0, p: 0, y: 0}}
  mesh: delta_arm_3.obj
  use material: false
  collision mesh: ''

JOINT motor_3:
  name: motor_3
  type: revolute
  parent: BODY base
  child: BODY arm_3
  parent pivot: {x: -0.05, y: -0.086602540378, z: 0.62}
  parent axis: {x: 0.866025403784, y: -0.5, z: 0}
  child pivot: {x: 0, y: 0, z: 0}
  child axis: {x: 0.866025403784, y: -0.5, z: 0}
  joint limits: {low: -0.6, high: 1.2}
  controller: {P: 60, I: 0, D: 0}
  controller output type: VELOCITY
  max motor impulse: 0.01
  max velocity: 3
  brake: true

BODY strut_3a:
  name: strut_3a
  mass: 0.04
  location: {position: {x: -0.154248711306, y: 0.888833395016, z: 0.62}, orientation: {r: 0, p: 0, y: 0}}
  inertia: {ix: 0.00049, iy: 0.0004, iz: 0.0002}
  inertial offset: {position: {x: 0.05625, y: 0.09743, z: -0.15311}, orientation: {r: 0, p: 0, y: 0}}
  mesh: delta_strut_3a.obj
  use material: false
  collision mesh: ''
  passive: true

JOINT strut_3a_top:
  name: strut_3a_top
  type: p2p
  parent: BODY arm_3
  child: BODY strut_3a
  parent pivot: {x: -0.104248711306, y: -0.124564064606, z: 0}
  parent axis: {x: 1, y: 0, z: 0}
  child pivot: {x: 0, y: 0, z: 0}
  child axis: {x: 1, y: 0, z: 0}
  passive: true

JOINT strut_3a_end:
  name: strut_3a_end
  type: p2p
  parent: BODY strut_3a
  child: BODY platform
  parent pivot: {x: 0.1125, y: 0.194855715851, z: -0.306227039956}
  parent axis: {x: 1, y: 0, z: 0}
  child pivot: {x: -0.041748711306, y: -0.016310889132, z: 0}
  child axis: {x: 1, y: 0, z: 0}
  passive: true

BODY strut_3b:
  name: strut_3b
  mass: 0.04
  location: {position: {x: -0.105751288694, y: 0.860833395016, z: 0.62}, orientation: {r: 0, p: 0, y: 0}}
  inertia: {ix: 0.00049, iy: 0.0004, iz: 0.0002}
  inertial offset: {position: {x: 0.05625, y: 0.09743, z: -0.15311}, orientation: {r: 0, p: 0, y: 0}}
  mesh: delta_strut_3b.obj
  use material: false
  collision mesh: ''
  passive: true

JOINT strut_3b_top:
  name: strut_3b_top
  type: p2p
  parent: BODY arm_3
  child: BODY strut_3b
  parent pivot: {x: -0.055751288694, y: -0.152564064606, z: 0}
  parent axis: {x: 1, y: 0, z: 0}
  child pivot: {x: 0, y: 0, z: 0}
  child axis: {x: 1, y: 0, z: 0}
  passive: true

JOINT strut_3b_end:
  name: strut_3b_end
  type: p2p
  parent: BODY strut_3b
  child: BODY platform
  parent pivot: {x: 0.1125, y: 0.194855715851, z: -0.306227039956}
  parent axis: {x: 1, y: 0, z: 0}
  child pivot: {x: 0.006748711306, y: -0.044310889132, z: 0}
  child axis: {x: 1, y: 0, z: 0}
  passive: true
