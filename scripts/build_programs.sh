#!/usr/bin/env bash
# Builds rigline into FOLDER, and rigline-cuda beside it if CUDA's nvcc is on the PATH.
# Usage: scripts/build_programs.sh FOLDER
set -euo pipefail
mkdir -p "${1:?name a folder}"
folder=$(cd "$1" && pwd)
cd "$(dirname "$0")/.."

suffix=
[[ $(rustc --print host-tuple) != *windows* ]] || suffix=.exe
build() {
  cargo build --release --locked "${@:2}"
  cp "${CARGO_TARGET_DIR:-target}/release/rigline$suffix" "$folder/$1$suffix"
}

if command -v nvcc >/dev/null; then
  build rigline-cuda --features cuda
else
  echo "There is no nvcc on the PATH, so rigline-cuda is left out." >&2
fi
build rigline
