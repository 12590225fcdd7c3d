# What holds in a folder with no pipeline.yaml: no jobs, and exports in each asset's own format.
version: 1
exports:
  - { assets: ["*.glb", "*.gltf"], path: "rigline-out/{folder}/{asset}.glb" }
  - { assets: "*.vrm", path: "rigline-out/{folder}/{asset}.vrm" }
  - { assets: "*.vrma", path: "rigline-out/{folder}/{asset}.vrma" }
  - { assets: "*.fbx", path: "rigline-out/{folder}/{asset}.fbx" }
  - { assets: ["*.usd", "*.usda", "*.usdc", "*.usdz"], path: "rigline-out/{folder}/{asset}.usdc" }
  - { assets: "*.bvh", path: "rigline-out/{folder}/{asset}@{clip}.bvh" }
