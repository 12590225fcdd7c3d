#!/usr/bin/env bash
# Fuzzes the reader of each kind of file with libFuzzer, and the writers with what it accepts. Needs a C++ compiler.
# Usage: scripts/fuzz.sh [SECONDS [KIND...]]    (default: 300 s for each kind)
# target/fuzz/KIND/ has the inputs to start from and keeps the new ones. Inputs that fail go to target/fuzz/failed/.
set -euo pipefail
cd "$(dirname "$0")/.."
seconds=${1:-300}
[ $# -gt 1 ] || set -- "$seconds" bvh fbx glb gltf usda usdc usdz
target=${CARGO_TARGET_DIR:-$PWD/target}
host=$(rustc --print host-tuple)

flags="--cfg fuzzing -Coverflow-checks -Cpasses=sancov-module"
for option in level=4 inline-8bit-counters pc-table trace-compares; do flags+=" -Cllvm-args=-sanitizer-coverage-$option"; done
RUSTFLAGS=$flags cargo build -q --locked --release --target "$host" -p rigline-fuzz --features libfuzzer --examples

# Under the usual limits, the time would go to small files that ask for long clips.
export RIGLINE_MAX_FRAMES=2000 RIGLINE_MAX_KEYS=50000 RIGLINE_MAX_UNPACKED_MB=16
failed=0
for kind in "${@:2}"; do
  inputs=$target/fuzz/$kind
  mkdir -p "$inputs" "$target/fuzz/failed"
  { find formats tests ../shared/{conformance/files,field-cases} -type f -name "*.$kind" -size -60k 2>/dev/null || true; } | xargs -rd '\n' cp -ft "$inputs"
  RIGLINE_FUZZ_KIND=$kind "$target/$host/release/examples/round_trip" "$inputs" -max_total_time="$seconds" -timeout=20 \
    -verbosity=0 -print_funcs=0 -print_final_stats=1 -artifact_prefix="$target/fuzz/failed/$kind-" || failed=1
done
exit $failed
