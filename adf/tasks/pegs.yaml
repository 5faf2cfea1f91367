# Twelve pegs and one block.
# Written by `python -m modelling`.
namespace: /ambf/env/pegs/
high resolution path: ../meshes/
low resolution path: ../meshes/
bodies: [BODY board, BODY block_1]

BODY board:
  name: board
  mass: 0
  location: {position: {x: 0, y: 0, z: 0}, orientation: {r: 0, p: 0, y: 0}}
  mesh: pegs_board.obj
  use material: false
  compound collision shape:
    - shape: box
      geometry: {x: 0.09, y: 0.14, z: 0.008}
      offset: {position: {x: 0, y: 0, z: 0.004}, orientation: {r: 0, p: 0, y: 0}}
    - shape: capsule
      geometry: {radius: 0.0015, height: 0.0195, axis: z}
      offset: {position: {x: 0.027, y: -0.022, z: 0.01625}, orientation: {r: 0, p: 0, y: 0}}
    - shape: capsule
      geometry: {radius: 0.0015, height: 0.0195, axis: z}
      offset: {position: {x: 0.027, y: 0.022, z: 0.01625}, orientation: {r: 0, p: 0, y: 0}}
    - shape: capsule
      geometry: {radius: 0.0015, height: 0.0195, axis: z}
      offset: {position: {x: 0.027, y: -0.05, z: 0.01625}, orientation: {r: 0, p: 0, y: 0}}
    - shape: capsule
      geometry: {radius: 0.0015, height: 0.0195, axis: z}
      offset: {position: {x: 0.027, y: 0.05, z: 0.01625}, orientation: {r: 0, p: 0, y: 0}}
    - shape: capsule
      geometry: {radius: 0.0015, height: 0.0195, axis: z}
      offset: {position: {x: 0, y: -0.022, z: 0.01625}, orientation: {r: 0, p: 0, y: 0}}
    - shape: capsule
      geometry: {radius: 0.0015, height: 0.0195, axis: z}
      offset: {position: {x: 0, y: 0.022, z: 0.01625}, orientation: {r: 0, p: 0, y: 0}}
    - shape: capsule
      geometry: {radius: 0.0015, height: 0.0195, axis: z}
      offset: {position: {x: 0, y: -0.05, z: 0.01625}, orientation: {r: 0, p: 0, y: 0}}
    - shape: capsule
      geometry: {radius: 0.0015, height: 0.0195, axis: z}
      offset: {position: {x: 0, y: 0.05, z: 0.01625}, orientation: {r: 0, p: 0, y: 0}}
    - shape: capsule
      geometry: {radius: 0.0015, height: 0.0195, axis: z}
      offset: {position: {x: -0.027, y: -0.022, z: 0.01625}, orientation: {r: 0, p: 0, y: 0}}
    - shape: capsule
      geometry: {radius: 0.0015, height: 0.0195, axis: z}
      offset: {position: {x: -0.027, y: 0.022, z: 0.01625}, orientation: {r: 0, p: 0, y: 0}}
    - shape: capsule
      geometry: {radius: 0.0015, height: 0.0195, axis: z}
      offset: {position: {x: -0.027, y: -0.05, z: 0.01625}, orientation: {r: 0, p: 0, y: 0}}
    - shape: capsule
      geometry: {radius: 0.0015, height: 0.0195, axis: z}
      offset: {position: {x: -0.027, y: 0.05, z: 0.01625}, orientation: {r: 0, p: 0, y: 0}}
  collision margin: 0.0001
  friction: {static: 0.6, rolling: 0}

BODY block_1:
  name: block_1
  mass: 0.002
  location: {position: {x: 0.027, y: -0.022, z: 0.008}, orientation: {r: 0, p: 0, y: 3.14159265359}}
  inertia: {ix: 7.5e-08, iy: 6.3e-08, iz: 1.1e-07}
  inertial offset: {position: {x: 0, y: 0, z: 0.0045}, orientation: {r: 0, p: 0, y: 0}}
  mesh: pegs_block_1.obj
  use material: false
  compound collision shape:
    - shape: box
      geometry: {x: 0.0015, y: 0.018320508076, z: 0.009}
      offset: {position: {x: 0.00575, y: 0, z: 0.0045}, orientation: {r: 0, p: 0, y: 0}}
    - shape: box
      geometry: {x: 0.0015, y: 0.018320508076, z: 0.009}
      offset: {position: {x: -0.002875, y: 0.00498, z: 0.0045}, orientation: {r: 0, p: 0, y: 2.094395}}
    - shape: box
      geometry: {x: 0.0015, y: 0.018320508076, z: 0.009}
      offset: {position: {x: -0.002875, y: -0.00498, z: 0.0045}, orientation: {r: 0, p: 0, y: -2.094395}}
  collision margin: 0.0001
  friction: {static: 0.6, rolling: 0}
  damping: {linear: 0.5, angular: 0.9}
  restitution: 0
