version: 1
name: tiny
licence: CC0-1.0
steps: 20
batch: 2
network: { width: 32, layers: 1 }
seed: 1
adam_rate: 0.01
muon_rate: 0.02
