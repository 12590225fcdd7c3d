# What `rigline run` does. `rigline init --schema` prints a JSON Schema of this file for your editor.
version: 1

assets:
  root: {root}
  # Lines as in a .gitignore.
  ignore: []
{bvh}
# A clip that passes its checks is exported. With `required`, a person must approve it first.
approval: automatic

# `rigline run --write-baseline` lists today's faults here, so that only new ones fail.
baseline: rigline-baseline.json

jobs:
  # Checks each asset and its clips.
  convert:
    convert: {{}}
{jobs}
  # New clips from sentences.
  # moves:
  #   assets: {example}
  #   generate:
  #     prompts: {{ new_walk: a person walks }}
  #     takes: 3
  #   repairs: [ground, lock_feet]
  #   approval: required

  # The clips of some assets on others.
  # shared:
  #   assets: {example}
  #   retarget:
  #     from: "mocap/**"
  #     name: "{{asset}}_{{clip}}"

# Severities and limits. Later entries win.
# checks:
#   - assets: "*"
#     rules:
#       foot_slide: {{ severity: warning }}

exports:
  - path: "{out}/{{folder}}/{{asset}}.glb"
