# A redundant arm with a reach of 0.9 m.
# Written by `python -m modelling`.
namespace: /ambf/env/seven/
high resolution path: ../meshes/
low resolution path: ../meshes/
bodies: [BODY base, BODY link_1, BODY link_2, BODY link_3, BODY link_4, BODY link_5, BODY link_6, BODY flange]
joints: [JOINT joint_1, JOINT joint_2, JOINT joint_3, JOINT joint_4, JOINT joint_5, JOINT joint_6, JOINT joint_7]
arms: [ARM arm]

BODY base:
  name: base
  mass: 0
  location: {position: {x: -0.7, y: 0, z: 0}, orientation: {r: 0, p: 0, y: 0}}
  mesh: seven_base.obj
  use material: false
  compound collision shape:
    - shape: cylinder
      geometry: {radius: 0.085, height: 0.15, axis: z}
      offset: {position: {x: 0, y: 0, z: 0.075}, orientation: {r: 0, p: 0, y: 0}}
  collision margin: 0.0001
  friction: {static: 0.6, rolling: 0}

BODY link_1:
  name: link_1
  mass: 4
  location: {position: {x: -0.7, y: 0, z: 0.16}, orientation: {r: 0, p: 0, y: 0}}
  inertia: {ix: 0.031, iy: 0.03, iz: 0.016}
  inertial offset: {position: {x: 0, y: 0.0119, z: 0.124}, orientation: {r: 0, p: 0, y: 0}}
  mesh: seven_link_1.obj
  use material: false
  compound collision shape:
    - shape: capsule
      geometry: {radius: 0.068, height: 0.244, axis: z}
      offset: {position: {x: 0, y: 0, z: 0.126}, orientation: {r: 3.141593, p: 0, y: 3.141593}}
  collision margin: 0.0001
  friction: {static: 0.6, rolling: 0}

JOINT joint_1:
  name: joint_1
  type: revolute
  parent: BODY base
  child: BODY link_1
  parent pivot: {x: 0, y: 0, z: 0.16}
  parent axis: {x: 0, y: 0, z: 1}
  child pivot: {x: 0, y: 0, z: 0}
  child axis: {x: 0, y: 0, z: 1}
  joint limits: {low: -2.96, high: 2.96}
  controller: {P: 60, I: 0, D: 0}
  controller output type: VELOCITY
  max motor impulse: 0.18
  max velocity: 1.2
  brake: true

BODY link_2:
  name: link_2
  mass: 4
  location: {position: {x: -0.7, y: 0, z: 0.34}, orientation: {r: 0, p: 0.4, y: 0}}
  inertia: {ix: 0.034, iy: 0.033, iz: 0.015}
  inertial offset: {position: {x: 0, y: -0.0149, z: 0.066}, orientation: {r: 0, p: 0, y: 0}}
  mesh: seven_link_2.obj
  use material: false
  compound collision shape:
    - shape: capsule
      geometry: {radius: 0.062, height: 0.244, axis: z}
      offset: {position: {x: 0, y: 0, z: 0.06}, orientation: {r: 0, p: 0, y: 0}}
  collision margin: 0.0001
  friction: {static: 0.6, rolling: 0}

JOINT joint_2:
  name: joint_2
  type: revolute
  parent: BODY link_1
  child: BODY link_2
  parent pivot: {x: 0, y: 0, z: 0.18}
  parent axis: {x: 0, y: 1, z: 0}
  child pivot: {x: 0, y: 0, z: 0}
  child axis: {x: 0, y: 1, z: 0}
  joint limits: {low: -2.09, high: 2.09}
  controller: {P: 60, I: 0, D: 0}
  controller output type: VELOCITY
  max motor impulse: 0.18
  max velocity: 1.2
  brake: true

BODY link_3:
  name: link_3
  mass: 3
  location: {position: {x: -0.622116331538, y: 0, z: 0.524212198801}, orientation: {r: 0, p: 0.4, y: 0}}
  inertia: {ix: 0.024, iy: 0.023, iz: 0.0097}
  inertial offset: {position: {x: 0, y: -0.0101, z: 0.13}, orientation: {r: 0, p: 0, y: 0}}
  mesh: seven_link_3.obj
  use material: false
  compound collision shape:
    - shape: capsule
      geometry: {radius: 0.062, height: 0.244, axis: z}
      offset: {position: {x: 0, y: 0, z: 0.14}, orientation: {r: 3.141593, p: 0, y: 3.141593}}
  collision margin: 0.0001
  friction: {static: 0.6, rolling: 0}

JOINT joint_3:
  name: joint_3
  type: revolute
  parent: BODY link_2
  child: BODY link_3
  parent pivot: {x: 0, y: 0, z: 0.2}
  parent axis: {x: 0, y: 0, z: 1}
  child pivot: {x: 0, y: 0, z: 0}
  child axis: {x: 0, y: 0, z: 1}
  joint limits: {low: -2.96, high: 2.96}
  controller: {P: 60, I: 0, D: 0}
  controller output type: VELOCITY
  max motor impulse: 0.11
  max velocity: 1.2
  brake: true

