# Two needle drivers over a wound with three pairs of marks, for a running suture.
# Written by `python -m modelling`.
namespace: /ambf/env/
high resolution path: ../meshes/
low resolution path: ../meshes/
bodies:
  [BODY psm1 stand, BODY psm1 base, BODY psm1 yaw_link, BODY psm1 rear_link, BODY psm1 front_link, BODY psm1 lower_beam,
   BODY psm1 upper_beam, BODY psm1 mast, BODY psm1 carriage, BODY psm1 housing, BODY psm1 shaft, BODY psm1 wrist,
   BODY psm1 tip, BODY psm1 jaw_1, BODY psm1 jaw_2, BODY psm2 stand, BODY psm2 base, BODY psm2 yaw_link,
   BODY psm2 rear_link, BODY psm2 front_link, BODY psm2 lower_beam, BODY psm2 upper_beam, BODY psm2 mast,
   BODY psm2 carriage, BODY psm2 housing, BODY psm2 shaft, BODY psm2 wrist, BODY psm2 tip, BODY psm2 jaw_1,
   BODY psm2 jaw_2, BODY ecm stand, BODY ecm base, BODY ecm yaw_link, BODY ecm rear_link, BODY ecm front_link,
   BODY ecm lower_beam, BODY ecm upper_beam, BODY ecm mast, BODY ecm carriage, BODY ecm endoscope, BODY incision tray,
   BODY incision far_bed, BODY incision near_bed, BODY silk rest, BODY silk needle]
soft bodies: [SOFT incision far_lip, SOFT incision near_lip, SOFT silk thread]
joints:
  [JOINT psm1 yaw, JOINT psm1 pitch, JOINT psm1 front_foot, JOINT psm1 lower_rear, JOINT psm1 upper_rear,
   JOINT psm1 lower_mast, JOINT psm1 lower_front, JOINT psm1 upper_mast, JOINT psm1 insertion, JOINT psm1 mount,
   JOINT psm1 roll, JOINT psm1 wrist_pitch, JOINT psm1 wrist_yaw, JOINT psm1 jaw_1, JOINT psm1 jaw_2, JOINT psm2 yaw,
   JOINT psm2 pitch, JOINT psm2 front_foot, JOINT psm2 lower_rear, JOINT psm2 upper_rear, JOINT psm2 lower_mast,
   JOINT psm2 lower_front, JOINT psm2 upper_mast, JOINT psm2 insertion, JOINT psm2 mount, JOINT psm2 roll,
   JOINT psm2 wrist_pitch, JOINT psm2 wrist_yaw, JOINT psm2 jaw_1, JOINT psm2 jaw_2, JOINT ecm yaw, JOINT ecm pitch,
   JOINT ecm front_foot, JOINT ecm lower_rear, JOINT ecm upper_rear, JOINT ecm lower_mast, JOINT ecm lower_front,
   JOINT ecm upper_mast, JOINT ecm insertion, JOINT ecm roll]
ghost objects: [GHOST incision bowel]
actuators: [ACTUATOR psm1 grasp, ACTUATOR psm2 grasp, ACTUATOR silk point]
arms: [ARM psm1 PSM1, ARM psm2 PSM2, ARM ecm ECM]
cameras: [CAMERA default_camera, CAMERA ecm stereo]

CAMERA default_camera:
  name: default_camera
  namespace: /ambf/env/
  location: {x: 0.12, y: 0.015, z: 0.125}
  look at: {x: 0, y: 0, z: 0.028}
  up: {x: 0, y: 0, z: 1}
  clipping plane: {near: 0.01, far: 20}
  field view angle: 0.75
  headlight: {distance: 0.125}
  lens: {vignetting: 0.4}
  mouse control multipliers: {pan: 0.02, arcball: 0.02, scroll: 0.08}

