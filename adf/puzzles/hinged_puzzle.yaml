# Three hinged frames to fit over three posts.
# Written by `python -m modelling`.
namespace: /ambf/env/hinged/
high resolution path: ../meshes/
low resolution path: ../meshes/
bodies: [BODY board, BODY link_1, BODY link_2, BODY link_3]
joints: [JOINT hinge_1, JOINT hinge_2]

BODY board:
  name: board
  mass: 0
  location: {position: {x: 0, y: 0, z: 0}, orientation: {r: 0, p: 0, y: 0}}
  mesh: hinged_board.obj
  use material: false
  compound collision shape:
    - shape: box
      geometry: {x: 0.13, y: 0.13, z: 0.008}
      offset: {position: {x: 0, y: 0, z: 0.004}, orientation: {r: 0, p: 0, y: 0}}
    - shape: capsule
      geometry: {radius: 0.005, height: 0.019, axis: z}
      offset: {position: {x: -0.036596, y: -0.031767, z: 0.0125}, orientation: {r: 0, p: 0, y: 0}}
    - shape: capsule
      geometry: {radius: 0.005, height: 0.019, axis: z}
      offset: {position: {x: -0.025, y: 0, z: 0.0125}, orientation: {r: 0, p: 0, y: 0}}
    - shape: capsule
      geometry: {radius: 0.005, height: 0.019, axis: z}
      offset: {position: {x: -0.036596, y: 0.031767, z: 0.0125}, orientation: {r: 0, p: 0, y: 0}}
  collision margin: 0.0001
  friction: {static: 0.6, rolling: 0}

BODY link_1:
  name: link_1
  mass: 0.004
  location: {position: {x: 0.03, y: -0.036, z: 0.008}, orientation: {r: 0, p: 0, y: 0}}
  inertia: {ix: 4.1e-07, iy: 2.3e-07, iz: 5.0e-07}
  inertial offset: {position: {x: 0, y: 0, z: 0.003}, orientation: {r: 0, p: 0, y: 0}}
  mesh: hinged_link_1.obj
  use material: false
  compound collision shape:
    - shape: box
      geometry: {x: 0.003, y: 0.018, z: 0.006}
      offset: {position: {x: 0.0095, y: 0, z: 0.003}, orientation: {r: 0, p: 0, y: 0}}
    - shape: box
      geometry: {x: 0.003, y: 0.018, z: 0.006}
      offset: {position: {x: 0, y: 0.0095, z: 0.003}, orientation: {r: 0, p: 0, y: 1.570796}}
    - shape: box
      geometry: {x: 0.003, y: 0.018, z: 0.006}
      offset: {position: {x: -0.0095, y: 0, z: 0.003}, orientation: {r: 0, p: 0, y: 3.141593}}
    - shape: box
      geometry: {x: 0.003, y: 0.018, z: 0.006}
      offset: {position: {x: 0, y: -0.0095, z: 0.003}, orientation: {r: 0, p: 0, y: -1.570796}}
    - shape: box
      geometry: {x: 0.002, y: 0.008, z: 0.008}
      offset: {position: {x: 0.0095, y: 0, z: 0.01}, orientation: {r: 0, p: 0, y: 0}}
  collision margin: 0.0001
  friction: {static: 0.6, rolling: 0}
  damping: {linear: 0.5, angular: 0.9}
  restitution: 0

BODY link_2:
  name: link_2
  mass: 0.004
  location: {position: {x: 0.03, y: 0, z: 0.008}, orientation: {r: 0, p: 0, y: 0}}
  inertia: {ix: 6.5e-07, iy: 2.3e-07, iz: 7.5e-07}
  inertial offset: {position: {x: 0, y: 0, z: 0.003}, orientation: {r: 0, p: 0, y: 0}}
  mesh: hinged_link_2.obj
  use material: false
  compound collision shape:
    - shape: box
      geometry: {x: 0.003, y: 0.018, z: 0.006}
      offset: {position: {x: 0.0095, y: 0, z: 0.003}, orientation: {r: 0, p: 0, y: 0}}
    - shape: box
      geometry: {x: 0.003, y: 0.018, z: 0.006}
      offset: {position: {x: 0, y: 0.0095, z: 0.003}, orientation: {r: 0, p: 0, y: 1.570796}}
    - shape: box
      geometry: {x: 0.003, y: 0.018, z: 0.006}
      offset: {position: {x: -0.0095, y: 0, z: 0.003}, orientation: {r: 0, p: 0, y: 3.141593}}
    - shape: box
      geometry: {x: 0.003, y: 0.018, z: 0.006}
      offset: {position: {x: 0, y: -0.0095, z: 0.003}, orientation: {r: 0, p: 0, y: -1.570796}}
    - shape: box
      geometry: {x: 0.002, y: 0.008, z: 0.008}
      offset: {position: {x: 0.0095, y: 0, z: 0.01}, orientation: {r: 0, p: 0, y: 0}}
  collision margin: 0.0001
  friction: {static: 0.6, rolling: 0}
  damping: {linear: 0.5, angular: 0.9}
  restitution: 0

BODY link_3:
  name: link_3
  mass: 0.004
  location: {position: {x: 0.03, y: 0.036, z: 0.008}, orientation: {r: 0, p: 0, y: 0}}
  inertia: {ix: 4.1e-07, iy: 2.3e-07, iz: 5.0e-07}
  inertial offset: {position: {x: 0, y: 0, z: 0.003}, orientation: {r: 0, p: 0, y: 0}}
  mesh: hinged_link_3.obj
  use material: false
  compound collision shape:
    - shape: box
      geometry: {x: 0.003, y: 0.018, z: 0.006}
      offset: {position: {x: 0.0095, y: 0, z: 0.003}, orientation: {r: 0, p: 0, y: 0}}
    - shape: box
      geometry: {x: 0.003, y: 0.018, z: 0.006}
      offset: {position: {x: 0, y: 0.0095, z: 0.003}, orientation: {r: 0, p: 0, y: 1.570796}}
    - shape: box
      geometry: {x: 0.003, y: 0.018, z: 0.006}
      offset: {position: {x: -0.0095, y: 0, z: 0.003}, orientation: {r: 0, p: 0, y: 3.141593}}
    - shape: box
      geometry: {x: 0.003, y: 0.018, z: 0.006}
      offset: {position: {x: 0, y: -0.0095, z: 0.003}, orientation: {r: 0, p: 0, y: -1.570796}}
    - shape: box
      geometry: {x: 0.002, y: 0.008, z: 0.008}
      offset: {position: {x: 0.0095, y: 0, z: 0.01}, orientation: {r: 0, p: 0, y: 0}}
  collision margin: 0.0001
  friction: {static: 0.6, rolling: 0}
  damping: {linear: 0.5, angular: 0.9}
  restitution: 0

JOINT hinge_1:
  name: hinge_1
  type: revolute
  parent: BODY link_1
  child: BODY link_2
  parent pivot: {x: 0, y: 0.018, z: 0}
  parent axis: {x: 0, y: 0, z: 1}
  child pivot: {x: 0, y: -0.018, z: 0}
  child axis: {x: 0, y: 0, z: 1}
  joint limits: {low: -1.1, high: 1.1}
  passive: true

JOINT hinge_2:
  name: hinge_2
  type: revolute
  parent: BODY link_2
  child: BODY link_3
  parent pivot: {x: 0, y: 0.018, z: 0}
  parent axis: {x: 0, y: 0, z: 1}
  child pivot: {x: 0, y: -0.018, z: 0}
  child axis: {x: 0, y: 0, z: 1}
  joint limits: {low: -1.1, high: 1.1}
  passive: true
