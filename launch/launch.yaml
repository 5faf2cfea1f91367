world config: ../adf/world/world.yaml
color config: ../adf/world/colors.yaml
multibody configs:
  - ../adf/four_bar.yaml     # 0
  - ../adf/arm.yaml          # 1
  - ../adf/car.yaml          # 2
  - ../adf/tweezers.yaml     # 3
  - ../adf/soft_bodies.yaml  # 4
