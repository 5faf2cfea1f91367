# The dVRK's right MTM.
# Written by `python -m modelling`.
namespace: /ambf/env/mtmr/
high resolution path: ../meshes/
low resolution path: ../meshes/
bodies:
  [BODY base, BODY turret, BODY upper_arm, BODY forearm, BODY lever, BODY rod, BODY platform, BODY outer_gimbal,
   BODY inner_gimbal, BODY handle, BODY finger_1, BODY finger_2]
joints:
  [JOINT outer_yaw, JOINT shoulder_pitch, JOINT elbow_pitch, JOINT lever, JOINT rod_top, JOINT rod_end,
   JOINT wrist_platform, JOINT wrist_pitch, JOINT wrist_yaw, JOINT wrist_roll, JOINT finger_1, JOINT finger_2]
arms: [ARM MTMR]

BODY base:
  name: base
  mass: 0
  location: {position: {x: 0.6, y: -0.7, z: 0.55}, orientation: {r: 0, p: 0, y: 1.5707963268}}
  mesh: mtm_base.obj
  use material: false
  compound collision shape:
    - shape: box
      geometry: {x: 0.08, y: 0.075, z: 0.73}
      offset: {position: {x: 0, y: 0.2975, z: -0.185}, orientation: {r: 0, p: 0, y: 0}}
  collision margin: 0.0001
  friction: {static: 0.6, rolling: 0}

BODY turret:
  name: turret
  mass: 0.8
  location: {position: {x: 0.6, y: -0.7, z: 0.55}, orientation: {r: 0, p: 0, y: 1.5707963268}}
  inertia: {ix: 0.0018, iy: 0.0018, iz: 0.0016}
  inertial offset: {position: {x: 0, y: 0, z: 0.0225}, orientation: {r: 0, p: 0, y: 0}}
  mesh: mtm_turret.obj
  use material: false
  collision mesh: ''

BODY upper_arm:
  name: upper_arm
  mass: 0.3
  location: {position: {x: 0.6, y: -0.7, z: 0.55}, orientation: {r: 0, p: 0, y: 1.5707963268}}
  inertia: {ix: 0.0029, iy: 0.003, iz: 0.00033}
  inertial offset: {position: {x: 0, y: 0, z: -0.1347}, orientation: {r: 0, p: 0, y: 0}}
  mesh: mtm_upper_arm.obj
  use material: false
  compound collision shape:
    - shape: capsule
      geometry: {radius: 0.02, height: 0.1994, axis: z}
      offset: {position: {x: 0, y: 0, z: -0.1497}, orientation: {r: 3.141593, p: 0, y: 3.141593}}
  collision margin: 0.0001
  friction: {static: 0.6, rolling: 0}

BODY forearm:
  name: forearm
  mass: 0.4
  location: {position: {x: 0.6, y: -0.7, z: 0.2706}, orientation: {r: 0, p: 0, y: 1.5707963268}}
  inertia: {ix: 0.0082, iy: 0.00017, iz: 0.0082}
  inertial offset: {position: {x: 0, y: -0.02, z: 0}, orientation: {r: 0, p: 0, y: 0}}
  mesh: mtm_forearm.obj
  use material: false
  compound collision shape:
    - shape: capsule
      geometry: {radius: 0.018, height: 0.4005, axis: z}
      offset: {position: {x: 0, y: -0.18225, z: 0}, orientation: {r: 1.570796, p: 0, y: 0}}
  collision margin: 0.0001
  friction: {static: 0.6, rolling: 0}

BODY lever:
  name: lever
  mass: 0.1
  location: {position: {x: 0.6, y: -0.7, z: 0.55}, orientation: {r: 0, p: 0, y: 1.5707963268}}
  inertia: {ix: 0.00012, iy: 1.4e-05, iz: 0.00011}
  inertial offset: {position: {x: 0.021, y: 0.036, z: 0}, orientation: {r: 0, p: 0, y: 0}}
  mesh: mtm_lever.obj
  use material: false
  collision mesh: ''
  passive: true

BODY rod:
  name: rod
  mass: 0.1
  location: {position: {x: 0.52, y: -0.7, z: 0.55}, orientation: {r: 0, p: 0, y: 1.5707963268}}
  inertia: {ix: 0.00072, iy: 0.00072, iz: 3.2e-06}
  inertial offset: {position: {x: 0.02425, y: 0, z: -0.1397}, orientation: {r: 0, p: 0, y: 0}}
  mesh: mtm_rod.obj
  use material: false
  collision mesh: ''
  passive: true

JOINT outer_yaw:
  name: outer_yaw
  type: revolute
  parent: BODY base
  child: BODY turret
  parent pivot: {x: 0, y: 0, z: 0}
  parent axis: {x: 0, y: 0, z: 1}
  child pivot: {x: 0, y: 0, z: 0}
  child axis: {x: 0, y: 0, z: 1}
  joint limits: {low: -1.13446, high: 0.698132}
  controller: {P: 60, I: 0, D: 0}
  controller output type: VELOCITY
  max motor impulse: 0.001861
  max velocity: 1
  brake: true

