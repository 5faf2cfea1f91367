bodies: [ball]
sensors: [height]
ball:
  name: ball
  mass: 1
  location: {position: {x: 0, y: 0, z: 2}}
  plugins: [{name: fall counter, below: 0.5}]
height: {name: height, type: Altimeter, parent: ball, noise: 0.001}
