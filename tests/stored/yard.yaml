namespace: /ambf/env/
bodies:
- link0
- link1
- link2
- link3
- link4
- link5
- link6
- link7
- link8
- link9
- link10
- link11
- link12
- link13
- link14
- link15
- link16
- link17
- link18
- link19
- link20
- a
- b
- pad
- ground
joints:
- joint1
- joint2
- joint3
- joint4
- joint5
- joint6
- joint7
- joint8
- joint9
- joint10
- joint11
- joint12
- joint13
- joint14
- joint15
- joint16
- joint17
- joint18
- joint19
- joint20
sensors:
- skin
- spring
channels:
- radio
link0:
  name: link0
  mass: 0
  location:
    position:
      x: 0.0
      y: 3.0
      z: 1.0
    orientation:
      r: 0.0
      p: 0.0
      y: 0.0
  damping:
    linear: 0.0
    angular: 0.0
  restitution: 0
  inertia:
    ix: 0.01
    iy: 0.01
    iz: 0.01
  friction:
    static: 0.5
    rolling: 0
link1:
  name: link1
  mass: 0.01
  location:
    position:
      x: 0.01
      y: 3.0
      z: 1.0
    orientation:
      r: 0.0
      p: 0.0
      y: 0.0
  damping:
    linear: 0.9
    angular: 0.9
  restitution: 0
  friction:
    static: 0.5
    rolling: 0
  collision shape: capsule
  collision geometry: &id001
    radius: 0.003
    height: 0.02
    axis: x
  solver: ambf
link2:
  name: link2
  mass: 0.01
  location:
    position:
      x: 0.03
      y: 3.0
      z: 1.0
    orientation:
      r: 0.0
      p: 0.0
      y: 0.0
  damping:
    linear: 0.9
    angular: 0.9
  restitution: 0
  friction:
    static: 0.5
    rolling: 0
  collision shape: capsule
  collision geometry: *id001
  solver: ambf
link3:
  name: link3
  mass: 0.01
  location:
    position:
      x: 0.05
      y: 3.0
      z: 1.0
    orientation:
      r: 0.0
      p: 0.0
      y: 0.0
  damping:
    linear: 0.9
    angular: 0.9
  restitution: 0
  friction:
    static: 0.5
    rolling: 0
  collision shape: capsule
  collision geometry: *id001
  solver: ambf
link4:
  name: link4
  mass: 0.01
  location:
    position:
      x: 0.07
      y: 3.0
      z: 1.0
    orientation:
      r: 0.0
      p: 0.0
      y: 0.0
  damping:
    linear: 0.9
    angular: 0.9
  restitution: 0
  friction:
    static: 0.5
    rolling: 0
  collision shape: capsule
  collision geometry: *id001
  solver: ambf
link5:
  name: link5
  mass: 0.01
  location:
    position:
      x: 0.09
      y: 3.0
      z: 1.0
    orientation:
      r: 0.0
      p: 0.0
      y: 0.0
  damping:
    linear: 0.9
    angular: 0.9
  restitution: 0
  friction:
    static: 0.5
    rolling: 0
  collision shape: capsule
  collision geometry: *id001
  solver: ambf
link6:
  name: link6
  mass: 0.01
  location:
    position:
      x: 0.11
      y: 3.0
      z: 1.0
    orientation:
      r: 0.0
      p: 0.0
      y: 0.0
  damping:
    linear: 0.9
    angular: 0.9
  restitution: 0
  friction:
    static: 0.5
    rolling: 0
  collision shape: capsule
  collision geometry: *id001
  solver: ambf
link7:
  name: link7
  mass: 0.01
  location:
    position:
      x: 0.13
      y: 3.0
      z: 1.0
    orientation:
      r: 0.0
      p: 0.0
      y: 0.0
  damping:
    linear: 0.9
    angular: 0.9
  restitution: 0
  friction:
    static: 0.5
    rolling: 0
  collision shape: capsule
  collision geometry: *id001
  solver: ambf
