# `rigline run` animates the ten sample rigs and writes them to out/. docs/config.md describes every key.
version: 1

assets:
  root: fixtures

# The best take that passes its checks is exported. With `required`, a person must approve it first.
approval: automatic

jobs:
  bird:
    assets: bird.glb
    generate:
      prompts: { fly: a bird flies, idle: a bird stands still, walk: a bird walks }
  chest:
    assets: chest.glb
    generate:
      prompts: { open: a chest opens }
  fish:
    assets: fish.glb
    generate:
      prompts: { swim: a fish swims }
  humanoid:
    assets: humanoid.glb
    generate:
      prompts:
        idle: a person stands still
        jump: a person jumps
        run: a person runs
        walk: a person walks
        wave: a person waves
  insect:
    assets: insect.glb
    generate:
      prompts: { attack: an insect attacks, walk: an insect walks }
  lamp:
    assets: lamp.glb
    generate:
      prompts: { jump: a lamp jumps, walk: a lamp walks }
  quadruped:
    assets: quadruped.glb
    generate:
      prompts: { idle: a dog stands still, run: a dog runs, walk: a dog walks }
  robot_arm:
    assets: robot_arm.glb
    generate:
      prompts: { reach: a robot arm reaches forward }
  snake:
    assets: snake.glb
    generate:
      prompts: { attack: a snake attacks, slither: a snake slithers }
      # Two seeds for each prompt. The better take wins.
      takes: 2
  windmill:
    assets: windmill.glb
    generate:
      prompts: { spin: a windmill spins }
      loop: true

exports:
  - path: out/{asset}.glb