JOINT shoulder_pitch:
  name: shoulder_pitch
  type: revolute
  parent: BODY turret
  child: BODY upper_arm
  parent pivot: {x: 0, y: 0, z: 0}
  parent axis: {x: -1, y: 0, z: 0}
  child pivot: {x: 0, y: 0, z: 0}
  child axis: {x: -1, y: 0, z: 0}
  joint limits: {low: -0.31416, high: 1.13446}
  controller: {P: 60, I: 0, D: 0}
  controller output type: VELOCITY
  max motor impulse: 0.003217
  max velocity: 0.8
  brake: true

JOINT elbow_pitch:
  name: elbow_pitch
  type: revolute
  parent: BODY upper_arm
  child: BODY forearm
  parent pivot: {x: 0, y: 0, z: -0.2794}
  parent axis: {x: -1, y: 0, z: 0}
  child pivot: {x: 0, y: 0, z: 0}
  child axis: {x: -1, y: 0, z: 0}
  joint limits: {low: -0.872665, high: 0.610865}
  controller: {P: 60, I: 0, D: 0}
  controller output type: VELOCITY
  max motor impulse: 0.00196
  max velocity: 0.8
  brake: true

JOINT lever:
  name: lever
  type: revolute
  parent: BODY upper_arm
  child: BODY lever
  parent pivot: {x: 0, y: 0, z: 0}
  parent axis: {x: -1, y: 0, z: 0}
  child pivot: {x: 0, y: 0, z: 0}
  child axis: {x: -1, y: 0, z: 0}
  passive: true

JOINT rod_top:
  name: rod_top
  type: revolute
  parent: BODY lever
  child: BODY rod
  parent pivot: {x: 0, y: 0.08, z: 0}
  parent axis: {x: -1, y: 0, z: 0}
  child pivot: {x: 0, y: 0, z: 0}
  child axis: {x: -1, y: 0, z: 0}
  passive: true

JOINT rod_end:
  name: rod_end
  type: revolute
  parent: BODY forearm
  child: BODY rod
  parent pivot: {x: 0, y: 0.08, z: 0}
  parent axis: {x: -1, y: 0, z: 0}
  child pivot: {x: 0, y: 0, z: -0.2794}
  child axis: {x: -1, y: 0, z: 0}
  passive: true

BODY platform:
  name: platform
  mass: 0.1
  location: {position: {x: 0.9645, y: -0.7, z: 0.4212}, orientation: {r: 0, p: 0, y: 1.5707963268}}
  inertia: {ix: 0.00029, iy: 0.00042, iz: 0.00025}
  inertial offset: {position: {x: 0, y: 0, z: -0.08}, orientation: {r: 0, p: 0, y: 0}}
  mesh: mtm_platform.obj
  use material: false
  collision mesh: ''

BODY outer_gimbal:
  name: outer_gimbal
  mass: 0.05
  location: {position: {x: 0.9645, y: -0.7, z: 0.4212}, orientation: {r: 0, p: 0, y: 1.5707963268}}
  inertia: {ix: 0.00015, iy: 0.0002, iz: 0.00015}
  inertial offset: {position: {x: 0.03, y: 0, z: 0}, orientation: {r: 0, p: 0, y: 0}}
  mesh: mtm_outer_gimbal.obj
  use material: false
  collision mesh: ''

BODY inner_gimbal:
  name: inner_gimbal
  mass: 0.03
  location: {position: {x: 0.9645, y: -0.7, z: 0.4212}, orientation: {r: 0, p: 0, y: 1.5707963268}}
  inertia: {ix: 0.00014, iy: 0.00012, iz: 0.00012}
  inertial offset: {position: {x: 0, y: 0, z: -0.02}, orientation: {r: 0, p: 0, y: 0}}
  mesh: mtm_inner_gimbal.obj
  use material: false
  collision mesh: ''

BODY handle:
  name: handle
  mass: 0.02
  location: {position: {x: 0.9645, y: -0.7, z: 0.4212}, orientation: {r: 0, p: 0, y: 1.5707963268}}
  inertia: {ix: 0.00011, iy: 0.0001, iz: 0.00011}
  inertial offset: {position: {x: 0, y: 0.015, z: 0}, orientation: {r: 0, p: 0, y: 0}}
  mesh: mtm_handle.obj
  use material: false
  compound collision shape:
    - shape: capsule
      geometry: {radius: 0.005, height: 0.06, axis: z}
      offset: {position: {x: 0, y: 0.005, z: 0}, orientation: {r: -1.570796, p: 0, y: 0}}
  collision margin: 0.0001
  friction: {static: 0.6, rolling: 0}

