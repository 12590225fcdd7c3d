# How `rigline train` makes the starter model. Copy it, change it and pass it as --recipe.
version: 1

# Recorded in every clip that the model makes.
name: starter
licence: MIT OR Apache-2.0

network: { width: 96, layers: 4 }
seed: 0
steps: 5000
batch: 32
adam_rate: 0.003
muon_rate: 0.012

# name:     the `action` of the corpus's clips
# weight:   how often its clips are drawn
# cycle:    for a loop, what sets its rhythm: steps, wings, tail or breath
# airborne: the body does not stand on the floor
# variants: a clip whose first caption has one of these teaches the network about bodies, but not the plain action
actions:
  - { name: idle, weight: 0.7, cycle: breath, variants: [hold, fidget, hind legs, head low, stance, sword, hunched, hovers, belly] }
  - { name: walk, weight: 1, cycle: steps, variants: [back, side, stop, start, hops, bounc, carry, hold, sneak, fire, push, shambl, tall] }
  - { name: run, weight: 1, cycle: steps, variants: [back, side, stop, carry, hold, shoot, breaks, slows, arms held] }
  - { name: jump, weight: 1, variants: [takes off, runs and, while, skip, leaps, long, hops] }
  - { name: attack, weight: 1, variants: [kata, while, fire, jumps, spins, distance, wings, tail] }
  - { name: punch, weight: 1.3, variants: [boxes, lunge] }
  - { name: kick, weight: 1.3 }
  - { name: wave, weight: 2, variants: [traffic] }
  - { name: die, weight: 1, variants: [from the air, belly-up, shuts] }
  - { name: fly, weight: 1.2, cycle: wings, airborne: true, variants: [glide, dive, rises, takes off] }
  - { name: swim, weight: 1.3, cycle: tail, airborne: true, variants: [treads, darts] }
  - { name: hit, weight: 0.25 }
  - { name: eat, weight: 0.25, variants: [drinks, consumes, sitting] }
  - { name: dance, weight: 0.3, variants: [leaps, pirouettes] }
  - { name: nod, weight: 0.2 }
  - { name: shake_head, weight: 0.2 }
  - { name: pick_up, weight: 0.3, variants: [reaches up, runs, walks] }
  - { name: shoot, weight: 0.25, variants: [spell, reloads] }
  - { name: sit, weight: 0.3, variants: [meditates, talks] }
  - { name: crouch, weight: 0.3, variants: [running, walks, runs] }
  - { name: get_up, weight: 0.3, variants: [walks, runs] }
  - { name: land, weight: 0.2 }
  - { name: crawl, weight: 0.3, cycle: steps, variants: [back] }
  - { name: fall, weight: 0.15, cycle: breath, airborne: true, variants: [flops] }
