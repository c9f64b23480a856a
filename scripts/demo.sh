#!/usr/bin/env bash
# Builds kagee, renders the village to target/village.png, and opens it in a window if there is a display.
set -euo pipefail
cd "$(dirname "$0")/.."
source scripts/setup.sh

need_rust
build_kagee release -p kagee-cli
need_adapter

"$kagee" render demo:village -o target/village.png
say "Wrote $PWD/target/village.png"

if [[ $OSTYPE == linux* && -z ${DISPLAY:-}${WAYLAND_DISPLAY:-} ]]; then
    say "There is no display. On a desktop, run: $kagee view demo:village"
    exit
fi
[[ -z ${DISPLAY:-} ]] || need_window_libraries
say "Drag to orbit, scroll to zoom, Space to pause, Esc to close."
"$kagee" view demo:village