JOINT wrist_platform:
  name: wrist_platform
  type: revolute
  parent: BODY forearm
  child: BODY platform
  parent pivot: {x: 0, y: -0.3645, z: 0.1506}
  parent axis: {x: 0, y: 0, z: 1}
  child pivot: {x: 0, y: 0, z: 0}
  child axis: {x: 0, y: 0, z: 1}
  joint limits: {low: -1.658, high: 3.5779}
  controller: {P: 60, I: 0, D: 0}
  controller output type: VELOCITY
  max motor impulse: 0.000309
  max velocity: 3
  brake: true

JOINT wrist_pitch:
  name: wrist_pitch
  type: revolute
  parent: BODY platform
  child: BODY outer_gimbal
  parent pivot: {x: 0, y: 0, z: 0}
  parent axis: {x: -1, y: 0, z: 0}
  child pivot: {x: 0, y: 0, z: 0}
  child axis: {x: -1, y: 0, z: 0}
  joint limits: {low: -1.658, high: 3.2288}
  controller: {P: 60, I: 0, D: 0}
  controller output type: VELOCITY
  max motor impulse: 9.68e-05
  max velocity: 3
  brake: true

JOINT wrist_yaw:
  name: wrist_yaw
  type: revolute
  parent: BODY outer_gimbal
  child: BODY inner_gimbal
  parent pivot: {x: 0, y: 0, z: 0}
  parent axis: {x: 0, y: 0, z: 1}
  child pivot: {x: 0, y: 0, z: 0}
  child axis: {x: 0, y: 0, z: 1}
  joint limits: {low: -0.785398, high: 0.785398}
  controller: {P: 60, I: 0, D: 0}
  controller output type: VELOCITY
  max motor impulse: 9.68e-05
  max velocity: 3
  brake: true

JOINT wrist_roll:
  name: wrist_roll
  type: revolute
  parent: BODY inner_gimbal
  child: BODY handle
  parent pivot: {x: 0, y: 0, z: 0}
  parent axis: {x: 0, y: 1, z: 0}
  child pivot: {x: 0, y: 0, z: 0}
  child axis: {x: 0, y: 1, z: 0}
  joint limits: {low: -8.37758, high: 7.85398}
  controller: {P: 60, I: 0, D: 0}
  controller output type: VELOCITY
  max motor impulse: 2.29e-05
  max velocity: 3
  brake: true

BODY finger_1:
  name: finger_1
  mass: 0.003
  location: {position: {x: 0.9365, y: -0.693, z: 0.4212}, orientation: {r: 0, p: 0, y: 1.8707963268}}
  inertia: {ix: 1.1e-05, iy: 1.0e-05, iz: 1.1e-05}
  inertial offset: {position: {x: 0.0099, y: -0.024, z: 0}, orientation: {r: 0, p: 0, y: 0}}
  mesh: mtm_finger_1.obj
  use material: false
  collision mesh: ''

JOINT finger_1:
  name: finger_1
  type: revolute
  parent: BODY handle
  child: BODY finger_1
  parent pivot: {x: 0.007, y: 0.028, z: 0}
  parent axis: {x: 0, y: 0, z: 1}
  child pivot: {x: 0, y: 0, z: 0}
  child axis: {x: 0, y: 0, z: 1}
  joint limits: {low: 0, high: 0.523599}
  controller: {P: 60, I: 0, D: 0}
  controller output type: VELOCITY
  max motor impulse: 2.0e-05
  max velocity: 3
  brake: true

BODY finger_2:
  name: finger_2
  mass: 0.003
  location: {position: {x: 0.9365, y: -0.707, z: 0.4212}, orientation: {r: 0, p: 0, y: 1.27079632679}}
  inertia: {ix: 1.1e-05, iy: 1.0e-05, iz: 1.1e-05}
  inertial offset: {position: {x: -0.0099, y: -0.024, z: 0}, orientation: {r: 0, p: 0, y: 0}}
  mesh: mtm_finger_2.obj
  use material: false
  collision mesh: ''

JOINT finger_2:
  name: finger_2
  type: revolute
  parent: BODY handle
  child: BODY finger_2
  parent pivot: {x: -0.007, y: 0.028, z: 0}
  parent axis: {x: 0, y: 0, z: -1}
  child pivot: {x: 0, y: 0, z: 0}
  child axis: {x: 0, y: 0, z: -1}
  joint limits: {low: 0, high: 0.523599}
  controller: {P: 60, I: 0, D: 0}
  controller output type: VELOCITY
  max motor impulse: 2.0e-05
  max velocity: 3
  brake: true

ARM MTMR:
  name: MTMR
  base: BODY base
  tip: BODY handle
  tip location: {position: {x: 0, y: 0, z: 0}, orientation: {r: 0, p: -1.5707963268, y: -1.5707963268}}
  joints:
    [JOINT outer_yaw, JOINT shoulder_pitch, JOINT elbow_pitch, JOINT wrist_platform, JOINT wrist_pitch, JOINT wrist_yaw,
     JOINT wrist_roll]
  jaw: [JOINT finger_1, JOINT finger_2]
