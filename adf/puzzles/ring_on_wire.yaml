# A ring to lead along a bent wire.
# Written by `python -m modelling`.
namespace: /ambf/env/wire/
high resolution path: ../meshes/
low resolution path: ../meshes/
bodies: [BODY stand, BODY ring]

BODY stand:
  name: stand
  mass: 0
  location: {position: {x: 0, y: 0, z: 0}, orientation: {r: 0, p: 0, y: 0}}
  mesh: wire_stand.obj
  use material: false
  compound collision shape:
    - shape: box
      geometry: {x: 0.06, y: 0.15, z: 0.008}
      offset: {position: {x: 0, y: 0, z: 0.004}, orientation: {r: 0, p: 0, y: 0}}
    - shape: capsule
      geometry: {radius: 0.001, height: 0.035, axis: z}
      offset: {position: {x: 0, y: -0.06, z: 0.0245}, orientation: {r: 0, p: 0, y: 0}}
    - shape: capsule
      geometry: {radius: 0.001, height: 0.006469, axis: z}
      offset: {position: {x: 0, y: -0.059633, z: 0.043204}, orientation: {r: -0.165149, p: 0, y: 0}}
    - shape: capsule
      geometry: {radius: 0.001, height: 0.0074548, axis: z}
      offset: {position: {x: 0, y: -0.057337, z: 0.047337}, orientation: {r: -0.785398, p: 0, y: 0}}
    - shape: capsule
      geometry: {radius: 0.001, height: 0.006469, axis: z}
      offset: {position: {x: 0, y: -0.053204, z: 0.049633}, orientation: {r: -1.405648, p: 0, y: 0}}
    - shape: capsule
      geometry: {radius: 0.001, height: 0.004, axis: z}
      offset: {position: {x: 0, y: -0.05, z: 0.05}, orientation: {r: -1.570796, p: 0, y: 0}}
    - shape: capsule
      geometry: {radius: 0.001, height: 0.0069324, axis: z}
      offset: {position: {x: 0, y: -0.046549, z: 0.049728}, orientation: {r: -1.681236, p: 0, y: 0}}
    - shape: capsule
      geometry: {radius: 0.001, height: 0.0090548, axis: z}
      offset: {position: {x: 0, y: -0.040872, z: 0.048029}, orientation: {r: -1.987287, p: 0, y: 0}}
    - shape: capsule
      geometry: {radius: 0.001, height: 0.0069324, axis: z}
      offset: {position: {x: 0, y: -0.035796, z: 0.044971}, orientation: {r: -2.293338, p: 0, y: 0}}
    - shape: capsule
      geometry: {radius: 0.001, height: 0.0137321, axis: z}
      offset: {position: {x: 0, y: -0.03, z: 0.039}, orientation: {r: -2.403778, p: 0, y: 0}}
    - shape: capsule
      geometry: {radius: 0.001, height: 0.0064116, axis: z}
      offset:
        position: {x: 0.000103, y: -0.024331, z: 0.033286}
        orientation: {r: -2.243614, p: 0.046759, y: -0.09699}
    - shape: capsule
      geometry: {radius: 0.001, height: 0.0072359, axis: z}
      offset:
        position: {x: 0.000747, y: -0.020047, z: 0.031839}
        orientation: {r: -1.599615, p: 0.208264, y: -0.214308}
    - shape: capsule
      geometry: {radius: 0.001, height: 0.0064116, axis: z}
      offset:
        position: {x: 0.001907, y: -0.015797, z: 0.03304}
        orientation: {r: -0.924719, p: 0.284263, y: -0.142395}
    - shape: capsule
      geometry: {radius: 0.001, height: 0.0267551, axis: z}
      offset: {position: {x: 0.006, y: -0.006, z: 0.043}, orientation: {r: -0.750929, p: 0.28449, y: -0.112778}}
    - shape: capsule
      geometry: {radius: 0.001, height: 0.0064038, axis: z}
      offset: {position: {x: 0.009887, y: 0.003789, z: 0.053043}, orientation: {r: -0.891734, p: 0.188827, y: -0.09046}}
    - shape: capsule
      geometry: {radius: 0.001, height: 0.0072055, axis: z}
      offset:
        position: {x: 0.009764, y: 0.007992, z: 0.054767}
        orientation: {r: -1.426917, p: -0.207649, y: 0.179894}
    - shape: capsule
      geometry: {radius: 0.001, height: 0.0064038, axis: z}
      offset:
        position: {x: 0.008099, y: 0.012191, z: 0.054261}
        orientation: {r: -2.049856, p: -0.538245, y: 0.852455}
    - shape: capsule
      geometry: {radius: 0.001, height: 0.0269418, axis: z}
      offset: {position: {x: 0, y: 0.022, z: 0.047}, orientation: {r: -2.236766, p: -0.593054, y: 1.122406}}
    - shape: capsule
      geometry: {radius: 0.001, height: 0.0065111, axis: z}
      offset: {position: {x: -0.008056, y: 0.03186, z: 0.039652}, orientation: {r: -2.07746, p: -0.502438, y: 0.822214}}
    - shape: capsule
      geometry: {radius: 0.001, height: 0.007612, axis: z}
      offset:
        position: {x: -0.009456, y: 0.036375, z: 0.038596}
        orientation: {r: -1.60521, p: -0.111853, y: 0.115762}
    - shape: capsule
      geometry: {radius: 0.001, height: 0.0065111, axis: z}
      offset: {position: {x: -0.0091, y: 0.04115, z: 0.039332}, orientation: {r: -1.174592, p: 0.300939, y: -0.201163}}
    - shape: capsule
      geometry: {radius: 0.001, height: 0.0142655, axis: z}
      offset: {position: {x: -0.006, y: 0.048, z: 0.043}, orientation: {r: -1.042722, p: 0.407692, y: -0.236358}}
    - shape: capsule
      geometry: {radius: 0.001, height: 0.0061201, axis: z}
      offset:
        position: {x: -0.002695, y: 0.054611, z: 0.046489}
        orientation: {r: -1.213643, p: 0.438089, y: -0.306654}
    - shape: capsule
      geometry: {radius: 0.001, height: 0.0059989, axis: z}
      offset:
        position: {x: -0.001056, y: 0.057888, z: 0.046105}
        orientation: {r: -2.166418, p: 0.392431, y: -0.717255}
    - shape: capsule
      geometry: {radius: 0.001, height: 0.0061201, axis: z}
      offset:
        position: {x: -0.000146, y: 0.059709, z: 0.043034}
        orientation: {r: -2.999356, p: 0.070761, y: -0.922252}
    - shape: capsule
      geometry: {radius: 0.001, height: 0.035, axis: z}
      offset: {position: {x: 0, y: 0.06, z: 0.0245}, orientation: {r: 3.141593, p: 0, y: 3.141593}}
  collision margin: 0.0001
  friction: {static: 0.6, rolling: 0}

