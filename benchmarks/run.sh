#!/usr/bin/env bash
# Races kagee against three.js and Bevy, and prints the table. See docs/benchmark.md, or try --help.
set -euo pipefail
repository=$(cd "$(dirname "$0")/.." && pwd)
cd "$repository"
source scripts/setup.sh

need_rust
need_node_modules
have "${CHROMIUM:-chromium}" || install_packages chromium libegl1 libegl-mesa0 libgl1-mesa-dri
compgen -G '/usr/share/vulkan/icd.d/*' >/dev/null || compgen -G '/etc/vulkan/icd.d/*' >/dev/null ||
    [[ $OSTYPE != linux* ]] || install_packages mesa-vulkan-drivers libvulkan1

# Folders in the options are relative to where this was run from.
cd - >/dev/null
node "$repository/benchmarks/race.js" "$@"
