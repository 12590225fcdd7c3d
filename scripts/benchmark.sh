#!/usr/bin/env bash
# Reruns the timings of docs/benchmarks.md. Run it on a quiet Linux machine that has GNU time.
# A part that lacks its peer or its files in ../shared says so, and the exit code is then 1.
set -uo pipefail
cd "$(dirname "$0")/.."
shared=../shared
rigline=${CARGO_TARGET_DIR:-$PWD/target}/release/rigline
failed=0

part() {
  printf '\n== %s\n' "$1"
  "${@:2}" || { echo "FAILED: $1" && failed=1; }
}

beside_assimp() {
  python3 $shared/conformance/bench.py --convert-tree "'$rigline' convert {in} {out} --to glb $*"
}

cargo bench --locked --no-run --bench '*' || exit
part "Conversion beside assimp" beside_assimp
part "The same with no proof" beside_assimp --no-verify
for bench in convert scale retarget pipeline review; do
  part "$bench" cargo bench -q --locked --bench $bench
done
part "The paper's network beside PyTorch" python3 scripts/compare_speed.py "$rigline"
exit $failed
