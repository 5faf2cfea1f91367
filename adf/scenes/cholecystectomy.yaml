# Two PSMs and an ECM over a liver and its gallbladder, with the cystic duct and artery.
# Written by `python -m modelling`.
namespace: /ambf/env/
high resolution path: ../meshes/
low resolution path: ../meshes/
bodies:
  [BODY psm1 stand, BODY psm1 base, BODY psm1 yaw_link, BODY psm1 rear_link, BODY psm1 front_link, BODY psm1 lower_beam,
   BODY psm1 upper_beam, BODY psm1 mast, BODY psm1 carriage, BODY psm1 housing, BODY psm1 shaft, BODY psm1 wrist,
   BODY psm1 tip, BODY psm1 jaw_1, BODY psm1 jaw_2, BODY psm1 clip_1, BODY psm1 clip_2, BODY psm1 clip_3,
   BODY psm1 clip_4, BODY psm1 clip_5, BODY psm1 clip_6, BODY psm1 clip_7, BODY psm1 clip_8, BODY psm1 scissors_left,
   BODY psm1 scissors_right, BODY psm1 hook_end, BODY psm1 nothing, BODY psm1 suction_end, BODY psm2 stand,
   BODY psm2 base, BODY psm2 yaw_link, BODY psm2 rear_link, BODY psm2 front_link, BODY psm2 lower_beam,
   BODY psm2 upper_beam, BODY psm2 mast, BODY psm2 carriage, BODY psm2 housing, BODY psm2 shaft, BODY psm2 wrist,
   BODY psm2 tip, BODY psm2 jaw_1, BODY psm2 jaw_2, BODY ecm stand, BODY ecm base, BODY ecm yaw_link,
   BODY ecm rear_link, BODY ecm front_link, BODY ecm lower_beam, BODY ecm upper_beam, BODY ecm mast, BODY ecm carriage,
   BODY ecm endoscope, BODY patient abdomen, BODY patient omentum, BODY patient hilum]
soft bodies: [SOFT patient liver, SOFT patient gallbladder, SOFT patient duct, SOFT patient artery]
fluids: [FLUID patient blood, FLUID patient bile]
joints:
  [JOINT psm1 yaw, JOINT psm1 pitch, JOINT psm1 front_foot, JOINT psm1 lower_rear, JOINT psm1 upper_rear,
   JOINT psm1 lower_mast, JOINT psm1 lower_front, JOINT psm1 upper_mast, JOINT psm1 insertion, JOINT psm1 mount,
   JOINT psm1 roll, JOINT psm1 wrist_pitch, JOINT psm1 wrist_yaw, JOINT psm1 jaw_1, JOINT psm1 jaw_2, JOINT psm2 yaw,
   JOINT psm2 pitch, JOINT psm2 front_foot, JOINT psm2 lower_rear, JOINT psm2 upper_rear, JOINT psm2 lower_mast,
   JOINT psm2 lower_front, JOINT psm2 upper_mast, JOINT psm2 insertion, JOINT psm2 mount, JOINT psm2 roll,
   JOINT psm2 wrist_pitch, JOINT psm2 wrist_yaw, JOINT psm2 jaw_1, JOINT psm2 jaw_2, JOINT ecm yaw, JOINT ecm pitch,
   JOINT ecm front_foot, JOINT ecm lower_rear, JOINT ecm upper_rear, JOINT ecm lower_mast, JOINT ecm lower_front,
   JOINT ecm upper_mast, JOINT ecm insertion, JOINT ecm roll]
ghost objects: [GHOST patient hepatic_artery, GHOST patient ligament]
actuators:
  [ACTUATOR psm1 applier, ACTUATOR psm1 blade, ACTUATOR psm1 cautery, ACTUATOR psm1 suction, ACTUATOR psm1 tools,
   ACTUATOR patient liver_blood, ACTUATOR patient gallbladder_bile, ACTUATOR patient duct_bile,
   ACTUATOR patient artery_blood, ACTUATOR patient breathing]
arms: [ARM psm1 PSM1, ARM psm2 PSM2, ARM ecm ECM]
cameras: [CAMERA default_camera, CAMERA ecm stereo]
lights: [LIGHT lamp]

CAMERA default_camera:
  name: default_camera
  namespace: /ambf/env/
  location: {x: 0.099, y: 0.0002, z: 0.0916}
  look at: {x: 0, y: 0.002, z: 0.034}
  up: {x: 0, y: 0, z: 1}
  clipping plane: {near: 0.005, far: 20}
  field view angle: 0.88
  headlight: {distance: 0.12}
  lens: {vignetting: 0.5, smoke: 1}
  mouse control multipliers: {pan: 0.02, arcball: 0.02, scroll: 0.08}

LIGHT lamp:
  name: lamp
  namespace: /ambf/env/
  location: {x: 0.1, y: 0.008, z: 0.095}
  direction: {x: -0.115, y: -0.008, z: -0.07}
  cutoff angle: 1.1
  shadow quality: 3

BODY psm1 stand:
  name: stand
  namespace: /ambf/env/psm1/
  mass: 0
  location: {position: {x: 0.075, y: 0.085, z: 0.125}, orientation: {r: 0, p: 0, y: -2.53072741539}}
  compound shape:
    - shape: cylinder
      geometry: {radius: 0.036, height: 0.125, axis: z}
      offset: {position: {x: 0, y: -0.666, z: -0.0625}, orientation: {r: 0, p: 0, y: 0}}
    - shape: cylinder
      geometry: {radius: 0.1, height: 0.016, axis: z}
      offset: {position: {x: 0, y: -0.666, z: -0.117}, orientation: {r: 0, p: 0, y: 0}}
  compound collision shape:
    - shape: cylinder
      geometry: {radius: 0.036, height: 0.125, axis: z}
      offset: {position: {x: 0, y: -0.666, z: -0.0625}, orientation: {r: 0, p: 0, y: 0}}
    - shape: cylinder
      geometry: {radius: 0.1, height: 0.016, axis: z}
      offset: {position: {x: 0, y: -0.666, z: -0.117}, orientation: {r: 0, p: 0, y: 0}}
  passive: true
  color rgba: {r: 0.24, g: 0.27, b: 0.32, a: 1}
  collision groups: [1, 2, 3, 4]

BODY psm1 base:
  name: base
  namespace: /ambf/env/psm1/
  mass: 0
  location: {position: {x: 0.075, y: 0.085, z: 0.125}, orientation: {r: 0, p: 0, y: -2.53072741539}}
  mesh: psm_base.obj
  use material: false
  compound collision shape:
    - shape: cylinder
      geometry: {radius: 0.056, height: 0.15, axis: z}
      offset: {position: {x: 0, y: -0.661, z: 0}, orientation: {r: -1.570796, p: 0, y: 0}}
  collision margin: 0.0001
  friction: {static: 0.6, rolling: 0}
  collision groups: [1, 2, 3, 4]

BODY psm1 yaw_link:
  name: yaw_link
  namespace: /ambf/env/psm1/
  mass: 1
  location:
    position: {x: -0.220965441157, y: 0.507682454853, z: 0.125}
    orientation: {r: 0, p: -0.88, y: -2.53072741539}
  inertia: {ix: 0.0035, iy: 0.0013, iz: 0.0035}
  inertial offset: {position: {x: 0, y: 0.0225, z: 0}, orientation: {r: 0, p: 0, y: 0}}
  mesh: psm_yaw_link.obj
  use material: false
  collision mesh: ''
  collision groups: [1, 2, 3, 4]

BODY psm1 rear_link:
  name: rear_link
  namespace: /ambf/env/psm1/
  mass: 3
  location:
    position: {x: -0.220965441157, y: 0.507682454853, z: 0.125}
    orientation: {r: 0.14, p: -0.88, y: -2.53072741539}
  inertia: {ix: 0.029, iy: 0.027, iz: 0.0066}
  inertial offset: {position: {x: 0, y: 0.0265, z: -0.07494}, orientation: {r: 0, p: 0, y: 0}}
  mesh: psm_rear_link.obj
  use material: false
  collision mesh: ''
  collision groups: [1, 2, 3, 4]

BODY psm1 front_link:
  name: front_link
  namespace: /ambf/env/psm1/
  mass: 0.15
  location:
    position: {x: -0.165902103267, y: 0.429043858601, z: 0.125}
    orientation: {r: 0.14, p: -0.88, y: -2.53072741539}
  inertia: {ix: 0.00043, iy: 0.00039, iz: 0.0001}
  inertial offset: {position: {x: 0, y: -0.024, z: 0.0697}, orientation: {r: 0, p: 0, y: 0}}
  mesh: psm_front_link.obj
  use material: false
  collision mesh: ''
  passive: true
  collision groups: [1, 2, 3, 4]

BODY psm1 lower_beam:
  name: lower_beam
  namespace: /ambf/env/psm1/
  mass: 0.2
  location:
    position: {x: -0.176686407126, y: 0.623216081884, z: 0.209766197098}
    orientation: {r: 0, p: -0.88, y: -2.53072741539}
  inertia: {ix: 0.0049, iy: 1.8e-05, iz: 0.0049}
  inertial offset: {position: {x: 0, y: 0.258, z: 0}, orientation: {r: 0, p: 0, y: 0}}
  mesh: psm_lower_beam.obj
  use material: false
  collision mesh: ''
  passive: true
  collision groups: [1, 2, 3, 4]

BODY psm1 upper_beam:
  name: upper_beam
  namespace: /ambf/env/psm1/
  mass: 0.2
  location:
    position: {x: -0.149429580512, y: 0.650819051766, z: 0.241312059847}
    orientation: {r: 0, p: -0.88, y: -2.53072741539}
  inertia: {ix: 0.0049, iy: 1.8e-05, iz: 0.0049}
  inertial offset: {position: {x: 0, y: 0.258, z: 0}, orientation: {r: 0, p: 0, y: 0}}
  mesh: psm_upper_beam.obj
  use material: false
  compound collision shape:
    - shape: box
      geometry: {x: 0.024, y: 0.486, z: 0.022}
      offset: {position: {x: 0, y: 0.243, z: 0}, orientation: {r: 0, p: 0, y: 0}}
  collision margin: 0.0001
  friction: {static: 0.6, rolling: 0}
  passive: true
  collision groups: [1, 2, 3, 4]

