namespace: /ambf/env/
gravity: {x: 0, y: 0, z: -9.81}
environment: floor.yaml
