version: 1
name: tiny
licence: CC0-1.0
steps: 20
batch: 2
architecture: unimate
network: { width: 16, layers: 1, heads: 2, frames: 12 }
rate: 0.01
