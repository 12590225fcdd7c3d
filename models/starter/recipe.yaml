# How `rigline train` makes the starter model. Copy it, change it and pass it as --recipe.
version: 1

# Recorded in every clip that the model makes.
name: starter
licence: MIT OR Apache-2.0

network: { width: 96, layers: 4 }
seed: 0
steps: 9000
batch: 32
adam_rate: 0.0025
muon_rate: 0.009

# name:     the `action` of the corpus's clips
# weight:   how often its clips are drawn
# cycle:    for a loop, what sets its rhythm: steps, wings, tail or breath
# traits:   airborne (it does not stand on the floor), brisk (the boldest draw is preferred),
#           lasting (it goes on as long as wanted), turning (a curved walk)
# manners:  what a prompt may add to it
# variants: a clip whose first caption has one of these teaches the network about bodies, but not the plain action
actions:
  - { name: idle, weight: 0.7, cycle: breath, manners: [slow, fast], variants: [hold, fidget, hind legs, head low, stance, sword, hunched, hovers, belly] }
  - { name: walk, weight: 1.2, cycle: steps, manners: [slow, fast, backward, sideways], variants: [side, stop, start, hops, bounc, carry, hold, sneak, fire, push, shambl, tall] }
  - { name: run, weight: 1.4, cycle: steps, manners: [slow, fast, backward, sideways], variants: [side, stop, carry, hold, shoot, breaks, slows, arms held] }
  - { name: turn, weight: 0.3, traits: [turning], manners: [slow, fast, left, right], variants: [runs] }
  - { name: jump, weight: 1.3, traits: [brisk], manners: [slow, fast, high, low], variants: [takes off, runs and, while, skip, leaps, long, hops] }
  - { name: attack, weight: 1, traits: [brisk], manners: [slow, fast, left, right], variants: [kata, while, fire, jumps, spins, distance, wings, tail] }
  - { name: punch, weight: 1.3, traits: [brisk], manners: [slow, fast, left, right], variants: [boxes, lunge] }
  - { name: kick, weight: 1.5, traits: [brisk], manners: [slow, fast, left, right, high, low] }
  - { name: wave, weight: 2.5, traits: [brisk, lasting], manners: [slow, fast, left, right], variants: [traffic] }
  - { name: die, weight: 1.1, manners: [slow, fast], variants: [from the air, belly-up, shuts] }
  - { name: fly, weight: 1.2, cycle: wings, traits: [airborne], manners: [slow, fast], variants: [glide, dive, rises, takes off] }
  - { name: swim, weight: 1.3, cycle: tail, traits: [airborne], manners: [slow, fast], variants: [treads, darts] }
  - { name: hit, weight: 0.25, traits: [brisk] }
  - { name: eat, weight: 0.25, traits: [lasting], variants: [drinks, consumes, sitting] }
  - { name: dance, weight: 0.3, traits: [lasting], manners: [slow, fast], variants: [leaps, pirouettes] }
  - { name: nod, weight: 0.2, traits: [brisk] }
  - { name: shake_head, weight: 0.2, traits: [brisk] }
  - { name: pick_up, weight: 0.3, manners: [left, right], variants: [reaches up, runs, walks] }
  - { name: shoot, weight: 0.25, variants: [spell, reloads] }
  - { name: sit, weight: 0.3, variants: [meditates, talks] }
  - { name: crouch, weight: 0.3, variants: [running, walks, runs] }
  - { name: get_up, weight: 0.3, variants: [walks, runs] }
  - { name: land, weight: 0.2 }
  - { name: crawl, weight: 0.35, cycle: steps, manners: [slow, fast, backward] }
  - { name: fall, weight: 0.15, cycle: breath, traits: [airborne], variants: [flops] }
  - { name: work, weight: 0.25, traits: [lasting], variants: [kneels, themselves] }
  - { name: gesture, weight: 0.25, traits: [lasting], variants: [bows, swings, dizzily, powers, shivers] }
  - { name: exercise, weight: 0.3, traits: [lasting], variants: [basketball, -ups] }