link8:
  name: link8
  mass: 0.01
  location:
    position:
      x: 0.15
      y: 3.0
      z: 1.0
    orientation:
      r: 0.0
      p: 0.0
      y: 0.0
  damping:
    linear: 0.9
    angular: 0.9
  restitution: 0
  friction:
    static: 0.5
    rolling: 0
  collision shape: capsule
  collision geometry: *id001
  solver: ambf
link9:
  name: link9
  mass: 0.01
  location:
    position:
      x: 0.17
      y: 3.0
      z: 1.0
    orientation:
      r: 0.0
      p: 0.0
      y: 0.0
  damping:
    linear: 0.9
    angular: 0.9
  restitution: 0
  friction:
    static: 0.5
    rolling: 0
  collision shape: capsule
  collision geometry: *id001
  solver: ambf
link10:
  name: link10
  mass: 0.01
  location:
    position:
      x: 0.19
      y: 3.0
      z: 1.0
    orientation:
      r: 0.0
      p: 0.0
      y: 0.0
  damping:
    linear: 0.9
    angular: 0.9
  restitution: 0
  friction:
    static: 0.5
    rolling: 0
  collision shape: capsule
  collision geometry: *id001
  solver: ambf
link11:
  name: link11
  mass: 0.01
  location:
    position:
      x: 0.21
      y: 3.0
      z: 1.0
    orientation:
      r: 0.0
      p: 0.0
      y: 0.0
  damping:
    linear: 0.9
    angular: 0.9
  restitution: 0
  friction:
    static: 0.5
    rolling: 0
  collision shape: capsule
  collision geometry: *id001
  solver: ambf
link12:
  name: link12
  mass: 0.01
  location:
    position:
      x: 0.23
      y: 3.0
      z: 1.0
    orientation:
      r: 0.0
      p: 0.0
      y: 0.0
  damping:
    linear: 0.9
    angular: 0.9
  restitution: 0
  friction:
    static: 0.5
    rolling: 0
  collision shape: capsule
  collision geometry: *id001
  solver: ambf
link13:
  name: link13
  mass: 0.01
  location:
    position:
      x: 0.25
      y: 3.0
      z: 1.0
    orientation:
      r: 0.0
      p: 0.0
      y: 0.0
  damping:
    linear: 0.9
    angular: 0.9
  restitution: 0
  friction:
    static: 0.5
    rolling: 0
  collision shape: capsule
  collision geometry: *id001
  solver: ambf
link14:
  name: link14
  mass: 0.01
  location:
    position:
      x: 0.27
      y: 3.0
      z: 1.0
    orientation:
      r: 0.0
      p: 0.0
      y: 0.0
  damping:
    linear: 0.9
    angular: 0.9
  restitution: 0
  friction:
    static: 0.5
    rolling: 0
  collision shape: capsule
  collision geometry: *id001
  solver: ambf
link15:
  name: link15
  mass: 0.01
  location:
    position:
      x: 0.29
      y: 3.0
      z: 1.0
    orientation:
      r: 0.0
      p: 0.0
      y: 0.0
  damping:
    linear: 0.9
    angular: 0.9
  restitution: 0
  friction:
    static: 0.5
    rolling: 0
  collision shape: capsule
  collision geometry: *id001
  solver: ambf
link16:
  name: link16
  mass: 0.01
  location:
    position:
      x: 0.31
      y: 3.0
      z: 1.0
    orientation:
      r: 0.0
      p: 0.0
      y: 0.0
  damping:
    linear: 0.9
    angular: 0.9
  restitution: 0
  friction:
    static: 0.5
    rolling: 0
  collision shape: capsule
  collision geometry: *id001
  solver: ambf
