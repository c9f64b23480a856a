#!/usr/bin/env bash
# Times `kagee view` on the village, from a save of its scene file to the new picture in the window.
# Usage: xvfb-run -a -s "-noreset -screen 0 1280x720x24" scripts/time-reload.sh target/release/kagee [OPTIONS OF VIEW]
set -euo pipefail
# shellcheck source=scripts/window.sh
. "$(dirname "$0")/window.sh"
kagee=$(realpath "$1")
enter_scratch_folder

launch village "$kagee" view demo:village "${@:2}"
xdotool key space ctrl+s
expect "the demo is saved as files" grep -q "saved village" log
expect "it is at rest" is_idle
reloads() { [[ $(grep -c "reloaded in" log) -ge $1 ]]; }
for save in {1..11}; do
    sed -i "s/^ambient = .*/ambient = \"#1c24$((40 + save))\"/" village/village.toml
    expect "save $save is shown" reloads "$save"
    expect "it is at rest" is_idle
done >/dev/null
sed -n 's/.*reloaded in \([0-9]*\) ms/\1/p' log | sort -n | xargs | awk '{ print "save to picture: median " $6 " ms, from " $1 " to " $NF }'