BODY psm1 mast:
  name: mast
  namespace: /ambf/env/psm1/
  mass: 0.45
  location:
    position: {x: 0.119279034032, y: 0.200533627031, z: 0.209766197098}
    orientation: {r: 0.14, p: -0.88, y: -2.53072741539}
  inertia: {ix: 0.012, iy: 0.012, iz: 0.00033}
  inertial offset: {position: {x: 0, y: 0.01975, z: 0.1195}, orientation: {r: 0, p: 0, y: 0}}
  mesh: psm_mast.obj
  use material: false
  compound collision shape:
    - shape: box
      geometry: {x: 0.036, y: 0.032, z: 0.4738}
      offset: {position: {x: 0, y: -0.002, z: 0.1535}, orientation: {r: 0, p: 0, y: 0}}
  collision margin: 0.0001
  friction: {static: 0.6, rolling: 0}
  collision groups: [1, 2, 3, 4]

BODY psm1 carriage:
  name: carriage
  namespace: /ambf/env/psm1/
  mass: 0.25
  location:
    position: {x: 0.250424936087, y: 0.262652714163, z: 0.328029172656}
    orientation: {r: 0.14, p: -0.88, y: -2.53072741539}
  inertia: {ix: 0.00021, iy: 0.00028, iz: 7.9e-05}
  inertial offset: {position: {x: 0, y: -0.029, z: 0.038}, orientation: {r: 0, p: 0, y: 0}}
  mesh: psm_carriage.obj
  use material: false
  collision mesh: ''
  collision groups: [1, 2, 3, 4]

JOINT psm1 yaw:
  name: yaw
  namespace: /ambf/env/psm1/
  type: revolute
  parent: BODY psm1 base
  child: BODY psm1 yaw_link
  parent pivot: {x: 0, y: -0.516, z: 0}
  parent axis: {x: 0, y: -1, z: 0}
  child pivot: {x: 0, y: 0, z: 0}
  child axis: {x: 0, y: -1, z: 0}
  joint limits: {low: -1.588, high: 1.588}
  controller: {P: 60, I: 0, D: 0}
  controller output type: VELOCITY
  max motor impulse: 0.003316
  max velocity: 1
  brake: true

JOINT psm1 pitch:
  name: pitch
  namespace: /ambf/env/psm1/
  type: revolute
  parent: BODY psm1 yaw_link
  child: BODY psm1 rear_link
  parent pivot: {x: 0, y: 0, z: 0}
  parent axis: {x: -1, y: 0, z: 0}
  child pivot: {x: 0, y: 0, z: 0}
  child axis: {x: -1, y: 0, z: 0}
  joint limits: {low: -0.925025, high: 0.925025}
  controller: {P: 60, I: 0, D: 0}
  controller output type: VELOCITY
  max motor impulse: 0.003316
  max velocity: 1
  brake: true

JOINT psm1 front_foot:
  name: front_foot
  namespace: /ambf/env/psm1/
  type: revolute
  parent: BODY psm1 yaw_link
  child: BODY psm1 front_link
  parent pivot: {x: 0, y: 0.096, z: 0}
  parent axis: {x: -1, y: 0, z: 0}
  child pivot: {x: 0, y: 0, z: 0}
  child axis: {x: -1, y: 0, z: 0}
  passive: true

JOINT psm1 lower_rear:
  name: lower_rear
  namespace: /ambf/env/psm1/
  type: revolute
  parent: BODY psm1 rear_link
  child: BODY psm1 lower_beam
  parent pivot: {x: 0, y: -0.05, z: 0.1414}
  parent axis: {x: -1, y: 0, z: 0}
  child pivot: {x: 0, y: 0, z: 0}
  child axis: {x: -1, y: 0, z: 0}
  passive: true

JOINT psm1 upper_rear:
  name: upper_rear
  namespace: /ambf/env/psm1/
  type: revolute
  parent: BODY psm1 rear_link
  child: BODY psm1 upper_beam
  parent pivot: {x: 0, y: -0.05, z: 0.1914}
  parent axis: {x: -1, y: 0, z: 0}
  child pivot: {x: 0, y: 0, z: 0}
  child axis: {x: -1, y: 0, z: 0}
  passive: true

JOINT psm1 lower_mast:
  name: lower_mast
  namespace: /ambf/env/psm1/
  type: revolute
  parent: BODY psm1 lower_beam
  child: BODY psm1 mast
  parent pivot: {x: 0, y: 0.516, z: 0}
  parent axis: {x: -1, y: 0, z: 0}
  child pivot: {x: 0, y: 0, z: 0}
  child axis: {x: -1, y: 0, z: 0}
  passive: true

JOINT psm1 lower_front:
  name: lower_front
  namespace: /ambf/env/psm1/
  type: revolute
  parent: BODY psm1 front_link
  child: BODY psm1 lower_beam
  parent pivot: {x: 0, y: -0.05, z: 0.1414}
  parent axis: {x: -1, y: 0, z: 0}
  child pivot: {x: 0, y: 0.096, z: 0}
  child axis: {x: -1, y: 0, z: 0}
  passive: true

JOINT psm1 upper_mast:
  name: upper_mast
  namespace: /ambf/env/psm1/
  type: revolute
  parent: BODY psm1 upper_beam
  child: BODY psm1 mast
  parent pivot: {x: 0, y: 0.516, z: 0}
  parent axis: {x: -1, y: 0, z: 0}
  child pivot: {x: 0, y: 0, z: 0.05}
  child axis: {x: -1, y: 0, z: 0}
  passive: true

JOINT psm1 insertion:
  name: insertion
  namespace: /ambf/env/psm1/
  type: prismatic
  parent: BODY psm1 mast
  child: BODY psm1 carriage
  parent pivot: {x: 0, y: 0.05, z: 0.2904}
  parent axis: {x: 0, y: 0, z: -1}
  child pivot: {x: 0, y: 0, z: 0}
  child axis: {x: 0, y: 0, z: -1}
  joint limits: {low: 0, high: 0.24}
  controller: {P: 60, I: 0, D: 0}
  controller output type: VELOCITY
  max motor impulse: 0.009878
  max velocity: 0.25
  brake: true

BODY psm1 housing:
  name: housing
  namespace: /ambf/env/psm1/
  mass: 0.08
  location:
    position: {x: 0.250424936087, y: 0.262652714163, z: 0.328029172656}
    orientation: {r: 0.14, p: -0.88, y: -2.53072741539}
  inertia: {ix: 5.6e-05, iy: 6.3e-05, iz: 3.0e-05}
  inertial offset: {position: {x: 0, y: -0.00125, z: 0.041}, orientation: {r: 0, p: 0, y: 0}}
  mesh: psm_needle_driver_housing.obj
  use material: false
  compound collision shape:
    - shape: box
      geometry: {x: 0.052, y: 0.0415, z: 0.082}
      offset: {position: {x: 0, y: -0.00125, z: 0.041}, orientation: {r: 0, p: 0, y: 0}}
  collision margin: 0.0001
  friction: {static: 0.6, rolling: 0}
  ignore neighbours: 2
  passive: true
  collision groups: [1, 2, 3, 4]

JOINT psm1 mount:
  name: mount
  namespace: /ambf/env/psm1/
  type: fixed
  parent: BODY psm1 carriage
  child: BODY psm1 housing
  parent pivot: {x: 0, y: 0, z: 0}
  parent axis: {x: 0, y: 0, z: 1}
  child pivot: {x: 0, y: 0, z: 0}
  child axis: {x: 0, y: 0, z: 1}
  passive: true

BODY psm1 shaft:
  name: shaft
  namespace: /ambf/env/psm1/
  mass: 0.04
  location:
    position: {x: 0.023539111353, y: 0.032885592862, z: 0.065441411129}
    orientation: {r: 0.14, p: -0.88, y: -2.53072741539}
  inertia: {ix: 0.00062, iy: 0.00062, iz: 4.0e-05}
  inertial offset: {position: {x: 0, y: 0, z: 0.20685}, orientation: {r: 0, p: 0, y: 0}}
  mesh: psm_shaft.obj
  use material: false
  compound collision shape:
    - shape: capsule
      geometry: {radius: 0.0042, height: 0.4246, axis: z}
      offset: {position: {x: 0, y: 0, z: 0.2081}, orientation: {r: 0, p: 0, y: 0}}
  collision margin: 0.0001
  friction: {static: 0.6, rolling: 0}
  ignore neighbours: 2
  instrument part: shaft
  collision groups: [1, 2, 3, 4]

BODY psm1 wrist:
  name: wrist
  namespace: /ambf/env/psm1/
  mass: 0.01
  location:
    position: {x: 0.023539111353, y: 0.032885592862, z: 0.065441411129}
    orientation: {r: 0.14, p: -0.88, y: -2.53072741539}
  inertia: {ix: 2.0e-05, iy: 2.0e-05, iz: 2.0e-05}
  inertial offset: {position: {x: 0, y: 0, z: -0.0043}, orientation: {r: 0, p: 0, y: 0}}
  mesh: psm_wrist.obj
  use material: false
  compound collision shape:
    - shape: capsule
      geometry: {radius: 0.00375, height: 0.0111, axis: z}
      offset: {position: {x: 0, y: 0, z: -0.0058}, orientation: {r: 3.141593, p: 0, y: 3.141593}}
  collision margin: 0.0001
  friction: {static: 0.6, rolling: 0}
  instrument part: wrist
  collision groups: [1, 2, 3, 4]

BODY psm1 tip:
  name: tip
  namespace: /ambf/env/psm1/
  mass: 0.01
  location:
    position: {x: 0.018578368909, y: 0.027861852343, z: 0.059700064108}
    orientation: {r: 0.14, p: -0.88, y: -2.53072741539}
  inertia: {ix: 2.0e-05, iy: 2.0e-05, iz: 2.0e-05}
  inertial offset: {position: {x: 0, y: 0, z: 0}, orientation: {r: 0, p: 0, y: 0}}
  instrument part: jaws
  mesh: psm_tip.obj
  use material: false
  compound collision shape:
    - shape: sphere
      geometry: {radius: 0.0036}
      offset: {position: {x: 0, y: 0, z: 0}, orientation: {r: 0, p: 0, y: 0}}
  collision margin: 0.0001
  friction: {static: 0.6, rolling: 0}
  collision groups: [1, 2, 3, 4]

JOINT psm1 roll:
  name: roll
  namespace: /ambf/env/psm1/
  type: revolute
  parent: BODY psm1 carriage
  child: BODY psm1 shaft
  parent pivot: {x: 0, y: 0, z: -0.4162}
  parent axis: {x: 0, y: 0, z: -1}
  child pivot: {x: 0, y: 0, z: 0}
  child axis: {x: 0, y: 0, z: -1}
  joint limits: {low: -4.53786, high: 4.53786}
  controller: {P: 60, I: 0, D: 0}
  controller output type: VELOCITY
  max motor impulse: 0.00033
  max velocity: 6
  brake: true