link17:
  name: link17
  mass: 0.01
  location:
    position:
      x: 0.33
      y: 3.0
      z: 1.0
    orientation:
      r: 0.0
      p: 0.0
      y: 0.0
  damping:
    linear: 0.9
    angular: 0.9
  restitution: 0
  friction:
    static: 0.5
    rolling: 0
  collision shape: capsule
  collision geometry: *id001
  solver: ambf
link18:
  name: link18
  mass: 0.01
  location:
    position:
      x: 0.35000000000000003
      y: 3.0
      z: 1.0
    orientation:
      r: 0.0
      p: 0.0
      y: 0.0
  damping:
    linear: 0.9
    angular: 0.9
  restitution: 0
  friction:
    static: 0.5
    rolling: 0
  collision shape: capsule
  collision geometry: *id001
  solver: ambf
link19:
  name: link19
  mass: 0.01
  location:
    position:
      x: 0.37
      y: 3.0
      z: 1.0
    orientation:
      r: 0.0
      p: 0.0
      y: 0.0
  damping:
    linear: 0.9
    angular: 0.9
  restitution: 0
  friction:
    static: 0.5
    rolling: 0
  collision shape: capsule
  collision geometry: *id001
  solver: ambf
link20:
  name: link20
  mass: 0.01
  location:
    position:
      x: 0.39
      y: 3.0
      z: 1.0
    orientation:
      r: 0.0
      p: 0.0
      y: 0.0
  damping:
    linear: 0.9
    angular: 0.9
  restitution: 0
  friction:
    static: 0.5
    rolling: 0
  collision shape: capsule
  collision geometry: *id001
  solver: ambf
a:
  name: a
  mass: 1.0
  location:
    position:
      x: 1.0
      y: 0.0
      z: 0.05
    orientation:
      r: 0.0
      p: 0.0
      y: 0.0
  damping:
    linear: 0.0
    angular: 0.0
  restitution: 0
  friction:
    static: 0.5
    rolling: 0
  collision shape: box
  collision geometry:
    x: 0.1
    y: 0.1
    z: 0.1
b:
  name: b
  mass: 1.0
  location:
    position:
      x: 2.0
      y: 0.0
      z: 0.05
    orientation:
      r: 0.0
      p: 0.0
      y: 0.0
  damping:
    linear: 0.0
    angular: 0.0
  restitution: 0
  friction:
    static: 0.5
    rolling: 0
  collision shape: box
  collision geometry:
    x: 0.1
    y: 0.1
    z: 0.1
pad:
  name: pad
  mass: 0
  location:
    position:
      x: 1.0
      y: 0.0
      z: -0.01
    orientation:
      r: 0.0
      p: 0.0
      y: 0.0
  damping:
    linear: 0.0
    angular: 0.0
  restitution: 0
  inertia:
    ix: 0.01
    iy: 0.01
    iz: 0.01
  friction:
    static: 0.5
    rolling: 0
ground:
  name: ground
  mass: 0
  location:
    position:
      x: 0.0
      y: 0.0
      z: 0.0
    orientation:
      r: 0.0
      p: 0.0
      y: 0.0
  damping:
    linear: 0.0
    angular: 0.0
  restitution: 0
  friction:
    static: 0.5
    rolling: 0
  collision shape: plane
  collision geometry:
    normal:
      x: 0.0
      y: 0.0
      z: 1.0
    offset: 0
joint1:
  name: joint1
  type: revolute
  parent: link0
  child: link1
  parent pivot:
    x: 0.0
    y: 0.0
    z: 0.0
  child pivot:
    x: -0.01
    y: 0.0
    z: 0.0
  parent axis:
    x: 0.0
    y: 1.0
    z: 0.0
  child axis:
    x: 0.0
    y: 1.0
    z: 0.0
joint2:
  name: joint2
  type: revolute
  parent: link1
  child: link2
  parent pivot:
    x: 0.01
    y: 0.0
    z: 0.0
  child pivot:
    x: -0.01
    y: 0.0
    z: 0.0
  parent axis:
    x: 0.0
    y: 1.0
    z: 0.0
  child axis:
    x: 0.0
    y: 1.0
    z: 0.0
