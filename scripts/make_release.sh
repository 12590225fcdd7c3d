#!/usr/bin/env bash
# Builds the release archive for this machine: the programs, the manual, man pages, completions and licences.
# Usage: scripts/make_release.sh [FOLDER]    (default: target/dist)
set -euo pipefail
mkdir -p "${1:-$(dirname "$0")/../target/dist}"
dist=$(cd "${1:-$(dirname "$0")/../target/dist}" && pwd)
cd "$(dirname "$0")/.."

host=$(rustc --print host-tuple)
cargo_home=${CARGO_HOME:-$HOME/.cargo}
version=$(cargo pkgid | sed 's/.*[#@]//')
name=rigline-$version-$host

stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT
top=$stage/$name
rigline=$top/rigline
# Messages name source files, which must not give away the builder's folders.
RUSTFLAGS="${RUSTFLAGS:-} --remap-path-prefix=$cargo_home/registry/src=crates" scripts/build_programs.sh "$top"
mkdir -p "$top/completions"
git ls-files -z README.md CHANGELOG.md 'LICENSE-*' docs 'models/*.md' 'models/*.yaml' | tar -c --null -T - | tar -x -C "$top"
"$rigline" man "$top/man/man1" >/dev/null
for pair in bash:rigline.bash zsh:_rigline fish:rigline.fish powershell:_rigline.ps1; do
  "$rigline" completions "${pair%:*}" >"$top/completions/${pair#*:}"
done

# Most of the crates' licences ask that their notices go with a binary.
cargo tree --locked --features cuda --edges normal,no-proc-macro --prefix none --format '{p} {l}' | sed 's/ (\*)$//' |
  grep -v '^rigline' | sort -u | while read -r crate version licence; do
  printf '\n======== %s %s (%s)\n\n' "$crate" "$version" "$licence"
  find "$cargo_home"/registry/src/*/"$crate-${version#v}" -type f \
    \( -iname 'licen[cs]e*' -o -iname 'copying*' -o -iname 'notice*' \) -print0 | sort -z | xargs -0 cat /dev/null
done >"$top/THIRD-PARTY-LICENCES.txt"

tar -czf "$dist/$name.tar.gz" -C "$stage" "$name"
echo "$dist/$name.tar.gz"