BODY psm1 stand:
  name: stand
  namespace: /ambf/env/psm1/
  mass: 0
  location: {position: {x: 0.02, y: 0.12, z: 0.115}, orientation: {r: 0, p: 0, y: -1.83259571459}}
  compound shape:
    - shape: cylinder
      geometry: {radius: 0.036, height: 0.115, axis: z}
      offset: {position: {x: 0, y: -0.666, z: -0.0575}, orientation: {r: 0, p: 0, y: 0}}
    - shape: cylinder
      geometry: {radius: 0.1, height: 0.016, axis: z}
      offset: {position: {x: 0, y: -0.666, z: -0.107}, orientation: {r: 0, p: 0, y: 0}}
  compound collision shape:
    - shape: cylinder
      geometry: {radius: 0.036, height: 0.115, axis: z}
      offset: {position: {x: 0, y: -0.666, z: -0.0575}, orientation: {r: 0, p: 0, y: 0}}
    - shape: cylinder
      geometry: {radius: 0.1, height: 0.016, axis: z}
      offset: {position: {x: 0, y: -0.666, z: -0.107}, orientation: {r: 0, p: 0, y: 0}}
  passive: true
  color rgba: {r: 0.24, g: 0.27, b: 0.32, a: 1}

BODY psm1 base:
  name: base
  namespace: /ambf/env/psm1/
  mass: 0
  location: {position: {x: 0.02, y: 0.12, z: 0.115}, orientation: {r: 0, p: 0, y: -1.83259571459}}
  mesh: psm_base.obj
  use material: false
  compound collision shape:
    - shape: cylinder
      geometry: {radius: 0.056, height: 0.15, axis: z}
      offset: {position: {x: 0, y: -0.661, z: 0}, orientation: {r: -1.570796, p: 0, y: 0}}
  collision margin: 0.0001
  friction: {static: 0.6, rolling: 0}

BODY psm1 yaw_link:
  name: yaw_link
  namespace: /ambf/env/psm1/
  mass: 1
  location:
    position: {x: -0.478417726365, y: 0.253550627273, z: 0.115}
    orientation: {r: 0, p: -1.03, y: -1.83259571459}
  inertia: {ix: 0.0035, iy: 0.0013, iz: 0.0035}
  inertial offset: {position: {x: 0, y: 0.0225, z: 0}, orientation: {r: 0, p: 0, y: 0}}
  mesh: psm_yaw_link.obj
  use material: false
  collision mesh: ''

BODY psm1 rear_link:
  name: rear_link
  namespace: /ambf/env/psm1/
  mass: 3
  location:
    position: {x: -0.478417726365, y: 0.253550627273, z: 0.115}
    orientation: {r: 0.04, p: -1.03, y: -1.83259571459}
  inertia: {ix: 0.029, iy: 0.027, iz: 0.0066}
  inertial offset: {position: {x: 0, y: 0.0265, z: -0.07494}, orientation: {r: 0, p: 0, y: 0}}
  mesh: psm_rear_link.obj
  use material: false
  collision mesh: ''

BODY psm1 front_link:
  name: front_link
  namespace: /ambf/env/psm1/
  mass: 0.15
  location:
    position: {x: -0.385688847041, y: 0.228703998943, z: 0.115}
    orientation: {r: 0.04, p: -1.03, y: -1.83259571459}
  inertia: {ix: 0.00043, iy: 0.00039, iz: 0.0001}
  inertial offset: {position: {x: 0, y: -0.024, z: 0.0697}, orientation: {r: 0, p: 0, y: 0}}
  mesh: psm_front_link.obj
  use material: false
  collision mesh: ''
  passive: true

BODY psm1 lower_beam:
  name: lower_beam
  namespace: /ambf/env/psm1/
  mass: 0.2
  location:
    position: {x: -0.501231371883, y: 0.383286859692, z: 0.186707792994}
    orientation: {r: 0, p: -1.03, y: -1.83259571459}
  inertia: {ix: 0.0049, iy: 1.8e-05, iz: 0.0049}
  inertial offset: {position: {x: 0, y: 0.258, z: 0}, orientation: {r: 0, p: 0, y: 0}}
  mesh: psm_lower_beam.obj
  use material: false
  collision mesh: ''
  passive: true

BODY psm1 upper_beam:
  name: upper_beam
  namespace: /ambf/env/psm1/
  mass: 0.2
  location:
    position: {x: -0.492077317358, y: 0.425175602408, z: 0.212428145234}
    orientation: {r: 0, p: -1.03, y: -1.83259571459}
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

BODY psm1 mast:
  name: mast
  namespace: /ambf/env/psm1/
  mass: 0.45
  location:
    position: {x: -0.002813645518, y: 0.249736232419, z: 0.186707792994}
    orientation: {r: 0.04, p: -1.03, y: -1.83259571459}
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

