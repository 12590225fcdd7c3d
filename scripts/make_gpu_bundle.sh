#!/usr/bin/env bash
# Builds gpu-check.tar.xz: all that check_gpu.sh needs on a host with a GPU but no Rust and no network.
# Usage: scripts/make_gpu_bundle.sh [FOLDER]    (default: target/dist). RIGLINE_GOLDEN names the golden vectors' folder.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
golden=$(realpath "${RIGLINE_GOLDEN:-$root/../shared/unimate/golden}")
[ -d "$golden/network" ] || { echo "There are no golden vectors in $golden." >&2; exit 2; }
command -v nvcc >/dev/null || { echo "CUDA's nvcc is not on the PATH: see docs/devices.md." >&2; exit 2; }
mkdir -p "${1:-$root/target/dist}"
bundle=$(cd "${1:-$root/target/dist}" && pwd)/gpu-check.tar.xz
cd "$root"

stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT
top=$stage/gpu-check
scripts/build_programs.sh "$top"
cargo test --release --locked --features rigline-nn/cuda --lib -p rigline-nn -p rigline-models --no-run \
  --message-format json | sed -n 's/.*"executable":"\([^"]*\)".*/\1/p' | while read -r tests; do
  crate=$(basename "$tests")
  cp "$tests" "$top/${crate%-*}-tests"
done
strip "$top"/rigline*
cp scripts/check_gpu.sh "$top/"
# The other vectors are of the data path, which runs on the CPU.
mkdir "$top/golden"
cp -r "$golden/network" "$top/golden/"
chmod -R u+w "$top/golden"
python3 scripts/stand_in_text_encoder.py "$top/hub"

# Three of the programs hold the same weights, which only a dictionary this large finds again.
tar -c -C "$stage" gpu-check | xz --x86 --lzma2=preset=6,nice=128,dict=256MiB >"$bundle"
du -m "$bundle"