joint3:
  name: joint3
  type: revolute
  parent: link2
  child: link3
  parent pivot:
    x: 0.01
    y: 0.0
    z: 0.0
  child pivot:
    x: -0.01
    y: 0.0
    z: 0.0
  parent axis:
    x: 0.0
    y: 1.0
    z: 0.0
  child axis:
    x: 0.0
    y: 1.0
    z: 0.0
joint4:
  name: joint4
  type: revolute
  parent: link3
  child: link4
  parent pivot:
    x: 0.01
    y: 0.0
    z: 0.0
  child pivot:
    x: -0.01
    y: 0.0
    z: 0.0
  parent axis:
    x: 0.0
    y: 1.0
    z: 0.0
  child axis:
    x: 0.0
    y: 1.0
    z: 0.0
joint5:
  name: joint5
  type: revolute
  parent: link4
  child: link5
  parent pivot:
    x: 0.01
    y: 0.0
    z: 0.0
  child pivot:
    x: -0.01
    y: 0.0
    z: 0.0
  parent axis:
    x: 0.0
    y: 1.0
    z: 0.0
  child axis:
    x: 0.0
    y: 1.0
    z: 0.0
joint6:
  name: joint6
  type: revolute
  parent: link5
  child: link6
  parent pivot:
    x: 0.01
    y: 0.0
    z: 0.0
  child pivot:
    x: -0.01
    y: 0.0
    z: 0.0
  parent axis:
    x: 0.0
    y: 1.0
    z: 0.0
  child axis:
    x: 0.0
    y: 1.0
    z: 0.0
joint7:
  name: joint7
  type: revolute
  parent: link6
  child: link7
  parent pivot:
    x: 0.01
    y: 0.0
    z: 0.0
  child pivot:
    x: -0.01
    y: 0.0
    z: 0.0
  parent axis:
    x: 0.0
    y: 1.0
    z: 0.0
  child axis:
    x: 0.0
    y: 1.0
    z: 0.0
joint8:
  name: joint8
  type: revolute
  parent: link7
  child: link8
  parent pivot:
    x: 0.01
    y: 0.0
    z: 0.0
  child pivot:
    x: -0.01
    y: 0.0
    z: 0.0
  parent axis:
    x: 0.0
    y: 1.0
    z: 0.0
  child axis:
    x: 0.0
    y: 1.0
    z: 0.0
joint9:
  name: joint9
  type: revolute
  parent: link8
  child: link9
  parent pivot:
    x: 0.01
    y: 0.0
    z: 0.0
  child pivot:
    x: -0.01
    y: 0.0
    z: 0.0
  parent axis:
    x: 0.0
    y: 1.0
    z: 0.0
  child axis:
    x: 0.0
    y: 1.0
    z: 0.0
joint10:
  name: joint10
  type: revolute
  parent: link9
  child: link10
  parent pivot:
    x: 0.01
    y: 0.0
    z: 0.0
  child pivot:
    x: -0.01
    y: 0.0
    z: 0.0
  parent axis:
    x: 0.0
    y: 1.0
    z: 0.0
  child axis:
    x: 0.0
    y: 1.0
    z: 0.0
joint11:
  name: joint11
  type: revolute
  parent: link10
  child: link11
  parent pivot:
    x: 0.01
    y: 0.0
    z: 0.0
  child pivot:
    x: -0.01
    y: 0.0
    z: 0.0
  parent axis:
    x: 0.0
    y: 1.0
    z: 0.0
  child axis:
    x: 0.0
    y: 1.0
    z: 0.0
joint12:
  name: joint12
  type: revolute
  parent: link11
  child: link12
  parent pivot:
    x: 0.01
    y: 0.0
    z: 0.0
  child pivot:
    x: -0.01
    y: 0.0
    z: 0.0
  parent axis:
    x: 0.0
    y: 1.0
    z: 0.0
  child axis:
    x: 0.0
    y: 1.0
    z: 0.0