BODY psm1 carriage:
  name: carriage
  namespace: /ambf/env/psm1/
  mass: 0.25
  location:
    position: {x: 0.077084684019, y: 0.381218199581, z: 0.27539211657}
    orientation: {r: 0.04, p: -1.03, y: -1.83259571459}
  inertia: {ix: 0.00021, iy: 0.00028, iz: 7.9e-05}
  inertial offset: {position: {x: 0, y: -0.029, z: 0.038}, orientation: {r: 0, p: 0, y: 0}}
  mesh: psm_carriage.obj
  use material: false
  collision mesh: ''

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
    position: {x: 0.077084684019, y: 0.381218199581, z: 0.27539211657}
    orientation: {r: 0.04, p: -1.03, y: -1.83259571459}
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
    position: {x: 0.000886334151, y: 0.032536305208, z: 0.061295904522}
    orientation: {r: 0.04, p: -1.03, y: -1.83259571459}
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

BODY psm1 wrist:
  name: wrist
  namespace: /ambf/env/psm1/
  mass: 0.01
  location:
    position: {x: 0.000886334151, y: 0.032536305208, z: 0.061295904522}
    orientation: {r: 0.04, p: -1.03, y: -1.83259571459}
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

BODY psm1 tip:
  name: tip
  namespace: /ambf/env/psm1/
  mass: 0.01
  location:
    position: {x: -0.000779703772, y: 0.024912554033, z: 0.056614800415}
    orientation: {r: 0.04, p: -1.03, y: -1.83259571459}
  inertia: {ix: 2.0e-05, iy: 2.0e-05, iz: 2.0e-05}
  inertial offset: {position: {x: 0, y: 0, z: 0}, orientation: {r: 0, p: 0, y: 0}}
  mesh: psm_tip.obj
  use material: false
  compound collision shape:
    - shape: sphere
      geometry: {radius: 0.0036}
      offset: {position: {x: 0, y: 0, z: 0}, orientation: {r: 0, p: 0, y: 0}}
  collision margin: 0.0001
  friction: {static: 0.6, rolling: 0}
  instrument part: jaws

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
    position: {x: -0.000779703772, y: 0.024912554033, z: 0.056614800415}
    orientation: {r: 0.071780401374, p: -1.27964487206, y: -1.86706808134}
  inertia: {ix: 2.0e-05, iy: 2.0e-05, iz: 2.0e-05}
  inertial offset: {position: {x: 0, y: 8.0e-05, z: -0.00393}, orientation: {r: 0, p: 0, y: 0}}
  mesh: psm_needle_driver_jaw_1.obj
  use material: false
  collision mesh: psm_needle_driver_jaw_1_hull.obj
  collision mesh type: CONVEX_HULL
  collision margin: 0.0001
  friction: {static: 1.5, rolling: 0}
  ignore neighbours: 3
  instrument part: jaws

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
    position: {x: -0.000779703772, y: 0.024912554033, z: 0.056614800415}
    orientation: {r: 0.028967041741, p: -0.780143320121, y: -1.81867666311}
  inertia: {ix: 2.0e-05, iy: 2.0e-05, iz: 2.0e-05}
  inertial offset: {position: {x: 0, y: -8.0e-05, z: -0.00393}, orientation: {r: 0, p: 0, y: 0}}
  mesh: psm_needle_driver_jaw_2.obj
  use material: false
  collision mesh: psm_needle_driver_jaw_2_hull.obj
  collision mesh type: CONVEX_HULL
  collision margin: 0.0001
  friction: {static: 1.5, rolling: 0}
  ignore neighbours: 3
  instrument part: jaws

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

ACTUATOR psm1 grasp:
  name: grasp
  namespace: /ambf/env/psm1/
  type: Constraint
  parent: BODY psm1 tip
  location: {position: {x: 0, y: 0, z: -0.008}, orientation: {r: 0, p: 0, y: 0}}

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