JOINT psm1 wrist_pitch:
  name: wrist_pitch
  namespace: /ambf/env/psm1/
  type: revolute
  parent: BODY psm1 shaft
  child: BODY psm1 wrist
  parent pivot: {x: 0, y: 0, z: 0}
  parent axis: {x: -1, y: 0, z: 0}
  child pivot: {x: 0, y: 0, z: 0}
  child axis: {x: -1, y: 0, z: 0}
  joint limits: {low: -1.39626, high: 1.39626}
  controller: {P: 60, I: 0, D: 0}
  controller output type: VELOCITY
  max motor impulse: 0.00025
  max velocity: 6
  brake: true

JOINT psm1 wrist_yaw:
  name: wrist_yaw
  namespace: /ambf/env/psm1/
  type: revolute
  parent: BODY psm1 wrist
  child: BODY psm1 tip
  parent pivot: {x: 0, y: 0, z: -0.0091}
  parent axis: {x: 0, y: -1, z: 0}
  child pivot: {x: 0, y: 0, z: 0}
  child axis: {x: 0, y: -1, z: 0}
  joint limits: {low: -1.39626, high: 1.39626}
  controller: {P: 60, I: 0, D: 0}
  controller output type: VELOCITY
  max motor impulse: 0.0002
  max velocity: 6
  brake: true

BODY psm1 jaw_1:
  name: jaw_1
  namespace: /ambf/env/psm1/
  mass: 0.005
  location:
    position: {x: 0.018578368909, y: 0.027861852343, z: 0.059700064108}
    orientation: {r: 0.208312309705, p: -1.12639893863, y: -2.61111731151}
  inertia: {ix: 2.0e-05, iy: 2.0e-05, iz: 2.0e-05}
  inertial offset: {position: {x: 0, y: 8.0e-05, z: -0.00393}, orientation: {r: 0, p: 0, y: 0}}
  ignore neighbours: 3
  instrument part: jaws
  mesh: psm_clip_applier_jaw_1.obj
  use material: false
  compound collision shape:
    - shape: box
      geometry: {x: 0.0013, y: 0.0022, z: 0.0112}
      offset: {position: {x: 0.00165, y: 0, z: -0.0084}, orientation: {r: 0, p: 0, y: 0}}
  collision margin: 0.0001
  friction: {static: 1.5, rolling: 0}
  collision groups: [1, 2, 3, 4]

JOINT psm1 jaw_1:
  name: jaw_1
  namespace: /ambf/env/psm1/
  type: revolute
  parent: BODY psm1 tip
  child: BODY psm1 jaw_1
  parent pivot: {x: 0, y: 0, z: 0}
  parent axis: {x: 0, y: -1, z: 0}
  child pivot: {x: 0, y: 0, z: 0}
  child axis: {x: 0, y: -1, z: 0}
  joint limits: {low: 0, high: 0.69813}
  controller: {P: 0.5, I: 0, D: 0.01}
  brake: true

BODY psm1 jaw_2:
  name: jaw_2
  namespace: /ambf/env/psm1/
  mass: 0.005
  location:
    position: {x: 0.018578368909, y: 0.027861852343, z: 0.059700064108}
    orientation: {r: 0.110411296839, p: -0.631910039532, y: -2.48792901549}
  inertia: {ix: 2.0e-05, iy: 2.0e-05, iz: 2.0e-05}
  inertial offset: {position: {x: 0, y: -8.0e-05, z: -0.00393}, orientation: {r: 0, p: 0, y: 0}}
  ignore neighbours: 3
  instrument part: jaws
  mesh: psm_clip_applier_jaw_2.obj
  use material: false
  compound collision shape:
    - shape: box
      geometry: {x: 0.0013, y: 0.0022, z: 0.0112}
      offset: {position: {x: -0.00165, y: 0, z: -0.0084}, orientation: {r: 0, p: 0, y: 0}}
  collision margin: 0.0001
  friction: {static: 1.5, rolling: 0}
  collision groups: [1, 2, 3, 4]

JOINT psm1 jaw_2:
  name: jaw_2
  namespace: /ambf/env/psm1/
  type: revolute
  parent: BODY psm1 tip
  child: BODY psm1 jaw_2
  parent pivot: {x: 0, y: 0, z: 0}
  parent axis: {x: 0, y: 1, z: 0}
  child pivot: {x: 0, y: 0, z: 0}
  child axis: {x: 0, y: 1, z: 0}
  joint limits: {low: 0, high: 0.69813}
  controller: {P: 0.5, I: 0, D: 0.01}
  brake: true

ARM psm1 PSM1:
  name: PSM1
  namespace: /
  base: BODY psm1 base
  tip: BODY psm1 tip
  tip location: {position: {x: 0, y: 0, z: 0}, orientation: {r: 3.14159265359, p: 0, y: 1.5707963268}}
  joints:
    [JOINT psm1 yaw, JOINT psm1 pitch, JOINT psm1 insertion, JOINT psm1 roll, JOINT psm1 wrist_pitch,
     JOINT psm1 wrist_yaw]
  jaw: [JOINT psm1 jaw_1, JOINT psm1 jaw_2]

BODY psm1 clip_1:
  name: clip_1
  namespace: /ambf/env/psm1/
  mass: 0.0005
  location: {position: {x: -0.286358255062, y: 0.637685454394, z: 0.155}, orientation: {r: 0, p: 0, y: -2.53072741539}}
  inertia: {ix: 1.0e-07, iy: 1.0e-07, iz: 1.0e-07}
  inertial offset: {position: {x: 0, y: 0, z: -0.00016}, orientation: {r: 0, p: 0, y: 0}}
  mesh: psm_clip.obj
  use material: false
  compound collision shape:
    - shape: box
      geometry: {x: 0.001, y: 0.003, z: 0.008}
      offset: {position: {x: 0, y: 0, z: 0}, orientation: {r: 0, p: 0, y: 0}}
  collision margin: 0.0001
  friction: {static: 0.6, rolling: 0}
  semantic class: clip
  gravity: {x: 0, y: 0, z: 0}
  damping: {linear: 0.9, angular: 0.9999999}
  collision groups: [5]

BODY psm1 clip_2:
  name: clip_2
  namespace: /ambf/env/psm1/
  mass: 0.0005
  location: {position: {x: -0.291273167327, y: 0.634243995776, z: 0.155}, orientation: {r: 0, p: 0, y: -2.53072741539}}
  inertia: {ix: 1.0e-07, iy: 1.0e-07, iz: 1.0e-07}
  inertial offset: {position: {x: 0, y: 0, z: -0.00016}, orientation: {r: 0, p: 0, y: 0}}
  mesh: psm_clip.obj
  use material: false
  compound collision shape:
    - shape: box
      geometry: {x: 0.001, y: 0.003, z: 0.008}
      offset: {position: {x: 0, y: 0, z: 0}, orientation: {r: 0, p: 0, y: 0}}
  collision margin: 0.0001
  friction: {static: 0.6, rolling: 0}
  semantic class: clip
  gravity: {x: 0, y: 0, z: 0}
  damping: {linear: 0.9, angular: 0.9999999}
  collision groups: [5]

BODY psm1 clip_3:
  name: clip_3
  namespace: /ambf/env/psm1/
  mass: 0.0005
  location: {position: {x: -0.296188079593, y: 0.630802537158, z: 0.155}, orientation: {r: 0, p: 0, y: -2.53072741539}}
  inertia: {ix: 1.0e-07, iy: 1.0e-07, iz: 1.0e-07}
  inertial offset: {position: {x: 0, y: 0, z: -0.00016}, orientation: {r: 0, p: 0, y: 0}}
  mesh: psm_clip.obj
  use material: false
  compound collision shape:
    - shape: box
      geometry: {x: 0.001, y: 0.003, z: 0.008}
      offset: {position: {x: 0, y: 0, z: 0}, orientation: {r: 0, p: 0, y: 0}}
  collision margin: 0.0001
  friction: {static: 0.6, rolling: 0}
  semantic class: clip
  gravity: {x: 0, y: 0, z: 0}
  damping: {linear: 0.9, angular: 0.9999999}
  collision groups: [5]

BODY psm1 clip_4:
  name: clip_4
  namespace: /ambf/env/psm1/
  mass: 0.0005
  location: {position: {x: -0.301102991859, y: 0.62736107854, z: 0.155}, orientation: {r: 0, p: 0, y: -2.53072741539}}
  inertia: {ix: 1.0e-07, iy: 1.0e-07, iz: 1.0e-07}
  inertial offset: {position: {x: 0, y: 0, z: -0.00016}, orientation: {r: 0, p: 0, y: 0}}
  mesh: psm_clip.obj
  use material: false
  compound collision shape:
    - shape: box
      geometry: {x: 0.001, y: 0.003, z: 0.008}
      offset: {position: {x: 0, y: 0, z: 0}, orientation: {r: 0, p: 0, y: 0}}
  collision margin: 0.0001
  friction: {static: 0.6, rolling: 0}
  semantic class: clip
  gravity: {x: 0, y: 0, z: 0}
  damping: {linear: 0.9, angular: 0.9999999}
  collision groups: [5]

BODY psm1 clip_5:
  name: clip_5
  namespace: /ambf/env/psm1/
  mass: 0.0005
  location: {position: {x: -0.306017904125, y: 0.623919619922, z: 0.155}, orientation: {r: 0, p: 0, y: -2.53072741539}}
  inertia: {ix: 1.0e-07, iy: 1.0e-07, iz: 1.0e-07}
  inertial offset: {position: {x: 0, y: 0, z: -0.00016}, orientation: {r: 0, p: 0, y: 0}}
  mesh: psm_clip.obj
  use material: false
  compound collision shape:
    - shape: box
      geometry: {x: 0.001, y: 0.003, z: 0.008}
      offset: {position: {x: 0, y: 0, z: 0}, orientation: {r: 0, p: 0, y: 0}}
  collision margin: 0.0001
  friction: {static: 0.6, rolling: 0}
  semantic class: clip
  gravity: {x: 0, y: 0, z: 0}
  damping: {linear: 0.9, angular: 0.9999999}
  collision groups: [5]

