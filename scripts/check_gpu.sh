#!/usr/bin/env bash
# Checks a GPU, from the unpacked bundle of make_gpu_bundle.sh. It needs NVIDIA's driver and CUDA 13.0's libraries.
# Usage: gpu-check/check_gpu.sh [--device cuda:N|cpu]
# Every part runs even if one fails. With cpu, all but the GPU itself is checked.
set -uo pipefail
bundle=$(cd "$(dirname "$0")" && pwd)
[ -d "$bundle/golden" ] || { echo "Run it from the bundle that make_gpu_bundle.sh builds." >&2; exit 2; }
[ $# = 0 ] || [[ $# = 2 && $1 = --device ]] || { echo "Usage: $0 [--device cuda:N|cpu]" >&2; exit 2; }
device=${2:-cuda}
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch" || exit
export RIGLINE_CACHE=$scratch/cache HF_HUB_CACHE=$bundle/hub RIGLINE_GOLDEN=$bundle/golden RIGLINE_GOLDEN_DEVICE=$device

# On a GPU, rigline must find rigline-cuda by itself. On the CPU, rigline-cuda is the one to try.
program=$bundle/rigline
[ "$device" != cpu ] || program=$bundle/rigline-cuda
rigline() { "$program" "$@" --device "$device"; }

recipe() {
  printf 'version: 1\narchitecture: unimate\nname: check\nsteps: 12\nbatch: 8\nrate: 0.001\nnetwork: { %s }\n' "$1" >recipe.yaml
}

part_goldens() {
  "$bundle/rigline_models-tests" --include-ignored golden_ padding_rigs --test-threads 1 \
    --skip golden_text --skip data::golden --skip golden_augmentations
  "$bundle/rigline_nn-tests" --include-ignored golden_ blocks:: graph:: --test-threads 1
}

part_verify() {
  rigline model verify starter
  rigline model verify "$RIGLINE_GOLDEN/network/tiny_model"
  device=$device:f32 rigline model verify "$RIGLINE_GOLDEN/network/tiny_model"
}

part_run() {
  "$program" init demo --demo
  rigline run --project demo
}

part_generate() {
  mkdir clips
  for rig in humanoid quadruped; do
    rigline generate "demo/fixtures/$rig.glb" walks --takes 3 --name walks -o "clips/$rig.glb"
  done
}

part_train_starter() {
  rigline train clips --from starter --steps 6 --pause-after 3 -o tuned
  rigline train clips --from starter --steps 6 -o tuned 2>&1 | tee log
  grep -q 'resuming after step 3' log
  rigline generate clips/humanoid.glb walks --model tuned -o tuned.glb
}

part_train_unimate() {
  recipe 'width: 128, layers: 2, heads: 2, frames: 20, joints: 40'
  rigline train clips --recipe recipe.yaml --pause-after 6 -o paper
  rigline train clips --recipe recipe.yaml -o paper 2>&1 | tee log
  grep -q 'resuming after step 6' log
  rigline generate clips/humanoid.glb walks --model paper --takes 4 --steps 4 -o paper.glb
}

part_out_of_memory() {
  if [ "$device" = cpu ]; then
    recipe 'width: 8192, layers: 64, heads: 64'
    { rigline train clips --recipe recipe.yaml -o huge 2>&1 || true; } | grep 'GB of memory'
  else
    "$bundle/rigline_nn-tests" --ignored on_a_gpu
  fi
}

# Samples a batch of $1 clips, each of which may take $2 seconds on an H100.
clips_within() {
  local seconds
  seconds=$(rigline model bench --takes "$1" --json | sed -n 's/.*"clip_seconds": *\([0-9.e-]*\).*/\1/p')
  echo "$seconds s a clip in a batch of $1, of $2 allowed"
  awk -v seconds="$seconds" -v most="$2" 'BEGIN { exit !(seconds > 0 && seconds <= most) }'
}

part_timings() {
  rigline model bench
  [ "$device" != cpu ] || return 0
  local missed=0
  clips_within 1 0.3 || missed=1
  clips_within 16 0.1 || missed=1
  return $missed
}

failed=
for part in goldens verify run generate train_starter train_unimate out_of_memory timings; do
  printf '\n== %s (%d s in)\n' "$part" "$SECONDS"
  # A part ends at its first failure, which `set -e` does not do on the left of `||`.
  (set -e; "part_$part")
  [ $? = 0 ] || failed+=" $part"
done
printf '\n== %s after %d s\n' "${failed:+FAILED:}${failed:-All passed}" "$SECONDS"
[ -z "$failed" ]
