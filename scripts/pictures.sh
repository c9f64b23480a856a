#!/usr/bin/env bash
# Renders every picture in the manual again, or those that are named.
set -euo pipefail
cd "$(dirname "$0")/.."
source scripts/setup.sh

need_rust
build_kagee release -p kagee-cli
need_adapter
cargo run --locked --release -q -p kagee-demos --example export -- "$scratch/art" >/dev/null
cp docs/scenes/*.toml docs/shaders/* "$scratch/art"
# The tutorial's scene is its TOML blocks, one after another.
awk '/^```/ { inside = /toml/; next } inside' docs/tutorial.md >"$scratch/walk.toml"

while read -r name input size time; do
    [[ $# == 0 || " $* " == *" $name "* ]] || continue
    [[ $input == demo:* ]] || input=$scratch/art/$input
    "$kagee" render "$input" -o "docs/images/$name.png" --size "$size" --time "$time"
done <docs/scenes/pictures.txt