BODY psm1 clip_6:
  name: clip_6
  namespace: /ambf/env/psm1/
  mass: 0.0005
  location: {position: {x: -0.31093281639, y: 0.620478161304, z: 0.155}, orientation: {r: 0, p: 0, y: -2.53072741539}}
  inertia: {ix: 1.0e-07, iy: 1.0e-07, iz: 1.0e-07}
  inertial offset: {position: {x: 0, y: 0, z: -0.00016}, orientation: {r: 0, p: 0, y: 0}}
  mesh: psm_clip.obj
  use material: false
  compound collision shape:
    - shape: box
      geometry: {x: 0.001, y: 0.003, z: 0.008}
      offset: {position: {x: 0, y: 0, z: 0}, orientation: {r: 0, p: 0, y: 0}}
  collision margin: 0.0001
  friction: {static: 0.6, rolling: 0}
  semantic class: clip
  gravity: {x: 0, y: 0, z: 0}
  damping: {linear: 0.9, angular: 0.9999999}
  collision groups: [5]

BODY psm1 clip_7:
  name: clip_7
  namespace: /ambf/env/psm1/
  mass: 0.0005
  location: {position: {x: -0.315847728656, y: 0.617036702685, z: 0.155}, orientation: {r: 0, p: 0, y: -2.53072741539}}
  inertia: {ix: 1.0e-07, iy: 1.0e-07, iz: 1.0e-07}
  inertial offset: {position: {x: 0, y: 0, z: -0.00016}, orientation: {r: 0, p: 0, y: 0}}
  mesh: psm_clip.obj
  use material: false
  compound collision shape:
    - shape: box
      geometry: {x: 0.001, y: 0.003, z: 0.008}
      offset: {position: {x: 0, y: 0, z: 0}, orientation: {r: 0, p: 0, y: 0}}
  collision margin: 0.0001
  friction: {static: 0.6, rolling: 0}
  semantic class: clip
  gravity: {x: 0, y: 0, z: 0}
  damping: {linear: 0.9, angular: 0.9999999}
  collision groups: [5]

BODY psm1 clip_8:
  name: clip_8
  namespace: /ambf/env/psm1/
  mass: 0.0005
  location: {position: {x: -0.320762640922, y: 0.613595244067, z: 0.155}, orientation: {r: 0, p: 0, y: -2.53072741539}}
  inertia: {ix: 1.0e-07, iy: 1.0e-07, iz: 1.0e-07}
  inertial offset: {position: {x: 0, y: 0, z: -0.00016}, orientation: {r: 0, p: 0, y: 0}}
  mesh: psm_clip.obj
  use material: false
  compound collision shape:
    - shape: box
      geometry: {x: 0.001, y: 0.003, z: 0.008}
      offset: {position: {x: 0, y: 0, z: 0}, orientation: {r: 0, p: 0, y: 0}}
  collision margin: 0.0001
  friction: {static: 0.6, rolling: 0}
  semantic class: clip
  gravity: {x: 0, y: 0, z: 0}
  damping: {linear: 0.9, angular: 0.9999999}
  collision groups: [5]

ACTUATOR psm1 applier:
  name: applier
  namespace: /ambf/env/psm1/
  type: Clip applier
  parent: BODY psm1 tip
  location: {position: {x: 0, y: 0, z: -0.0095}, orientation: {r: 3.14159265359, p: 0, y: 1.5707963268}}
  clips:
    [BODY psm1 clip_1, BODY psm1 clip_2, BODY psm1 clip_3, BODY psm1 clip_4, BODY psm1 clip_5, BODY psm1 clip_6,
     BODY psm1 clip_7, BODY psm1 clip_8]
  on closing: JOINT psm1 jaw_1
  length: 0.008
  gap: 0.002

BODY psm1 scissors_left:
  name: scissors_left
  namespace: /ambf/env/psm1/
  mass: 0
  location: {position: {x: -0.303560447992, y: 0.625640349231, z: 0.125}, orientation: {r: 0, p: 0, y: -2.53072741539}}
  passive: true
  visible: false
  mesh: psm_scissors_jaw_1.obj
  use material: false
  collision mesh: psm_scissors_jaw_1_hull.obj
  collision mesh type: CONVEX_HULL
  collision margin: 0.0001
  friction: {static: 0.3, rolling: 0}
  collision groups: [1, 2, 3, 4]

BODY psm1 scissors_right:
  name: scissors_right
  namespace: /ambf/env/psm1/
  mass: 0
  location: {position: {x: -0.303560447992, y: 0.625640349231, z: 0.125}, orientation: {r: 0, p: 0, y: -2.53072741539}}
  passive: true
  visible: false
  mesh: psm_scissors_jaw_2.obj
  use material: false
  collision mesh: psm_scissors_jaw_2_hull.obj
  collision mesh type: CONVEX_HULL
  collision margin: 0.0001
  friction: {static: 0.3, rolling: 0}
  collision groups: [1, 2, 3, 4]

ACTUATOR psm1 blade:
  name: blade
  namespace: /ambf/env/psm1/
  type: Blade
  parent: BODY psm1 tip
  location: {position: {x: 0, y: 0, z: -0.008}, orientation: {r: 0, p: 0, y: 0}}
  length: 0.006
  width: 0.011
  on closing: JOINT psm1 jaw_1

BODY psm1 hook_end:
  name: hook_end
  namespace: /ambf/env/psm1/
  mass: 0
  location: {position: {x: -0.303560447992, y: 0.625640349231, z: 0.125}, orientation: {r: 0, p: 0, y: -2.53072741539}}
  passive: true
  visible: false
  mesh: psm_hook_tip.obj
  use material: false
  compound collision shape:
    - shape: sphere
      geometry: {radius: 0.0036}
      offset: {position: {x: 0, y: 0, z: 0}, orientation: {r: 0, p: 0, y: 0}}
    - shape: capsule
      geometry: {radius: 0.0019, height: 0.0116, axis: z}
      offset: {position: {x: 0, y: 0, z: -0.0039}, orientation: {r: 3.141593, p: 0, y: 3.141593}}
    - shape: capsule
      geometry: {radius: 0.0006, height: 0.0092, axis: z}
      offset: {position: {x: 0, y: 0, z: -0.012}, orientation: {r: 3.141593, p: 0, y: 3.141593}}
    - shape: capsule
      geometry: {radius: 0.0006, height: 0.0044, axis: z}
      offset: {position: {x: 0.0016, y: 0, z: -0.016}, orientation: {r: 0, p: 1.570796, y: 0}}
  collision margin: 0.0001
  friction: {static: 0.3, rolling: 0}
  collision groups: [1, 2, 3, 4]

BODY psm1 nothing:
  name: nothing
  namespace: /ambf/env/psm1/
  mass: 0
  location: {position: {x: -0.303560447992, y: 0.625640349231, z: 0.125}, orientation: {r: 0, p: 0, y: -2.53072741539}}
  passive: true
  visible: false
  collision groups: [1, 2, 3, 4]

ACTUATOR psm1 cautery:
  name: cautery
  namespace: /ambf/env/psm1/
  type: Cautery
  parent: BODY psm1 tip
  location: {position: {x: 0.001, y: 0, z: -0.0155}, orientation: {r: 0, p: 0, y: 0}}

BODY psm1 suction_end:
  name: suction_end
  namespace: /ambf/env/psm1/
  mass: 0
  location: {position: {x: -0.303560447992, y: 0.625640349231, z: 0.125}, orientation: {r: 0, p: 0, y: -2.53072741539}}
  passive: true
  visible: false
  mesh: psm_nozzle.obj
  use material: false
  compound collision shape:
    - shape: capsule
      geometry: {radius: 0.0026, height: 0.0196, axis: z}
      offset: {position: {x: 0, y: 0, z: -0.0072}, orientation: {r: 3.141593, p: 0, y: 3.141593}}
  collision margin: 0.0001
  friction: {static: 0.6, rolling: 0}
  collision groups: [1, 2, 3, 4]

ACTUATOR psm1 suction:
  name: suction
  namespace: /ambf/env/psm1/
  type: Suction
  parent: BODY psm1 tip
  location: {position: {x: 0, y: 0, z: -0.017}, orientation: {r: 3.14159265359, p: 0, y: 0}}
  radius: 0.003
  range: 0.01
  rate: 6.0e-06

ACTUATOR psm1 tools:
  name: tools
  namespace: /ambf/env/psm1/
  type: Tool changer
  parent: BODY psm1 tip
  tools:
    - {name: clip_applier, actuators: [ACTUATOR psm1 applier]}
    - name: scissors
      parts:
        - {body: BODY psm1 jaw_1, like: BODY psm1 scissors_left}
        - {body: BODY psm1 jaw_2, like: BODY psm1 scissors_right}
      actuators: [ACTUATOR psm1 blade]
    - name: hook
      parts:
        - {body: BODY psm1 tip, like: BODY psm1 hook_end}
        - {body: BODY psm1 jaw_1, like: BODY psm1 nothing}
        - {body: BODY psm1 jaw_2, like: BODY psm1 nothing}
      actuators: [ACTUATOR psm1 cautery]
    - name: suction
      parts:
        - {body: BODY psm1 tip, like: BODY psm1 suction_end}
        - {body: BODY psm1 jaw_1, like: BODY psm1 nothing}
        - {body: BODY psm1 jaw_2, like: BODY psm1 nothing}
      actuators: [ACTUATOR psm1 suction]

BODY psm2 stand:
  name: stand
  namespace: /ambf/env/psm2/
  mass: 0
  location: {position: {x: 0.02, y: -0.095, z: 0.14}, orientation: {r: 0, p: 0, y: -0.610865238198}}
  compound shape:
    - shape: cylinder
      geometry: {radius: 0.036, height: 0.14, axis: z}
      offset: {position: {x: 0, y: -0.666, z: -0.07}, orientation: {r: 0, p: 0, y: 0}}
    - shape: cylinder
      geometry: {radius: 0.1, height: 0.016, axis: z}
      offset: {position: {x: 0, y: -0.666, z: -0.132}, orientation: {r: 0, p: 0, y: 0}}
  compound collision shape:
    - shape: cylinder
      geometry: {radius: 0.036, height: 0.14, axis: z}
      offset: {position: {x: 0, y: -0.666, z: -0.07}, orientation: {r: 0, p: 0, y: 0}}
    - shape: cylinder
      geometry: {radius: 0.1, height: 0.016, axis: z}
      offset: {position: {x: 0, y: -0.666, z: -0.132}, orientation: {r: 0, p: 0, y: 0}}
  passive: true
  color rgba: {r: 0.24, g: 0.27, b: 0.32, a: 1}
  collision groups: [1, 2, 3, 4]