BODY link_4:
  name: link_4
  mass: 2.7
  location:
    position: {x: -0.544232663077, y: 0, z: 0.708424397601}
    orientation: {r: 3.14159265359, p: 1.24159265359, y: 3.14159265359}
  inertia: {ix: 0.021, iy: 0.021, iz: 0.0081}
  inertial offset: {position: {x: 0, y: 0.0151, z: 0.07}, orientation: {r: 0, p: 0, y: 0}}
  mesh: seven_link_4.obj
  use material: false
  compound collision shape:
    - shape: capsule
      geometry: {radius: 0.052, height: 0.224, axis: z}
      offset: {position: {x: 0, y: 0, z: 0.06}, orientation: {r: 0, p: 0, y: 0}}
  collision margin: 0.0001
  friction: {static: 0.6, rolling: 0}

JOINT joint_4:
  name: joint_4
  type: revolute
  parent: BODY link_3
  child: BODY link_4
  parent pivot: {x: 0, y: 0, z: 0.2}
  parent axis: {x: 0, y: 1, z: 0}
  child pivot: {x: 0, y: 0, z: 0}
  child axis: {x: 0, y: 1, z: 0}
  joint limits: {low: -2.09, high: 2.09}
  controller: {P: 60, I: 0, D: 0}
  controller output type: VELOCITY
  max motor impulse: 0.11
  max velocity: 1.2
  brake: true

BODY link_5:
  name: link_5
  mass: 1.7
  location:
    position: {x: -0.354972645539, y: 0, z: 0.643766484228}
    orientation: {r: 3.14159265359, p: 1.24159265359, y: 3.14159265359}
  inertia: {ix: 0.011, iy: 0.011, iz: 0.0036}
  inertial offset: {position: {x: 0, y: 0.0067, z: 0.123}, orientation: {r: 0, p: 0, y: 0}}
  mesh: seven_link_5.obj
  use material: false
  compound collision shape:
    - shape: capsule
      geometry: {radius: 0.052, height: 0.224, axis: z}
      offset: {position: {x: 0, y: 0, z: 0.14}, orientation: {r: 3.141593, p: 0, y: 3.141593}}
  collision margin: 0.0001
  friction: {static: 0.6, rolling: 0}

JOINT joint_5:
  name: joint_5
  type: revolute
  parent: BODY link_4
  child: BODY link_5
  parent pivot: {x: 0, y: 0, z: 0.2}
  parent axis: {x: 0, y: 0, z: 1}
  child pivot: {x: 0, y: 0, z: 0}
  child axis: {x: 0, y: 0, z: 1}
  joint limits: {low: -2.96, high: 2.96}
  controller: {P: 60, I: 0, D: 0}
  controller output type: VELOCITY
  max motor impulse: 0.11
  max velocity: 1.2
  brake: true

BODY link_6:
  name: link_6
  mass: 1.8
  location:
    position: {x: -0.165712628002, y: 0, z: 0.579108570856}
    orientation: {r: 3.14159265359, p: 0.24159265359, y: 3.14159265359}
  inertia: {ix: 0.0049, iy: 0.0047, iz: 0.0034}
  inertial offset: {position: {x: 0, y: -0.0117, z: 0.0195}, orientation: {r: 0, p: 0, y: 0}}
  mesh: seven_link_6.obj
  use material: false
  compound collision shape:
    - shape: sphere
      geometry: {radius: 0.052}
      offset: {position: {x: 0, y: 0, z: 0}, orientation: {r: 0, p: 0, y: 0}}
  collision margin: 0.0001
  friction: {static: 0.6, rolling: 0}

JOINT joint_6:
  name: joint_6
  type: revolute
  parent: BODY link_5
  child: BODY link_6
  parent pivot: {x: 0, y: 0, z: 0.2}
  parent axis: {x: 0, y: 1, z: 0}
  child pivot: {x: 0, y: 0, z: 0}
  child axis: {x: 0, y: 1, z: 0}
  joint limits: {low: -2.09, high: 2.09}
  controller: {P: 60, I: 0, D: 0}
  controller output type: VELOCITY
  max motor impulse: 0.04
  max velocity: 1.2
  brake: true

BODY flange:
  name: flange
  mass: 0.3
  location:
    position: {x: -0.135567212521, y: 0, z: 0.456767842047}
    orientation: {r: 3.14159265359, p: 0.24159265359, y: 3.14159265359}
  inertia: {ix: 0.0012, iy: 0.0012, iz: 0.0013}
  inertial offset: {position: {x: 0, y: 0, z: -0.01725}, orientation: {r: 0, p: 0, y: 0}}
  mesh: seven_flange.obj
  use material: false
  compound collision shape:
    - shape: cylinder
      geometry: {radius: 0.035, height: 0.031, axis: z}
      offset: {position: {x: 0, y: 0, z: -0.0155}, orientation: {r: 0, p: 0, y: 0}}
  collision margin: 0.0001
  friction: {static: 0.6, rolling: 0}

JOINT joint_7:
  name: joint_7
  type: revolute
  parent: BODY link_6
  child: BODY flange
  parent pivot: {x: 0, y: 0, z: 0.126}
  parent axis: {x: 0, y: 0, z: 1}
  child pivot: {x: 0, y: 0, z: 0}
  child axis: {x: 0, y: 0, z: 1}
  joint limits: {low: -3.05, high: 3.05}
  controller: {P: 60, I: 0, D: 0}
  controller output type: VELOCITY
  max motor impulse: 0.04
  max velocity: 2
  brake: true

ARM arm:
  name: arm
  base: BODY base
  tip: BODY flange
  joints: [JOINT joint_1, JOINT joint_2, JOINT joint_3, JOINT joint_4, JOINT joint_5, JOINT joint_6, JOINT joint_7]