BODY psm2 stand:
  name: stand
  namespace: /ambf/env/psm2/
  mass: 0
  location: {position: {x: 0.02, y: -0.12, z: 0.115}, orientation: {r: 0, p: 0, y: -1.308996939}}
  compound shape:
    - shape: cylinder
      geometry: {radius: 0.036, height: 0.115, axis: z}
      offset: {position: {x: 0, y: -0.666, z: -0.0575}, orientation: {r: 0, p: 0, y: 0}}
    - shape: cylinder
      geometry: {radius: 0.1, height: 0.016, axis: z}
      offset: {position: {x: 0, y: -0.666, z: -0.107}, orientation: {r: 0, p: 0, y: 0}}
  compound collision shape:
    - shape: cylinder
      geometry: {radius: 0.036, height: 0.115, axis: z}
      offset: {position: {x: 0, y: -0.666, z: -0.0575}, orientation: {r: 0, p: 0, y: 0}}
    - shape: cylinder
      geometry: {radius: 0.1, height: 0.016, axis: z}
      offset: {position: {x: 0, y: -0.666, z: -0.107}, orientation: {r: 0, p: 0, y: 0}}
  passive: true
  color rgba: {r: 0.24, g: 0.27, b: 0.32, a: 1}

BODY psm2 base:
  name: base
  namespace: /ambf/env/psm2/
  mass: 0
  location: {position: {x: 0.02, y: -0.12, z: 0.115}, orientation: {r: 0, p: 0, y: -1.308996939}}
  mesh: psm_base.obj
  use material: false
  compound collision shape:
    - shape: cylinder
      geometry: {radius: 0.056, height: 0.15, axis: z}
      offset: {position: {x: 0, y: -0.661, z: 0}, orientation: {r: -1.570796, p: 0, y: 0}}
  collision margin: 0.0001
  friction: {static: 0.6, rolling: 0}

BODY psm2 yaw_link:
  name: yaw_link
  namespace: /ambf/env/psm2/
  mass: 1
  location:
    position: {x: -0.478417726365, y: -0.253550627273, z: 0.115}
    orientation: {r: 0, p: 1.03, y: -1.308996939}
  inertia: {ix: 0.0035, iy: 0.0013, iz: 0.0035}
  inertial offset: {position: {x: 0, y: 0.0225, z: 0}, orientation: {r: 0, p: 0, y: 0}}
  mesh: psm_yaw_link.obj
  use material: false
  collision mesh: ''

BODY psm2 rear_link:
  name: rear_link
  namespace: /ambf/env/psm2/
  mass: 3
  location:
    position: {x: -0.478417726365, y: -0.253550627273, z: 0.115}
    orientation: {r: 0.04, p: 1.03, y: -1.308996939}
  inertia: {ix: 0.029, iy: 0.027, iz: 0.0066}
  inertial offset: {position: {x: 0, y: 0.0265, z: -0.07494}, orientation: {r: 0, p: 0, y: 0}}
  mesh: psm_rear_link.obj
  use material: false
  collision mesh: ''

BODY psm2 front_link:
  name: front_link
  namespace: /ambf/env/psm2/
  mass: 0.15
  location:
    position: {x: -0.385688847041, y: -0.228703998943, z: 0.115}
    orientation: {r: 0.04, p: 1.03, y: -1.308996939}
  inertia: {ix: 0.00043, iy: 0.00039, iz: 0.0001}
  inertial offset: {position: {x: 0, y: -0.024, z: 0.0697}, orientation: {r: 0, p: 0, y: 0}}
  mesh: psm_front_link.obj
  use material: false
  collision mesh: ''
  passive: true

BODY psm2 lower_beam:
  name: lower_beam
  namespace: /ambf/env/psm2/
  mass: 0.2
  location:
    position: {x: -0.501231371883, y: -0.383286859692, z: 0.186707792994}
    orientation: {r: 0, p: 1.03, y: -1.308996939}
  inertia: {ix: 0.0049, iy: 1.8e-05, iz: 0.0049}
  inertial offset: {position: {x: 0, y: 0.258, z: 0}, orientation: {r: 0, p: 0, y: 0}}
  mesh: psm_lower_beam.obj
  use material: false
  collision mesh: ''
  passive: true

BODY psm2 upper_beam:
  name: upper_beam
  namespace: /ambf/env/psm2/
  mass: 0.2
  location:
    position: {x: -0.492077317358, y: -0.425175602408, z: 0.212428145234}
    orientation: {r: 0, p: 1.03, y: -1.308996939}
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

BODY psm2 mast:
  name: mast
  namespace: /ambf/env/psm2/
  mass: 0.45
  location:
    position: {x: -0.002813645518, y: -0.249736232419, z: 0.186707792994}
    orientation: {r: 0.04, p: 1.03, y: -1.308996939}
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

