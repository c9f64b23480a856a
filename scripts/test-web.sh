#!/usr/bin/env bash
# Builds the site and tests it in headless Chromium, against the pictures of the kagee command that is given.
set -euo pipefail
export KAGEE
KAGEE=$(realpath "${1:?usage: scripts/test-web.sh KAGEE}")
cd "$(dirname "$0")/.."
source scripts/setup.sh

scripts/web.sh
need_wasm_rust
# wgpu's types are Send everywhere but here.
wasm_cargo clippy -- -D warnings -A clippy::arc_with_non_send_sync
[[ -n ${CHROMIUM:-} ]] || need_commands chromium:chromium
# The page's types come from the build, so they are checked here and not with the other scripts'.
npx tsc -p web
node --test --test-concurrency=1 web/tests/*.test.js
