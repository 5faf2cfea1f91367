"""The generator of the library's robots, grippers, puzzles, soft bodies and scenes: `python -m modelling`."""
