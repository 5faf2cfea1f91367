# Written by `python -m modelling`.
namespace: /ambf/env/window/
bodies: [BODY pane, BODY stain_1, BODY stain_2, BODY stain_3, BODY stain_4, BODY sponge]
sensors: [SENSOR touch]

BODY pane:
  name: pane
  mass: 0
  location: {position: {x: 2, y: 0, z: 1}, orientation: {r: 0, p: 0, y: 0}}
  visual parts:
    - shape: box
      geometry: {x: 0.01, y: 1, z: 1}
      offset: {position: {x: 0, y: 0, z: 0}, orientation: {r: 0, p: 0, y: 0}}
      color rgba: {r: 0.16, g: 0.42, b: 0.78, a: 1}
    - shape: box
      geometry: {x: 0.035, y: 0.05, z: 1.1}
      offset: {position: {x: 0.0125, y: -0.525, z: 0}, orientation: {r: 0, p: 0, y: 0}}
      color rgba: {r: 0.93, g: 0.93, b: 0.92, a: 1}
    - shape: box
      geometry: {x: 0.035, y: 0.05, z: 1.1}
      offset: {position: {x: 0.0125, y: 0.525, z: 0}, orientation: {r: 0, p: 0, y: 0}}
      color rgba: {r: 0.93, g: 0.93, b: 0.92, a: 1}
    - shape: box
      geometry: {x: 0.035, y: 1, z: 0.05}
      offset: {position: {x: 0.0125, y: 0, z: -0.525}, orientation: {r: 0, p: 0, y: 0}}
      color rgba: {r: 0.93, g: 0.93, b: 0.92, a: 1}
    - shape: box
      geometry: {x: 0.035, y: 1, z: 0.05}
      offset: {position: {x: 0.0125, y: 0, z: 0.525}, orientation: {r: 0, p: 0, y: 0}}
      color rgba: {r: 0.93, g: 0.93, b: 0.92, a: 1}
  compound collision shape:
    - shape: box
      geometry: {x: 0.01, y: 1, z: 1}
      offset: {position: {x: 0, y: 0, z: 0}, orientation: {r: 0, p: 0, y: 0}}
  collision margin: 0.0001
  friction: {static: 0.2, rolling: 0}
  restitution: 0

BODY stain_1:
  name: stain_1
  mass: 0
  location: {position: {x: 1.995, y: -0.3, z: 1}, orientation: {r: 0, p: 0, y: 0}}
  visual parts:
    - shape: cylinder
      geometry: {radius: 0.02, height: 0.002, axis: z}
      offset: {position: {x: 0, y: 0, z: 0}, orientation: {r: 0, p: 1.570796, y: 0}}
      color rgba: {r: 0.95, g: 0.5, b: 0.14, a: 1}
  under: BODY pane

BODY stain_2:
  name: stain_2
  mass: 0
  location: {position: {x: 1.995, y: -0.1, z: 1}, orientation: {r: 0, p: 0, y: 0}}
  visual parts:
    - shape: cylinder
      geometry: {radius: 0.02, height: 0.002, axis: z}
      offset: {position: {x: 0, y: 0, z: 0}, orientation: {r: 0, p: 1.570796, y: 0}}
      color rgba: {r: 0.95, g: 0.5, b: 0.14, a: 1}
  under: BODY pane

BODY stain_3:
  name: stain_3
  mass: 0
  location: {position: {x: 1.995, y: 0.1, z: 1}, orientation: {r: 0, p: 0, y: 0}}
  visual parts:
    - shape: cylinder
      geometry: {radius: 0.02, height: 0.002, axis: z}
      offset: {position: {x: 0, y: 0, z: 0}, orientation: {r: 0, p: 1.570796, y: 0}}
      color rgba: {r: 0.95, g: 0.5, b: 0.14, a: 1}
  under: BODY pane

BODY stain_4:
  name: stain_4
  mass: 0
  location: {position: {x: 1.995, y: 0.3, z: 1}, orientation: {r: 0, p: 0, y: 0}}
  visual parts:
    - shape: cylinder
      geometry: {radius: 0.02, height: 0.002, axis: z}
      offset: {position: {x: 0, y: 0, z: 0}, orientation: {r: 0, p: 1.570796, y: 0}}
      color rgba: {r: 0.95, g: 0.5, b: 0.14, a: 1}
  under: BODY pane

BODY sponge:
  name: sponge
  mass: 0.05
  location: {position: {x: -1, y: 0, z: 0.04}, orientation: {r: 0, p: 0, y: 0}}
  inertia: {ix: 3.3e-05, iy: 8.7e-05, iz: 6.7e-05}
  inertial offset: {position: {x: 0, y: 0, z: 0}, orientation: {r: 0, p: 0, y: 0}}
  damping: {linear: 0, angular: 0}
  visual parts:
    - shape: box
      geometry: {x: 0.12, y: 0.04, z: 0.08}
      offset: {position: {x: 0, y: 0, z: 0}, orientation: {r: 0, p: 0, y: 0}}
      color rgba: {r: 0.96, g: 0.78, b: 0.2, a: 1}
  compound collision shape:
    - shape: box
      geometry: {x: 0.12, y: 0.04, z: 0.08}
      offset: {position: {x: 0, y: 0, z: 0}, orientation: {r: 0, p: 0, y: 0}}
  collision margin: 0.0001
  friction: {static: 1, rolling: 0}
  restitution: 0

SENSOR touch: {name: touch, type: Contact, parent: BODY sponge}
