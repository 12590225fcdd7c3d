#!/usr/bin/env bash
# Draws the README's gallery: one take of each prompt, with the default seed and settings.
# Usage: scripts/make_gallery.sh target/release/rigline
set -euo pipefail
rigline=$(realpath "$1")
cd "$(dirname "$0")/.."
takes=$(mktemp -d)
trap 'rm -r "$takes"' EXIT

files=()
while read -r rig prompt; do
  # A pane's caption is its file's name.
  files+=("$takes/${prompt// /_}.glb")
  "$rigline" generate "fixtures/$rig.glb" "$prompt" --seed 0 --seconds 2 -o "${files[-1]}"
done <<'PROMPTS'
humanoid she strolls along
quadruped a fox runs
bird a bird flies
fish a fish swims
humanoid he waves hello
insect a beetle marches
snake a snake slithers
lamp the lamp jumps
humanoid he keels over
PROMPTS
"$rigline" preview "${files[@]}" --size 260x220 --overwrite -o docs/images/gallery.gif
