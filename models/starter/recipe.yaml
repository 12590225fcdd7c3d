# How `rigline train` makes the starter model. Copy it, change it and pass it as --recipe.
version: 1

# Recorded in every clip that the model makes.
name: starter
licence: MIT OR Apache-2.0

network: { width: 192, layers: 6 }
seed: 0
steps: 9600
batch: 160
adam_rate: 0.002
muon_rate: 0.008

# The mean and the deviation of the logit of the flow time. A lower mean trains more on noisy motion, where the
# sentence decides.
noise: [-1.4, 1.2]

# How often each kind of lesson is drawn, where the corpus has it. A kind that is not listed has 10, but
# `bends` and `turns` have none.
shares:
  spans: 15 # captioned stretches of capture, whole
  excerpts: 11 # short stretches of takes that show one thing
  events: 16 # jumps, kicks, bows and the like, found and captioned by measurement
  gestures: 10 # the same for arms and heads, set on a body that stands or walks
  travel: 7 # the same for steps and turns
  strides: 4 # cycles that are found in capture
  people: 19 # whole clips of people
  creatures: 21 # whole clips of any other body
  bends: 9 # creatures' idles and walks, with the head, tail or wings bent
  turns: 2 # creatures' walks, bent into turns on the spot

# Other settings, for the steps up to each `until`.
early:
  - { until: 1000, shares: { events: 12, gestures: 8, creatures: 24, bends: 0, turns: 0 } }
  - { until: 3600, shares: { events: 12, gestures: 8, creatures: 24, turns: 0 } }

# A list of `{ name: walk, weight: 1.5 }` under `actions` trains on the clips of those actions alone.
  - { until: 4800, noise: [-1.8, 1.3] }