BODY psm2 base:
  name: base
  namespace: /ambf/env/psm2/
  mass: 0
  location: {position: {x: 0.02, y: -0.095, z: 0.14}, orientation: {r: 0, p: 0, y: -0.610865238198}}
  mesh: psm_base.obj
  use material: false
  compound collision shape:
    - shape: cylinder
      geometry: {radius: 0.056, height: 0.15, axis: z}
      offset: {position: {x: 0, y: -0.661, z: 0}, orientation: {r: -1.570796, p: 0, y: 0}}
  collision margin: 0.0001
  friction: {static: 0.6, rolling: 0}
  collision groups: [1, 2, 3, 4]

BODY psm2 yaw_link:
  name: yaw_link
  namespace: /ambf/env/psm2/
  mass: 1
  location:
    position: {x: -0.275965441157, y: -0.517682454853, z: 0.14}
    orientation: {r: 0, p: 0.65, y: -0.610865238198}
  inertia: {ix: 0.0035, iy: 0.0013, iz: 0.0035}
  inertial offset: {position: {x: 0, y: 0.0225, z: 0}, orientation: {r: 0, p: 0, y: 0}}
  mesh: psm_yaw_link.obj
  use material: false
  collision mesh: ''
  collision groups: [1, 2, 3, 4]

BODY psm2 rear_link:
  name: rear_link
  namespace: /ambf/env/psm2/
  mass: 3
  location:
    position: {x: -0.275965441157, y: -0.517682454853, z: 0.14}
    orientation: {r: 0.48, p: 0.65, y: -0.610865238198}
  inertia: {ix: 0.029, iy: 0.027, iz: 0.0066}
  inertial offset: {position: {x: 0, y: 0.0265, z: -0.07494}, orientation: {r: 0, p: 0, y: 0}}
  mesh: psm_rear_link.obj
  use material: false
  collision mesh: ''
  collision groups: [1, 2, 3, 4]

BODY psm2 front_link:
  name: front_link
  namespace: /ambf/env/psm2/
  mass: 0.15
  location:
    position: {x: -0.220902103267, y: -0.439043858601, z: 0.14}
    orientation: {r: 0.48, p: 0.65, y: -0.610865238198}
  inertia: {ix: 0.00043, iy: 0.00039, iz: 0.0001}
  inertial offset: {position: {x: 0, y: -0.024, z: 0.0697}, orientation: {r: 0, p: 0, y: 0}}
  mesh: psm_front_link.obj
  use material: false
  collision mesh: ''
  passive: true
  collision groups: [1, 2, 3, 4]

BODY psm2 lower_beam:
  name: lower_beam
  namespace: /ambf/env/psm2/
  mass: 0.2
  location:
    position: {x: -0.288125319753, y: -0.643020238534, z: 0.221464945433}
    orientation: {r: 0, p: 0.65, y: -0.610865238198}
  inertia: {ix: 0.0049, iy: 1.8e-05, iz: 0.0049}
  inertial offset: {position: {x: 0, y: 0.258, z: 0}, orientation: {r: 0, p: 0, y: 0}}
  mesh: psm_lower_beam.obj
  use material: false
  collision mesh: ''
  passive: true
  collision groups: [1, 2, 3, 4]

BODY psm2 upper_beam:
  name: upper_beam
  namespace: /ambf/env/psm2/
  mass: 0.2
  location:
    position: {x: -0.279382673425, y: -0.677328319553, z: 0.256771059804}
    orientation: {r: 0, p: 0.65, y: -0.610865238198}
  inertia: {ix: 0.0049, iy: 1.8e-05, iz: 0.0049}
  inertial offset: {position: {x: 0, y: 0.258, z: 0}, orientation: {r: 0, p: 0, y: 0}}
  mesh: psm_upper_beam.obj
  use material: false
  compound collision shape:
    - shape: box
      geometry: {x: 0.024, y: 0.486, z: 0.022}
      offset: {position: {x: 0, y: 0.243, z: 0}, orientation: {r: 0, p: 0, y: 0}}
  collision margin: 0.0001
  friction: {static: 0.6, rolling: 0}
  passive: true
  collision groups: [1, 2, 3, 4]

BODY psm2 mast:
  name: mast
  namespace: /ambf/env/psm2/
  mass: 0.45
  location:
    position: {x: 0.007840121404, y: -0.220337783681, z: 0.221464945433}
    orientation: {r: 0.48, p: 0.65, y: -0.610865238198}
  inertia: {ix: 0.012, iy: 0.012, iz: 0.00033}
  inertial offset: {position: {x: 0, y: 0.01975, z: 0.1195}, orientation: {r: 0, p: 0, y: 0}}
  mesh: psm_mast.obj
  use material: false
  compound collision shape:
    - shape: box
      geometry: {x: 0.036, y: 0.032, z: 0.4738}
      offset: {position: {x: 0, y: -0.002, z: 0.1535}, orientation: {r: 0, p: 0, y: 0}}
  collision margin: 0.0001
  friction: {static: 0.6, rolling: 0}
  collision groups: [1, 2, 3, 4]

BODY psm2 carriage:
  name: carriage
  namespace: /ambf/env/psm2/
  mass: 0.25
  location:
    position: {x: 0.078016201034, y: -0.322668425642, z: 0.374291374966}
    orientation: {r: 0.48, p: 0.65, y: -0.610865238198}
  inertia: {ix: 0.00021, iy: 0.00028, iz: 7.9e-05}
  inertial offset: {position: {x: 0, y: -0.029, z: 0.038}, orientation: {r: 0, p: 0, y: 0}}
  mesh: psm_carriage.obj
  use material: false
  collision mesh: ''
  collision groups: [1, 2, 3, 4]

JOINT psm2 yaw:
  name: yaw
  namespace: /ambf/env/psm2/
  type: revolute
  parent: BODY psm2 base
  child: BODY psm2 yaw_link
  parent pivot: {x: 0, y: -0.516, z: 0}
  parent axis: {x: 0, y: -1, z: 0}
  child pivot: {x: 0, y: 0, z: 0}
  child axis: {x: 0, y: -1, z: 0}
  joint limits: {low: -1.588, high: 1.588}
  controller: {P: 60, I: 0, D: 0}
  controller output type: VELOCITY
  max motor impulse: 0.003316
  max velocity: 1
  brake: true

JOINT psm2 pitch:
  name: pitch
  namespace: /ambf/env/psm2/
  type: revolute
  parent: BODY psm2 yaw_link
  child: BODY psm2 rear_link
  parent pivot: {x: 0, y: 0, z: 0}
  parent axis: {x: -1, y: 0, z: 0}
  child pivot: {x: 0, y: 0, z: 0}
  child axis: {x: -1, y: 0, z: 0}
  joint limits: {low: -0.925025, high: 0.925025}
  controller: {P: 60, I: 0, D: 0}
  controller output type: VELOCITY
  max motor impulse: 0.003316
  max velocity: 1
  brake: true

JOINT psm2 front_foot:
  name: front_foot
  namespace: /ambf/env/psm2/
  type: revolute
  parent: BODY psm2 yaw_link
  child: BODY psm2 front_link
  parent pivot: {x: 0, y: 0.096, z: 0}
  parent axis: {x: -1, y: 0, z: 0}
  child pivot: {x: 0, y: 0, z: 0}
  child axis: {x: -1, y: 0, z: 0}
  passive: true

JOINT psm2 lower_rear:
  name: lower_rear
  namespace: /ambf/env/psm2/
  type: revolute
  parent: BODY psm2 rear_link
  child: BODY psm2 lower_beam
  parent pivot: {x: 0, y: -0.05, z: 0.1414}
  parent axis: {x: -1, y: 0, z: 0}
  child pivot: {x: 0, y: 0, z: 0}
  child axis: {x: -1, y: 0, z: 0}
  passive: true

JOINT psm2 upper_rear:
  name: upper_rear
  namespace: /ambf/env/psm2/
  type: revolute
  parent: BODY psm2 rear_link
  child: BODY psm2 upper_beam
  parent pivot: {x: 0, y: -0.05, z: 0.1914}
  parent axis: {x: -1, y: 0, z: 0}
  child pivot: {x: 0, y: 0, z: 0}
  child axis: {x: -1, y: 0, z: 0}
  passive: true

JOINT psm2 lower_mast:
  name: lower_mast
  namespace: /ambf/env/psm2/
  type: revolute
  parent: BODY psm2 lower_beam
  child: BODY psm2 mast
  parent pivot: {x: 0, y: 0.516, z: 0}
  parent axis: {x: -1, y: 0, z: 0}
  child pivot: {x: 0, y: 0, z: 0}
  child axis: {x: -1, y: 0, z: 0}
  passive: true

JOINT psm2 lower_front:
  name: lower_front
  namespace: /ambf/env/psm2/
  type: revolute
  parent: BODY psm2 front_link
  child: BODY psm2 lower_beam
  parent pivot: {x: 0, y: -0.05, z: 0.1414}
  parent axis: {x: -1, y: 0, z: 0}
  child pivot: {x: 0, y: 0.096, z: 0}
  child axis: {x: -1, y: 0, z: 0}
  passive: true

JOINT psm2 upper_mast:
  name: upper_mast
  namespace: /ambf/env/psm2/
  type: revolute
  parent: BODY psm2 upper_beam
  child: BODY psm2 mast
  parent pivot: {x: 0, y: 0.516, z: 0}
  parent axis: {x: -1, y: 0, z: 0}
  child pivot: {x: 0, y: 0, z: 0.05}
  child axis: {x: -1, y: 0, z: 0}
  passive: true

JOINT psm2 insertion:
  name: insertion
  namespace: /ambf/env/psm2/
  type: prismatic
  parent: BODY psm2 mast
  child: BODY psm2 carriage
  parent pivot: {x: 0, y: 0.05, z: 0.2904}
  parent axis: {x: 0, y: 0, z: -1}
  child pivot: {x: 0, y: 0, z: 0}
  child axis: {x: 0, y: 0, z: -1}
  joint limits: {low: 0, high: 0.24}
  controller: {P: 60, I: 0, D: 0}
  controller output type: VELOCITY
  max motor impulse: 0.009878
  max velocity: 0.25
  brake: true

