version: 1
forward: +z
floor: 0.0
