#!/usr/bin/env bash
# Builds for CUDA, and holds a GPU to the golden vectors, to the CPU's output and to the speed marks of an H100.
# Usage: scripts/check_gpu.sh [cuda:N]. RIGLINE_GOLDEN names the vectors' folder.
set -euo pipefail
export RIGLINE_GOLDEN=${RIGLINE_GOLDEN:-$(dirname "$0")/../../shared/unimate/golden}
[ -d "$RIGLINE_GOLDEN/network" ] || { echo "There are no golden vectors in $RIGLINE_GOLDEN." >&2; exit 2; }
RIGLINE_GOLDEN=$(realpath "$RIGLINE_GOLDEN")
cd "$(dirname "$0")/.."
gpu=${1:-cuda}
build=(--release --features cuda --target-dir target/cuda)
rigline=target/cuda/release/rigline

cargo build "${build[@]}"
RIGLINE_GOLDEN_DEVICE=$gpu cargo test "${build[@]}" --lib -p rigline-nn -p rigline-models -- --include-ignored golden_ blocks:: --test-threads 1
for precision in f32 bf16; do
  $rigline model verify "$RIGLINE_GOLDEN/network/tiny_model" --device "$gpu:$precision"
done
$rigline model verify starter --device "$gpu"

# Samples a batch of $1 clips, each of which may take $2 seconds.
clips_within() {
  local seconds
  seconds=$($rigline model bench --device "$gpu" --takes "$1" --json | sed -n 's/.*"clip_seconds": *\([0-9.e-]*\).*/\1/p')
  echo "$seconds s a clip in a batch of $1, of $2 allowed"
  awk -v seconds="$seconds" -v most="$2" 'BEGIN { exit !(seconds > 0 && seconds <= most) }'
}
missed=0
clips_within 1 0.3 || missed=1
clips_within 16 0.1 || missed=1
exit $missed