BODY psm2 housing:
  name: housing
  namespace: /ambf/env/psm2/
  mass: 0.08
  location:
    position: {x: 0.078016201034, y: -0.322668425642, z: 0.374291374966}
    orientation: {r: 0.48, p: 0.65, y: -0.610865238198}
  inertia: {ix: 5.6e-05, iy: 6.3e-05, iz: 3.0e-05}
  inertial offset: {position: {x: 0, y: -0.00125, z: 0.041}, orientation: {r: 0, p: 0, y: 0}}
  mesh: psm_needle_driver_housing.obj
  use material: false
  compound collision shape:
    - shape: box
      geometry: {x: 0.052, y: 0.0415, z: 0.082}
      offset: {position: {x: 0, y: -0.00125, z: 0.041}, orientation: {r: 0, p: 0, y: 0}}
  collision margin: 0.0001
  friction: {static: 0.6, rolling: 0}
  ignore neighbours: 2
  passive: true
  collision groups: [1, 2, 3, 4]

JOINT psm2 mount:
  name: mount
  namespace: /ambf/env/psm2/
  type: fixed
  parent: BODY psm2 carriage
  child: BODY psm2 housing
  parent pivot: {x: 0, y: 0, z: 0}
  parent axis: {x: 0, y: 0, z: 1}
  child pivot: {x: 0, y: 0, z: 0}
  child axis: {x: 0, y: 0, z: 1}
  passive: true

BODY psm2 shaft:
  name: shaft
  namespace: /ambf/env/psm2/
  mass: 0.04
  location:
    position: {x: 0.005242412998, y: -0.03708795924, z: 0.080403278942}
    orientation: {r: 0.48, p: 0.65, y: -0.610865238198}
  inertia: {ix: 0.00062, iy: 0.00062, iz: 4.0e-05}
  inertial offset: {position: {x: 0, y: 0, z: 0.20685}, orientation: {r: 0, p: 0, y: 0}}
  mesh: psm_shaft.obj
  use material: false
  compound collision shape:
    - shape: capsule
      geometry: {radius: 0.0042, height: 0.4246, axis: z}
      offset: {position: {x: 0, y: 0, z: 0.2081}, orientation: {r: 0, p: 0, y: 0}}
  collision margin: 0.0001
  friction: {static: 0.6, rolling: 0}
  ignore neighbours: 2
  instrument part: shaft
  collision groups: [1, 2, 3, 4]

BODY psm2 wrist:
  name: wrist
  namespace: /ambf/env/psm2/
  mass: 0.01
  location:
    position: {x: 0.005242412998, y: -0.03708795924, z: 0.080403278942}
    orientation: {r: 0.48, p: 0.65, y: -0.610865238198}
  inertia: {ix: 2.0e-05, iy: 2.0e-05, iz: 2.0e-05}
  inertial offset: {position: {x: 0, y: 0, z: -0.0043}, orientation: {r: 0, p: 0, y: 0}}
  mesh: psm_wrist.obj
  use material: false
  compound collision shape:
    - shape: capsule
      geometry: {radius: 0.00375, height: 0.0111, axis: z}
      offset: {position: {x: 0, y: 0, z: -0.0058}, orientation: {r: 3.141593, p: 0, y: 3.141593}}
  collision margin: 0.0001
  friction: {static: 0.6, rolling: 0}
  instrument part: wrist
  collision groups: [1, 2, 3, 4]

BODY psm2 tip:
  name: tip
  namespace: /ambf/env/psm2/
  mass: 0.01
  location:
    position: {x: 0.003651251366, y: -0.030843888495, z: 0.073977566126}
    orientation: {r: 0.48, p: 0.65, y: -0.610865238198}
  inertia: {ix: 2.0e-05, iy: 2.0e-05, iz: 2.0e-05}
  inertial offset: {position: {x: 0, y: 0, z: 0}, orientation: {r: 0, p: 0, y: 0}}
  instrument part: jaws
  mesh: psm_tip.obj
  use material: false
  compound collision shape:
    - shape: sphere
      geometry: {radius: 0.0036}
      offset: {position: {x: 0, y: 0, z: 0}, orientation: {r: 0, p: 0, y: 0}}
  collision margin: 0.0001
  friction: {static: 0.6, rolling: 0}
  collision groups: [1, 2, 3, 4]

JOINT psm2 roll:
  name: roll
  namespace: /ambf/env/psm2/
  type: revolute
  parent: BODY psm2 carriage
  child: BODY psm2 shaft
  parent pivot: {x: 0, y: 0, z: -0.4162}
  parent axis: {x: 0, y: 0, z: -1}
  child pivot: {x: 0, y: 0, z: 0}
  child axis: {x: 0, y: 0, z: -1}
  joint limits: {low: -4.53786, high: 4.53786}
  controller: {P: 60, I: 0, D: 0}
  controller output type: VELOCITY
  max motor impulse: 0.00033
  max velocity: 6
  brake: true

JOINT psm2 wrist_pitch:
  name: wrist_pitch
  namespace: /ambf/env/psm2/
  type: revolute
  parent: BODY psm2 shaft
  child: BODY psm2 wrist
  parent pivot: {x: 0, y: 0, z: 0}
  parent axis: {x: -1, y: 0, z: 0}
  child pivot: {x: 0, y: 0, z: 0}
  child axis: {x: -1, y: 0, z: 0}
  joint limits: {low: -1.39626, high: 1.39626}
  controller: {P: 60, I: 0, D: 0}
  controller output type: VELOCITY
  max motor impulse: 0.00025
  max velocity: 6
  brake: true

JOINT psm2 wrist_yaw:
  name: wrist_yaw
  namespace: /ambf/env/psm2/
  type: revolute
  parent: BODY psm2 wrist
  child: BODY psm2 tip
  parent pivot: {x: 0, y: 0, z: -0.0091}
  parent axis: {x: 0, y: -1, z: 0}
  child pivot: {x: 0, y: 0, z: 0}
  child axis: {x: 0, y: -1, z: 0}
  joint limits: {low: -1.39626, high: 1.39626}
  controller: {P: 60, I: 0, D: 0}
  controller output type: VELOCITY
  max motor impulse: 0.0002
  max velocity: 6
  brake: true

BODY psm2 jaw_1:
  name: jaw_1
  namespace: /ambf/env/psm2/
  mass: 0.005
  location:
    position: {x: 0.003651251366, y: -0.030843888495, z: 0.073977566126}
    orientation: {r: 0.415210543791, p: 0.424291465955, y: -0.736557678102}
  inertia: {ix: 2.0e-05, iy: 2.0e-05, iz: 2.0e-05}
  inertial offset: {position: {x: 0, y: 8.0e-05, z: -0.00393}, orientation: {r: 0, p: 0, y: 0}}
  ignore neighbours: 3
  instrument part: jaws
  mesh: psm_grasper_jaw_1.obj
  use material: false
  compound collision shape:
    - shape: box
      geometry: {x: 0.00168, y: 0.005, z: 0.017}
      offset: {position: {x: 0.00086, y: 0, z: -0.0115}, orientation: {r: 0, p: 0, y: 0}}
  collision margin: 0.0001
  friction: {static: 1.7, rolling: 0}
  collision groups: [1, 2, 3, 4]

JOINT psm2 jaw_1:
  name: jaw_1
  namespace: /ambf/env/psm2/
  type: revolute
  parent: BODY psm2 tip
  child: BODY psm2 jaw_1
  parent pivot: {x: 0, y: 0, z: 0}
  parent axis: {x: 0, y: -1, z: 0}
  child pivot: {x: 0, y: 0, z: 0}
  child axis: {x: 0, y: -1, z: 0}
  joint limits: {low: 0, high: 0.69813}
  controller: {P: 0.5, I: 0, D: 0.01}
  brake: true

BODY psm2 jaw_2:
  name: jaw_2
  namespace: /ambf/env/psm2/
  mass: 0.005
  location:
    position: {x: 0.003651251366, y: -0.030843888495, z: 0.073977566126}
    orientation: {r: 0.602520945158, p: 0.864961168816, y: -0.433818207656}
  inertia: {ix: 2.0e-05, iy: 2.0e-05, iz: 2.0e-05}
  inertial offset: {position: {x: 0, y: -8.0e-05, z: -0.00393}, orientation: {r: 0, p: 0, y: 0}}
  ignore neighbours: 3
  instrument part: jaws
  mesh: psm_grasper_jaw_2.obj
  use material: false
  compound collision shape:
    - shape: box
      geometry: {x: 0.00168, y: 0.005, z: 0.017}
      offset: {position: {x: -0.00086, y: 0, z: -0.0115}, orientation: {r: 0, p: 0, y: 0}}
  collision margin: 0.0001
  friction: {static: 1.7, rolling: 0}
  collision groups: [1, 2, 3, 4]

JOINT psm2 jaw_2:
  name: jaw_2
  namespace: /ambf/env/psm2/
  type: revolute
  parent: BODY psm2 tip
  child: BODY psm2 jaw_2
  parent pivot: {x: 0, y: 0, z: 0}
  parent axis: {x: 0, y: 1, z: 0}
  child pivot: {x: 0, y: 0, z: 0}
  child axis: {x: 0, y: 1, z: 0}
  joint limits: {low: 0, high: 0.69813}
  controller: {P: 0.5, I: 0, D: 0.01}
  brake: true

ARM psm2 PSM2:
  name: PSM2
  namespace: /
  base: BODY psm2 base
  tip: BODY psm2 tip
  tip location: {position: {x: 0, y: 0, z: 0}, orientation: {r: 3.14159265359, p: 0, y: 1.5707963268}}
  joints:
    [JOINT psm2 yaw, JOINT psm2 pitch, JOINT psm2 insertion, JOINT psm2 roll, JOINT psm2 wrist_pitch,
     JOINT psm2 wrist_yaw]
  jaw: [JOINT psm2 jaw_1, JOINT psm2 jaw_2]

BODY ecm stand:
  name: stand
  namespace: /ambf/env/ecm/
  mass: 0
  location: {position: {x: 0.175, y: 0, z: 0.135}, orientation: {r: 0, p: 0, y: -1.5707963268}}
  compound shape:
    - shape: cylinder
      geometry: {radius: 0.036, height: 0.135, axis: z}
      offset: {position: {x: 0, y: -0.55, z: -0.0675}, orientation: {r: 0, p: 0, y: 0}}
    - shape: cylinder
      geometry: {radius: 0.1, height: 0.016, axis: z}
      offset: {position: {x: 0, y: -0.55, z: -0.127}, orientation: {r: 0, p: 0, y: 0}}
  compound collision shape:
    - shape: cylinder
      geometry: {radius: 0.036, height: 0.135, axis: z}
      offset: {position: {x: 0, y: -0.55, z: -0.0675}, orientation: {r: 0, p: 0, y: 0}}
    - shape: cylinder
      geometry: {radius: 0.1, height: 0.016, axis: z}
      offset: {position: {x: 0, y: -0.55, z: -0.127}, orientation: {r: 0, p: 0, y: 0}}
  passive: true
  color rgba: {r: 0.24, g: 0.27, b: 0.32, a: 1}

