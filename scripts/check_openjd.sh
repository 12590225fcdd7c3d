#!/usr/bin/env bash
# Runs the demo through `openjd run`, and compares the exports with a local run's.
# Usage: scripts/check_openjd.sh PATH_TO_RIGLINE. It needs `pip install openjd-cli`.
set -euo pipefail
rigline=$(realpath "$1")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
export RIGLINE_CACHE=$work/cache

farm="the farm's copy"
"$rigline" init --demo local
"$rigline" init --demo "$farm"
"$rigline" run --project local | tail -1

"$rigline" farm openjd --shards 4 --project "$farm" >"$farm/template.json"
openjd check "$farm/template.json"
openjd run "$farm/template.json" -p Rigline="$rigline" >log || { cat log; exit 1; }

grep 'made [0-9]* take' log
grep 'made [0-9]* take' log | tail -1 | grep -q 'made 0 takes, wrote 0 files'
diff -r local/out "$farm/out"
echo "OpenJD's $(find "$farm/out" -type f | wc -l) exports equal those of a local run"
