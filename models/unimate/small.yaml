# The paper's network, small enough to train on a CPU:
#   rigline train CORPUS --recipe models/unimate/small.yaml -o my-model
# A key that is left out has the value of the authors' own run, which is in brackets.
version: 1
architecture: unimate
name: unimate-small
# Recorded in every clip that the model makes. With --from, the licence of that model is recorded too.
licence: that of its corpus

# Leave this out with --from, which keeps that model's sizes.
network:
  width: 64 # [512] A multiple of 4, and of twice the heads.
  layers: 3 # [10]
  heads: 2 # [8]
  frames: 40 # [60] The window, at 30 frames a second.
  joints: 30 # [70] Larger rigs lose their smallest joints, in training and in use.

seed: 1
steps: 10000 # [100000]
batch: 8 # [16]
rate: 0.002 # [0.0001] AdamW's, at its height after the first 3% of the steps.
augment: true # Add, remove, merge and stretch joints at random.