BODY ecm base:
  name: base
  namespace: /ambf/env/ecm/
  mass: 0
  location: {position: {x: 0.175, y: 0, z: 0.135}, orientation: {r: 0, p: 0, y: -1.5707963268}}
  mesh: ecm_base.obj
  use material: false
  compound collision shape:
    - shape: cylinder
      geometry: {radius: 0.056, height: 0.15, axis: z}
      offset: {position: {x: 0, y: -0.545, z: 0}, orientation: {r: -1.570796, p: 0, y: 0}}
  collision margin: 0.0001
  friction: {static: 0.6, rolling: 0}

BODY ecm yaw_link:
  name: yaw_link
  namespace: /ambf/env/ecm/
  mass: 3
  location: {position: {x: -0.225, y: 0, z: 0.135}, orientation: {r: 0, p: 0, y: -1.5707963268}}
  inertia: {ix: 0.01, iy: 0.0039, iz: 0.01}
  inertial offset: {position: {x: 0, y: 0.0225, z: 0}, orientation: {r: 0, p: 0, y: 0}}
  mesh: ecm_yaw_link.obj
  use material: false
  collision mesh: ''

BODY ecm rear_link:
  name: rear_link
  namespace: /ambf/env/ecm/
  mass: 9
  location: {position: {x: -0.225, y: 0, z: 0.135}, orientation: {r: -1.06, p: 0, y: -1.5707963268}}
  inertia: {ix: 0.086, iy: 0.082, iz: 0.02}
  inertial offset: {position: {x: 0, y: 0.0265, z: -0.07494}, orientation: {r: 0, p: 0, y: 0}}
  mesh: ecm_rear_link.obj
  use material: false
  collision mesh: ''

BODY ecm front_link:
  name: front_link
  namespace: /ambf/env/ecm/
  mass: 0.45
  location: {position: {x: -0.129, y: 0, z: 0.135}, orientation: {r: -1.06, p: 0, y: -1.5707963268}}
  inertia: {ix: 0.0013, iy: 0.0012, iz: 0.00031}
  inertial offset: {position: {x: 0, y: -0.024, z: 0.0697}, orientation: {r: 0, p: 0, y: 0}}
  mesh: ecm_front_link.obj
  use material: false
  collision mesh: ''
  passive: true

BODY ecm lower_beam:
  name: lower_beam
  namespace: /ambf/env/ecm/
  mass: 0.6
  location: {position: {x: -0.126092538889, y: 0, z: 0.247744286492}, orientation: {r: 0, p: 0, y: -1.5707963268}}
  inertia: {ix: 0.009, iy: 5.5e-05, iz: 0.009}
  inertial offset: {position: {x: 0, y: 0.2, z: 0}, orientation: {r: 0, p: 0, y: 0}}
  mesh: ecm_lower_beam.obj
  use material: false
  collision mesh: ''
  passive: true

BODY ecm upper_beam:
  name: upper_beam
  namespace: /ambf/env/ecm/
  mass: 0.6
  location: {position: {x: -0.082474764772, y: 0, z: 0.272187890585}, orientation: {r: 0, p: 0, y: -1.5707963268}}
  inertia: {ix: 0.009, iy: 5.5e-05, iz: 0.009}
  inertial offset: {position: {x: 0, y: 0.2, z: 0}, orientation: {r: 0, p: 0, y: 0}}
  mesh: ecm_upper_beam.obj
  use material: false
  compound collision shape:
    - shape: box
      geometry: {x: 0.024, y: 0.37, z: 0.022}
      offset: {position: {x: 0, y: 0.185, z: 0}, orientation: {r: 0, p: 0, y: 0}}
  collision margin: 0.0001
  friction: {static: 0.6, rolling: 0}
  passive: true

BODY ecm mast:
  name: mast
  namespace: /ambf/env/ecm/
  mass: 1.35
  location: {position: {x: 0.273907461111, y: 0, z: 0.247744286492}, orientation: {r: -1.06, p: 0, y: -1.5707963268}}
  inertia: {ix: 0.031, iy: 0.03, iz: 0.001}
  inertial offset: {position: {x: 0, y: 0.0207, z: 0.0947}, orientation: {r: 0, p: 0, y: 0}}
  mesh: ecm_mast.obj
  use material: false
  compound collision shape:
    - shape: box
      geometry: {x: 0.036, y: 0.032, z: 0.4242}
      offset: {position: {x: 0, y: -0.002, z: 0.1287}, orientation: {r: 0, p: 0, y: 0}}
  collision margin: 0.0001
  friction: {static: 0.6, rolling: 0}

BODY ecm carriage:
  name: carriage
  namespace: /ambf/env/ecm/
  mass: 0.75
  location: {position: {x: 0.447349381588, y: 0, z: 0.287625863957}, orientation: {r: -1.06, p: 0, y: -1.5707963268}}
  inertia: {ix: 0.00064, iy: 0.00085, iz: 0.00024}
  inertial offset: {position: {x: 0, y: -0.029, z: 0.038}, orientation: {r: 0, p: 0, y: 0}}
  mesh: ecm_carriage.obj
  use material: false
  collision mesh: ''

JOINT ecm yaw:
  name: yaw
  namespace: /ambf/env/ecm/
  type: revolute
  parent: BODY ecm base
  child: BODY ecm yaw_link
  parent pivot: {x: 0, y: -0.4, z: 0}
  parent axis: {x: 0, y: -1, z: 0}
  child pivot: {x: 0, y: 0, z: 0}
  child axis: {x: 0, y: -1, z: 0}
  joint limits: {low: -1.5708, high: 1.5708}
  controller: {P: 60, I: 0, D: 0}
  controller output type: VELOCITY
  max motor impulse: 0.02693
  max velocity: 1
  brake: true

JOINT ecm pitch:
  name: pitch
  namespace: /ambf/env/ecm/
  type: revolute
  parent: BODY ecm yaw_link
  child: BODY ecm rear_link
  parent pivot: {x: 0, y: 0, z: 0}
  parent axis: {x: -1, y: 0, z: 0}
  child pivot: {x: 0, y: 0, z: 0}
  child axis: {x: -1, y: 0, z: 0}
  joint limits: {low: -0.76794, high: 1.1344}
  controller: {P: 60, I: 0, D: 0}
  controller output type: VELOCITY
  max motor impulse: 0.02693
  max velocity: 1
  brake: true

JOINT ecm front_foot:
  name: front_foot
  namespace: /ambf/env/ecm/
  type: revolute
  parent: BODY ecm yaw_link
  child: BODY ecm front_link
  parent pivot: {x: 0, y: 0.096, z: 0}
  parent axis: {x: -1, y: 0, z: 0}
  child pivot: {x: 0, y: 0, z: 0}
  child axis: {x: -1, y: 0, z: 0}
  passive: true

JOINT ecm lower_rear:
  name: lower_rear
  namespace: /ambf/env/ecm/
  type: revolute
  parent: BODY ecm rear_link
  child: BODY ecm lower_beam
  parent pivot: {x: 0, y: -0.05, z: 0.1414}
  parent axis: {x: -1, y: 0, z: 0}
  child pivot: {x: 0, y: 0, z: 0}
  child axis: {x: -1, y: 0, z: 0}
  passive: true

JOINT ecm upper_rear:
  name: upper_rear
  namespace: /ambf/env/ecm/
  type: revolute
  parent: BODY ecm rear_link
  child: BODY ecm upper_beam
  parent pivot: {x: 0, y: -0.05, z: 0.1914}
  parent axis: {x: -1, y: 0, z: 0}
  child pivot: {x: 0, y: 0, z: 0}
  child axis: {x: -1, y: 0, z: 0}
  passive: true

JOINT ecm lower_mast:
  name: lower_mast
  namespace: /ambf/env/ecm/
  type: revolute
  parent: BODY ecm lower_beam
  child: BODY ecm mast
  parent pivot: {x: 0, y: 0.4, z: 0}
  parent axis: {x: -1, y: 0, z: 0}
  child pivot: {x: 0, y: 0, z: 0}
  child axis: {x: -1, y: 0, z: 0}
  passive: true

JOINT ecm lower_front:
  name: lower_front
  namespace: /ambf/env/ecm/
  type: revolute
  parent: BODY ecm front_link
  child: BODY ecm lower_beam
  parent pivot: {x: 0, y: -0.05, z: 0.1414}
  parent axis: {x: -1, y: 0, z: 0}
  child pivot: {x: 0, y: 0.096, z: 0}
  child axis: {x: -1, y: 0, z: 0}
  passive: true

JOINT ecm upper_mast:
  name: upper_mast
  namespace: /ambf/env/ecm/
  type: revolute
  parent: BODY ecm upper_beam
  child: BODY ecm mast
  parent pivot: {x: 0, y: 0.4, z: 0}
  parent axis: {x: -1, y: 0, z: 0}
  child pivot: {x: 0, y: 0, z: 0.05}
  child axis: {x: -1, y: 0, z: 0}
  passive: true

JOINT ecm insertion:
  name: insertion
  namespace: /ambf/env/ecm/
  type: prismatic
  parent: BODY ecm mast
  child: BODY ecm carriage
  parent pivot: {x: 0, y: 0.05, z: 0.2408}
  parent axis: {x: 0, y: 0, z: -1}
  child pivot: {x: 0, y: 0, z: 0}
  child axis: {x: 0, y: 0, z: -1}
  joint limits: {low: 0, high: 0.255}
  controller: {P: 60, I: 0, D: 0}
  controller output type: VELOCITY
  max motor impulse: 0.08066
  max velocity: 0.25
  brake: true

