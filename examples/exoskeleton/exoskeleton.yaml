# An elbow exoskeleton, and a weight in the hand. Load human_arm first: the joints refer to its bodies.
# Pivots are in those bodies' own frames, where y runs up the bone and z is the elbow's axis.
namespace: /ambf/env/exoskeleton/
ignore inter-collision: true
bodies: [upper, lower, weight]
joints: [upper strap, motor, lower strap, grip]

upper:
  name: upper
  mass: 0.6
  inertia: {ix: 0.002, iy: 0.001, iz: 0.002}
  location: &elbow {position: {x: 0, y: 0, z: 1.1}, orientation: {r: 1.5707963, p: 0, y: 0}}
  inertial offset: {position: {x: 0, y: 0.05, z: 0.05}}
  visual parts:
    - {shape: box, geometry: {x: 0.025, y: 0.16, z: 0.006}, offset: {position: {x: 0, y: 0.08, z: 0.05}}, color rgba: &slate {r: 0.24, g: 0.27, b: 0.32, a: 1}}
    - {shape: cylinder, geometry: {radius: 0.035, height: 0.025, axis: z}, offset: {position: {x: 0, y: 0, z: 0.06}}, color rgba: &orange {r: 0.95, g: 0.5, b: 0.14, a: 1}}
    - {shape: cylinder, geometry: {radius: 0.05, height: 0.03, axis: y}, offset: {position: {x: 0, y: 0.14, z: 0}}, color rgba: &cuff {r: 0.24, g: 0.27, b: 0.32, a: 0.4}}
lower:
  name: lower
  mass: 0.3
  inertia: {ix: 0.001, iy: 0.0005, iz: 0.001}
  location: {position: {x: 0, y: 0, z: 1.1}, orientation: &bent {r: 1.5707963, p: -0.3, y: 0}}
  inertial offset: {position: {x: 0, y: -0.1, z: 0.04}}
  visual parts:
    - {shape: box, geometry: {x: 0.025, y: 0.2, z: 0.006}, offset: {position: {x: 0, y: -0.1, z: 0.042}}, color rgba: *orange}
    - {shape: cylinder, geometry: {radius: 0.042, height: 0.03, axis: y}, offset: {position: {x: 0, y: -0.18, z: 0}}, color rgba: *cuff}
weight:
  name: weight
  mass: 4
  inertia: {ix: 0.006, iy: 0.006, iz: 0.006}
  location: {position: {x: 0.14, y: 0, z: 0.8}, orientation: *bent}
  visual parts: [{shape: sphere, geometry: {radius: 0.045}, color rgba: *slate}]

upper strap:
  {name: upper_strap, type: fixed, parent: BODY humerus, child: upper, parent pivot: {x: 0, y: -0.3, z: 0},
   child pivot: &zero {x: 0, y: 0, z: 0}, parent axis: &z {x: 0, y: 0, z: 1}, child axis: *z}
motor: {name: motor, type: revolute, parent: upper, child: lower, parent pivot: *zero, child pivot: *zero, parent axis: *z, child axis: *z}
lower strap:
  {name: lower_strap, type: fixed, parent: BODY forearm, child: lower, parent pivot: *zero, child pivot: *zero,
   parent axis: *z, child axis: *z}
grip:
  {name: grip, type: fixed, parent: BODY forearm, child: weight, parent pivot: {x: 0.05, y: -0.32, z: 0}, child pivot: *zero,
   parent axis: *z, child axis: *z}