BODY psm2 carriage:
  name: carriage
  namespace: /ambf/env/psm2/
  mass: 0.25
  location:
    position: {x: 0.077084684019, y: -0.381218199581, z: 0.27539211657}
    orientation: {r: 0.04, p: 1.03, y: -1.308996939}
  inertia: {ix: 0.00021, iy: 0.00028, iz: 7.9e-05}
  inertial offset: {position: {x: 0, y: -0.029, z: 0.038}, orientation: {r: 0, p: 0, y: 0}}
  mesh: psm_carriage.obj
  use material: false
  collision mesh: ''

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
    position: {x: 0.077084684019, y: -0.381218199581, z: 0.27539211657}
    orientation: {r: 0.04, p: 1.03, y: -1.308996939}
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
    position: {x: 0.000886334151, y: -0.032536305208, z: 0.061295904522}
    orientation: {r: 0.04, p: 1.03, y: -1.308996939}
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

BODY psm2 wrist:
  name: wrist
  namespace: /ambf/env/psm2/
  mass: 0.01
  location:
    position: {x: 0.000886334151, y: -0.032536305208, z: 0.061295904522}
    orientation: {r: 0.04, p: 1.03, y: -1.308996939}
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

BODY psm2 tip:
  name: tip
  namespace: /ambf/env/psm2/
  mass: 0.01
  location:
    position: {x: -0.000779703772, y: -0.024912554033, z: 0.056614800415}
    orientation: {r: 0.04, p: 1.03, y: -1.308996939}
  inertia: {ix: 2.0e-05, iy: 2.0e-05, iz: 2.0e-05}
  inertial offset: {position: {x: 0, y: 0, z: 0}, orientation: {r: 0, p: 0, y: 0}}
  mesh: psm_tip.obj
  use material: false
  compound collision shape:
    - shape: sphere
      geometry: {radius: 0.0036}
      offset: {position: {x: 0, y: 0, z: 0}, orientation: {r: 0, p: 0, y: 0}}
  collision margin: 0.0001
  friction: {static: 0.6, rolling: 0}
  instrument part: jaws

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
    position: {x: -0.000779703772, y: -0.024912554033, z: 0.056614800415}
    orientation: {r: 0.028967041741, p: 0.780143320121, y: -1.32291599048}
  inertia: {ix: 2.0e-05, iy: 2.0e-05, iz: 2.0e-05}
  inertial offset: {position: {x: 0, y: 8.0e-05, z: -0.00393}, orientation: {r: 0, p: 0, y: 0}}
  mesh: psm_needle_driver_jaw_1.obj
  use material: false
  collision mesh: psm_needle_driver_jaw_1_hull.obj
  collision mesh type: CONVEX_HULL
  collision margin: 0.0001
  friction: {static: 1.5, rolling: 0}
  ignore neighbours: 3
  instrument part: jaws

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
    position: {x: -0.000779703772, y: -0.024912554033, z: 0.056614800415}
    orientation: {r: 0.071780401374, p: 1.27964487206, y: -1.27452457225}
  inertia: {ix: 2.0e-05, iy: 2.0e-05, iz: 2.0e-05}
  inertial offset: {position: {x: 0, y: -8.0e-05, z: -0.00393}, orientation: {r: 0, p: 0, y: 0}}
  mesh: psm_needle_driver_jaw_2.obj
  use material: false
  collision mesh: psm_needle_driver_jaw_2_hull.obj
  collision mesh type: CONVEX_HULL
  collision margin: 0.0001
  friction: {static: 1.5, rolling: 0}
  ignore neighbours: 3
  instrument part: jaws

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

ACTUATOR psm2 grasp:
  name: grasp
  namespace: /ambf/env/psm2/
  type: Constraint
  parent: BODY psm2 tip
  location: {position: {x: 0, y: 0, z: -0.008}, orientation: {r: 0, p: 0, y: 0}}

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
  location: {position: {x: 0.11, y: 0, z: 0.2}, orientation: {r: 0, p: 0, y: -1.5707963268}}
  compound shape:
    - shape: cylinder
      geometry: {radius: 0.036, height: 0.2, axis: z}
      offset: {position: {x: 0, y: -0.55, z: -0.1}, orientation: {r: 0, p: 0, y: 0}}
    - shape: cylinder
      geometry: {radius: 0.1, height: 0.016, axis: z}
      offset: {position: {x: 0, y: -0.55, z: -0.192}, orientation: {r: 0, p: 0, y: 0}}
  compound collision shape:
    - shape: cylinder
      geometry: {radius: 0.036, height: 0.2, axis: z}
      offset: {position: {x: 0, y: -0.55, z: -0.1}, orientation: {r: 0, p: 0, y: 0}}
    - shape: cylinder
      geometry: {radius: 0.1, height: 0.016, axis: z}
      offset: {position: {x: 0, y: -0.55, z: -0.192}, orientation: {r: 0, p: 0, y: 0}}
  passive: true
  color rgba: {r: 0.24, g: 0.27, b: 0.32, a: 1}

