#!/usr/bin/env bash
# Reruns the figures of docs/benchmarks.md, but for the judges', which .ci/run gives.
# Usage: scripts/benchmark.sh [PART...]    on a quiet Linux machine with GNU time, assimp and PyTorch
# A part that lacks its peer or its files in ../shared fails, and the others still run.
set -uo pipefail
cd "$(dirname "$0")/.."
shared=$PWD/../shared
rigline=${CARGO_TARGET_DIR:-$PWD/target}/release/rigline
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
export RIGLINE_CACHE=$scratch/cache

bench() { cargo bench -q --locked --bench "$1"; }

part_assimp() {
  for flag in "" --no-verify; do
    python3 "$shared/conformance/bench.py" --convert-tree "'$rigline' convert {in} {out} --to glb $flag" || return
  done
}

part_convert() { bench convert; }
part_scale() { bench scale; }
part_retarget() { bench retarget; }
part_review() { bench review; }
part_training() { python3 scripts/compare_training.py "$rigline"; }
part_direction() { cargo test -q --workspace --test cli benchmark_of_direction -- --ignored --nocapture; }
part_network() { python3 scripts/compare_speed.py "$rigline"; }

part_pipeline() {
  bench pipeline && "$rigline" init --demo "$scratch/demo" && "$rigline" run --project "$scratch/demo" >/dev/null || return
  mkdir -p "$scratch/herd/art"
  for copy in {1..1000}; do cp "$scratch/demo/out/quadruped.glb" "$scratch/herd/art/$copy.glb"; done
  "$rigline" init "$scratch/herd" || return
  for run in first idle; do
    command time --format="1000 characters, $run: %e s" "$rigline" run --project "$scratch/herd" >/dev/null || return
  done
}

part_memory() {
  python3 scripts/formula_model.py "$shared/unimate/golden/network" "$scratch/formula" &&
    "$rigline" model pull flan-t5-base &&
    command time --format="%M kB at most" "$rigline" generate "$shared/conformance/files/fbx/maya_kenney_character_7700_binary.fbx" \
      "An object walks forward." --model "$scratch/formula" --sampler euler --steps 1 -o "$scratch/noise.fbx"
}

part_roles() {
  RIGLINE_NAMES=$shared/retarget/names.jsonl RIGLINE_RIGS=$shared/corpus/rigs \
    cargo test -q --workspace --lib anatomy::scores -- --ignored --nocapture
}

part_checks() {
  "$rigline" check "$shared/corpus/rigs" --json >"$scratch/findings.json"
  python3 scripts/count_findings.py <"$scratch/findings.json"
}

part_damage() {
  mkdir "$scratch/samples"
  local number=0 sample
  while read -r file; do
    sample=$scratch/samples/$((++number)).${file##*.}
    cp "$file" "$sample"
    "$rigline" inspect "$sample" &>/dev/null || rm -f "$sample"
  done < <(find "$shared"/{conformance/files,field-cases} -type f -size -60k | grep -E '\.(fbx|glb|gltf|usd[acz]|bvh)$' | sort)
  RIGLINE_DAMAGE_FILES=12500 RIGLINE_DAMAGE_SAMPLES=$scratch/samples \
    cargo test -q --workspace --test cli damage::no_damaged -- --nocapture &&
    RIGLINE_MUTANTS=3000 cargo test -q --workspace --lib -- damaged garbled
}

cargo bench --locked --no-run --bench '*' || exit
[ $# -gt 0 ] || set -- assimp convert scale retarget pipeline review network training direction memory roles checks damage
failed=0
for part; do
  printf '\n== %s\n' "$part"
  "part_$part" || { echo "FAILED: $part" && failed=1; }
done
exit $failed
