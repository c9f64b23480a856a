#!/usr/bin/env bash
# Renders the demos again, and overwrites their reference images and counts in tests/reference.
set -euo pipefail
cd "$(dirname "$0")/.."
source scripts/setup.sh

need_rust
cargo test --locked --test reference -- --ignored --exact update_references
say "Updated tests/reference; review the images before committing them"