BODY ecm base:
  name: base
  namespace: /ambf/env/ecm/
  mass: 0
  location: {position: {x: 0.11, y: 0, z: 0.2}, orientation: {r: 0, p: 0, y: -1.5707963268}}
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
  location: {position: {x: -0.29, y: 0, z: 0.2}, orientation: {r: 0, p: 0, y: -1.5707963268}}
  inertia: {ix: 0.01, iy: 0.0039, iz: 0.01}
  inertial offset: {position: {x: 0, y: 0.0225, z: 0}, orientation: {r: 0, p: 0, y: 0}}
  mesh: ecm_yaw_link.obj
  use material: false
  collision mesh: ''

BODY ecm rear_link:
  name: rear_link
  namespace: /ambf/env/ecm/
  mass: 9
  location: {position: {x: -0.29, y: 0, z: 0.2}, orientation: {r: -0.56, p: 0, y: -1.5707963268}}
  inertia: {ix: 0.086, iy: 0.082, iz: 0.02}
  inertial offset: {position: {x: 0, y: 0.0265, z: -0.07494}, orientation: {r: 0, p: 0, y: 0}}
  mesh: ecm_rear_link.obj
  use material: false
  collision mesh: ''

BODY ecm front_link:
  name: front_link
  namespace: /ambf/env/ecm/
  mass: 0.45
  location: {position: {x: -0.194, y: 0, z: 0.2}, orientation: {r: -0.56, p: 0, y: -1.5707963268}}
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
  location: {position: {x: -0.257253027165, y: 0, z: 0.346361182593}, orientation: {r: 0, p: 0, y: -1.5707963268}}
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
  location: {position: {x: -0.230693717269, y: 0, z: 0.388723938144}, orientation: {r: 0, p: 0, y: -1.5707963268}}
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
  location: {position: {x: 0.142746972835, y: 0, z: 0.346361182593}, orientation: {r: -0.56, p: 0, y: -1.5707963268}}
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
  location: {position: {x: 0.265212607032, y: 0, z: 0.447567943438}, orientation: {r: -0.56, p: 0, y: -1.5707963268}}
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
  location: {position: {x: 0.061821411849, y: 0, z: 0.123153961431}, orientation: {r: -0.56, p: 0, y: -1.5707963268}}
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
  headlight: {distance: 0.125}
  lens: {vignetting: 0.4}

BODY incision tray:
  name: tray
  namespace: /ambf/env/incision/
  mass: 0
  location: {position: {x: 0, y: 0, z: 0}, orientation: {r: 0, p: 0, y: 0}}
  compound collision shape:
    - shape: box
      geometry: {x: 0.24, y: 0.26, z: 0.002}
      offset: {position: {x: 0, y: 0.01, z: 0.001}, orientation: {r: 0, p: 0, y: 0}}
  collision margin: 0.0001
  friction: {static: 0.6, rolling: 0}
  restitution: 0
  mesh: bowel_mesentery.obj
  use material: false
  pbr material: {preset: fat, vessels: 1}
  semantic class: fat

GHOST incision bowel:
  name: bowel
  namespace: /ambf/env/incision/
  passive: true
  collision mesh: ''
  mesh: bowel_loops.obj
  use material: false
  pbr material: {preset: tissue, pattern size: 0.035, vessels: 0.9, bumps: 0.6}
  semantic class: tissue

BODY incision far_bed:
  name: far_bed
  namespace: /ambf/env/incision/
  mass: 0
  location: {position: {x: 0, y: 0, z: 0}, orientation: {r: 0, p: 0, y: 0}}
  compound collision shape:
    - shape: box
      geometry: {x: 0.013, y: 0.03, z: 0.014}
      offset: {position: {x: -0.00725, y: 0, z: 0.009}, orientation: {r: 0, p: 0, y: 0}}
  collision margin: 0.0001
  friction: {static: 0.6, rolling: 0}
  collision groups: [1]
  mesh: incision_far_bed.obj
  use material: false
  pbr material: {preset: tissue, pattern size: 0.035, vessels: 0.9, bumps: 0.6}
  semantic class: tissue