BODY ring:
  name: ring
  mass: 0.001
  location:
    position: {x: 0.00082482072, y: -0.019187387631, z: 0.026885218045}
    orientation: {r: 1.5707963268, p: 0, y: 0}
  inertia: {ix: 2.1e-08, iy: 2.1e-08, iz: 4.2e-08}
  inertial offset: {position: {x: 0, y: 0, z: 0}, orientation: {r: 0, p: 0, y: 0}}
  mesh: wire_ring.obj
  use material: false
  compound collision shape:
    - shape: capsule
      geometry: {radius: 0.001, height: 0.0063262, axis: z}
      offset: {position: {x: 0.006657, y: 0, z: 0}, orientation: {r: 1.570796, p: 0, y: 0}}
    - shape: capsule
      geometry: {radius: 0.001, height: 0.0063262, axis: z}
      offset: {position: {x: 0.005386, y: 0.003913, z: 0}, orientation: {r: 1.570796, p: 0.628319, y: 0.628319}}
    - shape: capsule
      geometry: {radius: 0.001, height: 0.0063262, axis: z}
      offset: {position: {x: 0.002057, y: 0.006332, z: 0}, orientation: {r: 1.570796, p: 1.256637, y: 1.256637}}
    - shape: capsule
      geometry: {radius: 0.001, height: 0.0063262, axis: z}
      offset: {position: {x: -0.002057, y: 0.006332, z: 0}, orientation: {r: -1.570796, p: 1.256637, y: -1.256637}}
    - shape: capsule
      geometry: {radius: 0.001, height: 0.0063262, axis: z}
      offset: {position: {x: -0.005386, y: 0.003913, z: 0}, orientation: {r: -1.570796, p: 0.628319, y: -0.628319}}
    - shape: capsule
      geometry: {radius: 0.001, height: 0.0063262, axis: z}
      offset: {position: {x: -0.006657, y: 0, z: 0}, orientation: {r: -1.570796, p: 0, y: 0}}
    - shape: capsule
      geometry: {radius: 0.001, height: 0.0063262, axis: z}
      offset: {position: {x: -0.005386, y: -0.003913, z: 0}, orientation: {r: -1.570796, p: -0.628319, y: 0.628319}}
    - shape: capsule
      geometry: {radius: 0.001, height: 0.0063262, axis: z}
      offset: {position: {x: -0.002057, y: -0.006332, z: 0}, orientation: {r: -1.570796, p: -1.256637, y: 1.256637}}
    - shape: capsule
      geometry: {radius: 0.001, height: 0.0063262, axis: z}
      offset: {position: {x: 0.002057, y: -0.006332, z: 0}, orientation: {r: 1.570796, p: -1.256637, y: -1.256637}}
    - shape: capsule
      geometry: {radius: 0.001, height: 0.0063262, axis: z}
      offset: {position: {x: 0.005386, y: -0.003913, z: 0}, orientation: {r: 1.570796, p: -0.628319, y: -0.628319}}
  collision margin: 0.0001
  friction: {static: 0.6, rolling: 0}
  damping: {linear: 0.99, angular: 0.99}
  restitution: 0