BODY ecm endoscope:
  name: endoscope
  namespace: /ambf/env/ecm/
  mass: 1.5
  location: {position: {x: 0.113324467398, y: 0, z: 0.100436743812}, orientation: {r: -1.06, p: 0, y: -1.5707963268}}
  inertia: {ix: 0.036, iy: 0.036, iz: 0.0008}
  inertial offset: {position: {x: 0, y: 0, z: 0.3829}, orientation: {r: 0, p: 0, y: 0}}
  mesh: ecm_endoscope.obj
  use material: false
  compound collision shape:
    - shape: cylinder
      geometry: {radius: 0.006, height: 0.3837, axis: z}
      offset: {position: {x: 0, y: 0, z: 0.19105}, orientation: {r: 0, p: 0, y: 0}}
    - shape: cylinder
      geometry: {radius: 0.018, height: 0.06, axis: z}
      offset: {position: {x: 0, y: 0, z: 0.3829}, orientation: {r: 0, p: 0, y: 0}}
    - shape: box
      geometry: {x: 0.068, y: 0.042, z: 0.12}
      offset: {position: {x: 0, y: 0.001, z: 0.4729}, orientation: {r: 0, p: 0, y: 0}}
  collision margin: 0.0001
  friction: {static: 0.6, rolling: 0}
  ignore neighbours: 2

JOINT ecm roll:
  name: roll
  namespace: /ambf/env/ecm/
  type: revolute
  parent: BODY ecm carriage
  child: BODY ecm endoscope
  parent pivot: {x: 0, y: 0, z: -0.3829}
  parent axis: {x: 0, y: 0, z: -1}
  child pivot: {x: 0, y: 0, z: 0}
  child axis: {x: 0, y: 0, z: -1}
  joint limits: {low: -1.552, high: 1.552}
  controller: {P: 60, I: 0, D: 0}
  controller output type: VELOCITY
  max motor impulse: 0.000877
  max velocity: 2
  brake: true

ARM ecm ECM:
  name: ECM
  namespace: /
  base: BODY ecm base
  tip: BODY ecm endoscope
  tip location: {position: {x: 0, y: 0, z: 0}, orientation: {r: 3.14159265359, p: 0, y: 0}}
  joints: [JOINT ecm yaw, JOINT ecm pitch, JOINT ecm insertion, JOINT ecm roll]

CAMERA ecm stereo:
  name: stereo
  namespace: /ambf/env/ecm/
  parent: BODY ecm endoscope
  location: {x: 0, y: 0, z: 0}
  look at: {x: 0, y: 0, z: -0.1}
  up: {x: 0, y: -1, z: 0}
  clipping plane: {near: 0.005, far: 2}
  field view angle: 0.9
  stereo: {mode: passive, eye separation: 0.005, focal length: 0.1}
  visible: false
  inset: false
  publish image: true
  publish labels: true
  publish image resolution: {width: 1280, height: 480}
  headlight: {distance: 0.145}
  lens: {vignetting: 0.5, smoke: 1}

BODY patient abdomen:
  name: abdomen
  namespace: /ambf/env/patient/
  mass: 0
  location: {position: {x: 0, y: 0, z: 0}, orientation: {r: 0, p: 0, y: 0}}
  compound collision shape:
    - shape: box
      geometry: {x: 0.28, y: 0.28, z: 0.003}
      offset: {position: {x: -0.02, y: 0, z: 0.0005}, orientation: {r: 0, p: 0, y: 0}}
  collision margin: 0.0001
  friction: {static: 0.6, rolling: 0}
  passive: true
  mesh: organ_abdomen.obj
  use material: false
  collision groups: [4, 6]
  pbr material: peritoneum
  semantic class: abdominal wall

BODY patient omentum:
  name: omentum
  namespace: /ambf/env/patient/
  mass: 0
  location: {position: {x: 0, y: 0, z: 0}, orientation: {r: 0, p: 0, y: 0}}
  passive: true
  pbr material: fat
  semantic class: fat
  mesh: organ_omentum.obj
  use material: false
  collision mesh: ''

BODY patient hilum:
  name: hilum
  namespace: /ambf/env/patient/
  mass: 0
  location: {position: {x: 0, y: 0, z: 0}, orientation: {r: 0, p: 0, y: 0}}
  mesh: organ_hilum.obj
  use material: false
  collision mesh: ''
  pbr material: duct
  semantic class: bile duct

GHOST patient hepatic_artery:
  name: hepatic_artery
  namespace: /ambf/env/patient/
  parent: BODY patient hilum
  passive: true
  mesh: organ_hepatic_artery.obj
  use material: false
  collision mesh: ''
  pbr material: artery
  semantic class: hepatic artery

GHOST patient ligament:
  name: ligament
  namespace: /ambf/env/patient/
  parent: BODY patient hilum
  passive: true
  mesh: organ_ligament.obj
  use material: false
  collision mesh: ''
  pbr material: fat
  semantic class: fat

SOFT patient liver:
  name: liver
  namespace: /ambf/env/patient/
  mesh: organ_liver.obj
  collision mesh: organ_liver.vtk
  use material: false
  self contact: false
  collision groups: [1, 2, 3, 5]
  pbr material: liver
  semantic class: liver
  tissue: {poissons ratio: 0.4, density: 1060, stiffening: 1, youngs modulus: 8000, strength: 60000}
  anchors:
    - nodes:
        [0, 6, 12, 18, 24, 30, 36, 78, 84, 90, 96, 102, 108, 114, 156, 162, 168, 174, 180, 186, 192, 234, 240, 246, 252,
         258, 264, 270, 312, 318, 324, 330, 336, 342, 348]
      parent: BODY patient hilum

SOFT patient gallbladder:
  name: gallbladder
  namespace: /ambf/env/patient/
  mesh: organ_gallbladder.obj
  collision mesh: organ_gallbladder.vtk
  use material: false
  self contact: false
  collision groups: [1, 6]
  pbr material: gallbladder
  semantic class: gallbladder
  tissue: {poissons ratio: 0.4, density: 1060, stiffening: 1, youngs modulus: 12000, strength: 250000}
  layers:
    - shape: box
      geometry: {x: 0.091, y: 0.2, z: 0.1}
      offset: {position: {x: -0.0545, y: 0, z: 0.05}, orientation: {r: 0, p: 0, y: 0}}
      parent: SOFT patient liver
      gap: 0.0025
      stiffness: 600000

FLUID patient blood:
  name: blood
  namespace: /ambf/env/patient/
  particle size: 0.002
  viscosity: 0.004
  surface tension: 0.05
  cohesion: 20
  friction: 0.6
  density: 1060
  semantic class: blood
  color rgba: {r: 0.6, g: 0.02, b: 0.03, a: 0.9}

FLUID patient bile:
  name: bile
  namespace: /ambf/env/patient/
  particle size: 0.002
  viscosity: 0.004
  surface tension: 0.05
  cohesion: 20
  friction: 0.6
  density: 1010
  semantic class: bile
  color rgba: {r: 0.6, g: 0.58, b: 0.08, a: 0.8}

ACTUATOR patient liver_blood:
  name: liver_blood
  namespace: /ambf/env/patient/
  type: Perfusion
  parent: BODY patient hilum
  tissue: SOFT patient liver
  fluid: FLUID patient blood
  flux: 0.001
  volume: 4.0e-06
  flow: 3.0e-07

ACTUATOR patient gallbladder_bile:
  name: gallbladder_bile
  namespace: /ambf/env/patient/
  type: Perfusion
  parent: BODY patient hilum
  tissue: SOFT patient gallbladder
  fluid: FLUID patient bile
  flux: 0.01
  volume: 4.0e-06
  flow: 4.0e-07
  can be sealed: false

SOFT patient duct:
  name: duct
  namespace: /ambf/env/patient/
  mesh: organ_duct.obj
  collision mesh: organ_duct.vtk
  use material: false
  self contact: false
  collision groups: [2]
  pbr material: duct
  semantic class: duct
  location:
    position: {x: 0.042690839709, y: -0.004662900765, z: 0.022014075131}
    orientation: {r: -2.23193484412, p: -0.243301924125, y: 3.02216372757}
  tissue: {poissons ratio: 0.3, density: 1060, stiffening: 0, youngs modulus: 20000, strength: 90000, drag: 20}
  anchors:
    - shape: box
      geometry: {x: 0.0002, y: 0.02, z: 0.02}
      offset: {position: {x: 0, y: 0, z: 0}, orientation: {r: 0, p: 0, y: 0}}
      parent: BODY patient hilum
    - shape: box
      geometry: {x: 0.0022, y: 0.02, z: 0.02}
      offset: {position: {x: 0.035, y: 0, z: 0}, orientation: {r: 0, p: 0, y: 0}}
      parent: SOFT patient gallbladder

ACTUATOR patient duct_bile:
  name: duct_bile
  namespace: /ambf/env/patient/
  type: Perfusion
  parent: BODY patient hilum
  tissue: SOFT patient duct
  fluid: FLUID patient bile
  inlets: [{position: {x: 0, y: 0, z: 0}, radius: 0.001}, {position: {x: 0.036, y: 0, z: 0}, radius: 0.001}]
  volume: 2.0e-06
  flow: 1.0e-07
  can be sealed: false

SOFT patient artery:
  name: artery
  namespace: /ambf/env/patient/
  mesh: organ_artery.obj
  collision mesh: organ_artery.vtk
  use material: false
  self contact: false
  collision groups: [3]
  pbr material: artery
  semantic class: artery
  location:
    position: {x: 0.02833437413, y: 0.026227323027, z: 0.023325767709}
    orientation: {r: 0.68038688518, p: -0.245830142188, y: -2.46998649734}
  tissue: {poissons ratio: 0.3, density: 1060, stiffening: 0, youngs modulus: 20000, strength: 90000, drag: 20}
  anchors:
    - shape: box
      geometry: {x: 0.0002, y: 0.02, z: 0.02}
      offset: {position: {x: 0, y: 0, z: 0}, orientation: {r: 0, p: 0, y: 0}}
      parent: BODY patient hilum
    - shape: box
      geometry: {x: 0.0022, y: 0.02, z: 0.02}
      offset: {position: {x: 0.035, y: 0, z: 0}, orientation: {r: 0, p: 0, y: 0}}
      parent: SOFT patient gallbladder

ACTUATOR patient artery_blood:
  name: artery_blood
  namespace: /ambf/env/patient/
  type: Perfusion
  parent: BODY patient hilum
  tissue: SOFT patient artery
  fluid: FLUID patient blood
  inlets: [{position: {x: 0, y: 0, z: 0}, radius: 0.001}]
  volume: 8.0e-06
  flow: 5.0e-07

ACTUATOR patient breathing:
  name: breathing
  namespace: /ambf/env/patient/
  type: Breathing
  parent: BODY patient hilum
  stroke: {x: 0.005, y: 0, z: 0.002}