SOFT incision far_lip:
  name: far_lip
  namespace: /ambf/env/incision/
  location: {position: {x: -0.00725, y: 0, z: 0.021}, orientation: {r: 0, p: 0, y: 0}}
  mesh: incision_far_lip.obj
  use material: false
  pbr material: {preset: tissue, pattern size: 0.035, vessels: 0.9, bumps: 0.6}
  semantic class: tissue
  collision shape: box
  collision geometry: {x: 0.013, y: 0.03, z: 0.01}
  tissue: {youngs modulus: 30000, poissons ratio: 0.4, stiffening: 2, strength: 3000000, element size: 0.0034}
  self contact: false
  collision groups: [2]
  anchors:
    - shape: box
      geometry: {x: 2, y: 2, z: 0.0055}
      offset: {position: {x: 0, y: 0, z: -0.00725}, orientation: {r: 0, p: 0, y: 0}}
      parent: BODY incision far_bed

BODY incision near_bed:
  name: near_bed
  namespace: /ambf/env/incision/
  mass: 0
  location: {position: {x: 0, y: 0, z: 0}, orientation: {r: 0, p: 0, y: 0}}
  compound collision shape:
    - shape: box
      geometry: {x: 0.013, y: 0.03, z: 0.014}
      offset: {position: {x: 0.00725, y: 0, z: 0.009}, orientation: {r: 0, p: 0, y: 0}}
  collision margin: 0.0001
  friction: {static: 0.6, rolling: 0}
  collision groups: [1]
  mesh: incision_near_bed.obj
  use material: false
  pbr material: {preset: tissue, pattern size: 0.035, vessels: 0.9, bumps: 0.6}
  semantic class: tissue

SOFT incision near_lip:
  name: near_lip
  namespace: /ambf/env/incision/
  location: {position: {x: 0.00725, y: 0, z: 0.021}, orientation: {r: 0, p: 0, y: 0}}
  mesh: incision_near_lip.obj
  use material: false
  pbr material: {preset: tissue, pattern size: 0.035, vessels: 0.9, bumps: 0.6}
  semantic class: tissue
  collision shape: box
  collision geometry: {x: 0.013, y: 0.03, z: 0.01}
  tissue: {youngs modulus: 30000, poissons ratio: 0.4, stiffening: 2, strength: 3000000, element size: 0.0034}
  self contact: false
  collision groups: [2]
  anchors:
    - shape: box
      geometry: {x: 2, y: 2, z: 0.0055}
      offset: {position: {x: 0, y: 0, z: -0.00725}, orientation: {r: 0, p: 0, y: 0}}
      parent: BODY incision near_bed

BODY silk rest:
  name: rest
  namespace: /ambf/env/silk/
  mass: 0
  location: {position: {x: 0.012, y: 0.052, z: 0}, orientation: {r: 0, p: 0, y: -1.5707963268}}
  compound collision shape:
    - shape: box
      geometry: {x: 0.012, y: 0.015, z: 0.006}
      offset: {position: {x: -0.006, y: -0.0045, z: 0.005}, orientation: {r: 0, p: 0, y: 0}}
    - shape: box
      geometry: {x: 0.011, y: 0.0057, z: 0.006}
      offset: {position: {x: 0.0055, y: -0.00915, z: 0.005}, orientation: {r: 0, p: 0, y: 0}}
  collision margin: 0.0001
  friction: {static: 0.6, rolling: 0}
  pbr material: cloth
  mesh: silk_rest.obj
  use material: false