joint13:
  name: joint13
  type: revolute
  parent: link12
  child: link13
  parent pivot:
    x: 0.01
    y: 0.0
    z: 0.0
  child pivot:
    x: -0.01
    y: 0.0
    z: 0.0
  parent axis:
    x: 0.0
    y: 1.0
    z: 0.0
  child axis:
    x: 0.0
    y: 1.0
    z: 0.0
joint14:
  name: joint14
  type: revolute
  parent: link13
  child: link14
  parent pivot:
    x: 0.01
    y: 0.0
    z: 0.0
  child pivot:
    x: -0.01
    y: 0.0
    z: 0.0
  parent axis:
    x: 0.0
    y: 1.0
    z: 0.0
  child axis:
    x: 0.0
    y: 1.0
    z: 0.0
joint15:
  name: joint15
  type: revolute
  parent: link14
  child: link15
  parent pivot:
    x: 0.01
    y: 0.0
    z: 0.0
  child pivot:
    x: -0.01
    y: 0.0
    z: 0.0
  parent axis:
    x: 0.0
    y: 1.0
    z: 0.0
  child axis:
    x: 0.0
    y: 1.0
    z: 0.0
joint16:
  name: joint16
  type: revolute
  parent: link15
  child: link16
  parent pivot:
    x: 0.01
    y: 0.0
    z: 0.0
  child pivot:
    x: -0.01
    y: 0.0
    z: 0.0
  parent axis:
    x: 0.0
    y: 1.0
    z: 0.0
  child axis:
    x: 0.0
    y: 1.0
    z: 0.0
joint17:
  name: joint17
  type: revolute
  parent: link16
  child: link17
  parent pivot:
    x: 0.01
    y: 0.0
    z: 0.0
  child pivot:
    x: -0.01
    y: 0.0
    z: 0.0
  parent axis:
    x: 0.0
    y: 1.0
    z: 0.0
  child axis:
    x: 0.0
    y: 1.0
    z: 0.0
joint18:
  name: joint18
  type: revolute
  parent: link17
  child: link18
  parent pivot:
    x: 0.01
    y: 0.0
    z: 0.0
  child pivot:
    x: -0.01
    y: 0.0
    z: 0.0
  parent axis:
    x: 0.0
    y: 1.0
    z: 0.0
  child axis:
    x: 0.0
    y: 1.0
    z: 0.0
joint19:
  name: joint19
  type: revolute
  parent: link18
  child: link19
  parent pivot:
    x: 0.01
    y: 0.0
    z: 0.0
  child pivot:
    x: -0.01
    y: 0.0
    z: 0.0
  parent axis:
    x: 0.0
    y: 1.0
    z: 0.0
  child axis:
    x: 0.0
    y: 1.0
    z: 0.0
joint20:
  name: joint20
  type: revolute
  parent: link19
  child: link20
  parent pivot:
    x: 0.01
    y: 0.0
    z: 0.0
  child pivot:
    x: -0.01
    y: 0.0
    z: 0.0
  parent axis:
    x: 0.0
    y: 1.0
    z: 0.0
  child axis:
    x: 0.0
    y: 1.0
    z: 0.0
skin:
  name: skin
  type: Contact
  parent: b
  location:
    position:
      x: 0.0
      y: 0.0
      z: 0.0
    orientation:
      r: 0.0
      p: 0.0
      y: 0.0
spring:
  name: spring
  type: Resistance
  parent: pad
  location:
    position:
      x: 0.0
      y: 0.0
      z: 0.0
    orientation:
      r: 0.0
      p: 0.0
      y: 0.0
  array:
  - offset:
      x: 0.0
      y: 0.0
      z: 0.0
    direction:
      x: 0.0
      y: 0.0
      z: 1.0
  range: 0.02
radio:
  name: radio
  delay: 0.2
