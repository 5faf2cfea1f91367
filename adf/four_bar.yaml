# A four-bar linkage with a driven crank.
# It lies in the x-z plane: frame 0.25 m, crank 0.1 m, coupler 0.3 m, rocker 0.2 m.
# Each bar lies along its own x, so the crank's and the rocker's positions are their angles above the frame.
namespace: /ambf/env/four_bar/
ignore inter-collision: true
bodies: [BODY frame, BODY crank, BODY coupler, BODY rocker]
joints: [JOINT crank, JOINT rocker, JOINT crank pin, JOINT rocker pin]

axis: &axis {x: 0, y: -1, z: 0}

BODY frame:
  name: frame
  mass: 0
  location: {position: {x: 0, y: -0.6, z: 0.2}}
  compound shape: &frame
    - {shape: box, geometry: {x: 0.31, y: 0.02, z: 0.22}, offset: {position: {x: 0.125, y: 0.016, z: -0.09}}}
  compound collision shape: *frame
  color: black

BODY crank:
  name: crank
  mass: 0.1
  location: {position: {x: 0, y: -0.6, z: 0.2}, orientation: {r: 0, p: -1.570796, y: 0}}
  inertial offset: {position: {x: 0.05, y: 0, z: 0}}
  compound shape: &crank
    - {shape: box, geometry: {x: 0.12, y: 0.01, z: 0.02}, offset: {position: {x: 0.05, y: 0, z: 0}}}
  compound collision shape: *crank
  color: red

BODY coupler:
  name: coupler
  mass: 0.3
  location: {position: {x: 0, y: -0.6, z: 0.3}, orientation: {r: 0, p: -0.329656, y: 0}}
  inertial offset: {position: {x: 0.15, y: 0, z: 0}}
  compound shape: &coupler
    - {shape: box, geometry: {x: 0.32, y: 0.01, z: 0.02}, offset: {position: {x: 0.15, y: -0.011, z: 0}}}
  compound collision shape: *coupler
  color: white

BODY rocker:
  name: rocker
  mass: 0.2
  location: {position: {x: 0.25, y: -0.6, z: 0.2}, orientation: {r: 0, p: -1.400747, y: 0}}
  inertial offset: {position: {x: 0.1, y: 0, z: 0}}
  compound shape: &rocker
    - {shape: box, geometry: {x: 0.22, y: 0.01, z: 0.02}, offset: {position: {x: 0.1, y: 0, z: 0}}}
  compound collision shape: *rocker
  color: blue

JOINT crank:
  name: crank
  type: revolute
  parent: BODY frame
  child: BODY crank
  parent pivot: {x: 0, y: 0, z: 0}
  child pivot: {x: 0, y: 0, z: 0}
  parent axis: *axis
  child axis: *axis
  brake: true

JOINT rocker:
  name: rocker
  type: revolute
  parent: BODY frame
  child: BODY rocker
  parent pivot: {x: 0.25, y: 0, z: 0}
  child pivot: {x: 0, y: 0, z: 0}
  parent axis: *axis
  child axis: *axis

JOINT crank pin:
  name: crank_pin
  type: revolute
  parent: BODY crank
  child: BODY coupler
  parent pivot: {x: 0.1, y: 0, z: 0}
  child pivot: {x: 0, y: 0, z: 0}
  parent axis: *axis
  child axis: *axis
  passive: true

JOINT rocker pin:
  name: rocker_pin
  type: revolute
  parent: BODY coupler
  child: BODY rocker
  parent pivot: {x: 0.3, y: 0, z: 0}
  child pivot: {x: 0.2, y: 0, z: 0}
  parent axis: *axis
  child axis: *axis
  passive: true