BODY silk needle:
  name: needle
  namespace: /ambf/env/silk/
  mass: 0.0005
  location: {position: {x: 0.012, y: 0.052, z: 0.00835}, orientation: {r: 3.14159265359, p: 0, y: -1.5707963268}}
  inertia: {ix: 3.2e-09, iy: 1.2e-08, iz: 1.5e-08}
  inertial offset: {position: {x: 0, y: 0.00528, z: 0}, orientation: {r: 0, p: 0, y: 0}}
  mesh: silk_needle.obj
  use material: false
  compound collision shape:
    - shape: capsule
      geometry: {radius: 0.00035, height: 0.0039385, axis: z}
      offset: {position: {x: 0.007984, y: 0.001588, z: 0}, orientation: {r: -1.570796, p: -0.19635, y: 0.19635}}
    - shape: capsule
      geometry: {radius: 0.00035, height: 0.0039385, axis: z}
      offset: {position: {x: 0.006769, y: 0.004523, z: 0}, orientation: {r: -1.570796, p: -0.589049, y: 0.589049}}
    - shape: capsule
      geometry: {radius: 0.00035, height: 0.0039385, axis: z}
      offset: {position: {x: 0.004523, y: 0.006769, z: 0}, orientation: {r: -1.570796, p: -0.981748, y: 0.981748}}
    - shape: capsule
      geometry: {radius: 0.00035, height: 0.0039385, axis: z}
      offset: {position: {x: 0.001588, y: 0.007984, z: 0}, orientation: {r: -1.570796, p: -1.374447, y: 1.374447}}
    - shape: capsule
      geometry: {radius: 0.00035, height: 0.0039385, axis: z}
      offset: {position: {x: -0.001588, y: 0.007984, z: 0}, orientation: {r: 1.570796, p: -1.374447, y: -1.374447}}
    - shape: capsule
      geometry: {radius: 0.00035, height: 0.0039385, axis: z}
      offset: {position: {x: -0.004523, y: 0.006769, z: 0}, orientation: {r: 1.570796, p: -0.981748, y: -0.981748}}
    - shape: capsule
      geometry: {radius: 0.00035, height: 0.0039385, axis: z}
      offset: {position: {x: -0.006769, y: 0.004523, z: 0}, orientation: {r: 1.570796, p: -0.589049, y: -0.589049}}
    - shape: capsule
      geometry: {radius: 0.00035, height: 0.0039385, axis: z}
      offset: {position: {x: -0.007984, y: 0.001588, z: 0}, orientation: {r: 1.570796, p: -0.19635, y: -0.19635}}
  collision margin: 0.0001
  friction: {static: 0.6, rolling: 0}
  damping: {linear: 0.9, angular: 0.9}
  restitution: 0
  semantic class: needle

ACTUATOR silk point:
  name: point
  namespace: /ambf/env/silk/
  type: Needle
  parent: BODY silk needle
  radius: 0.0083
  puncture force: 0.1
  friction: 40

SOFT silk thread:
  name: thread
  namespace: /ambf/env/silk/
  thread:
    preset: 2-0 silk
    path:
      - {x: 0.012, y: 0.0437, z: 0.00835}
      - {x: 0.017416, y: 0.043811, z: 0.007829}
      - {x: 0.022823, y: 0.044123, z: 0.00612}
      - {x: 0.028209, y: 0.044697, z: 0.004346}
      - {x: 0.033554, y: 0.045577, z: 0.003123}
      - {x: 0.03883, y: 0.046803, z: 0.002512}
      - {x: 0.044005, y: 0.048403, z: 0.002283}
      - {x: 0.049039, y: 0.050403, z: 0.002217}
      - {x: 0.053888, y: 0.052817, z: 0.002203}
      - {x: 0.058503, y: 0.055653, z: 0.0022}
      - {x: 0.06283, y: 0.058912, z: 0.0022}
      - {x: 0.066813, y: 0.062583, z: 0.0022}
      - {x: 0.070393, y: 0.066647, z: 0.0022}
      - {x: 0.073514, y: 0.071074, z: 0.0022}
      - {x: 0.076118, y: 0.075824, z: 0.0022}
      - {x: 0.078152, y: 0.080844, z: 0.0022}
      - {x: 0.079568, y: 0.086073, z: 0.0022}
      - {x: 0.080324, y: 0.091436, z: 0.0022}
      - {x: 0.080389, y: 0.096852, z: 0.0022}
      - {x: 0.079742, y: 0.10223, z: 0.0022}
      - {x: 0.078376, y: 0.107472, z: 0.0022}
      - {x: 0.076298, y: 0.112474, z: 0.0022}
      - {x: 0.073534, y: 0.117133, z: 0.0022}
      - {x: 0.070125, y: 0.121342, z: 0.0022}
      - {x: 0.066131, y: 0.125001, z: 0.0022}
  anchors: [{nodes: [0], parent: BODY silk needle}]
  color rgba: {r: 0.08, g: 0.08, b: 0.3, a: 1}
  semantic class: thread
