#!/usr/bin/env bash
# Fuzzes each target that is named, or all of them, for ten minutes or FUZZ_SECONDS. Findings go to fuzz/artifacts.
set -euo pipefail
cd "$(dirname "$0")/.."
source scripts/setup.sh

need_rust
cargo fuzz --version &>/dev/null || cargo install --locked cargo-fuzz

# Prints the small files that a target starts from. Those in ../shared/data are used if they are there.
seeds() {
    case $1 in
    atlas) find fuzz/fragments -name 'atlas-*.json' ;;
    bake) find crates -name '*.kageebake' ;;
    ldtk) find fuzz/fragments ../shared/data -name '*.ldtk' -size -64k ;;
    tiled_json) find fuzz/fragments -name '*.tmj' ;;
    map) find fuzz/fragments ../shared/data -name '*.tmx' -size -8k ;;
    model) find crates/kagee-assets/tests/exports ../shared/data/{vrm,vrma,gltf} -regex '.*\.\(glb\|gltf\|vrma?\|ktx2\)' -size -32k ;;
    scene) find fuzz/fragments docs/scenes crates/kagee-demos/scenes -name '*.toml' -size -8k ;;
    esac 2>/dev/null || true
}

(($#)) || set -- scene model atlas bake map tiled_json ldtk
for target; do
    say "Fuzzing $target"
    mkdir -p "fuzz/corpus/$target"
    seeds "$target" | while read -r file; do cp "$file" "fuzz/corpus/$target/$(cksum <"$file" | tr ' ' -)"; done
    # kagee has no unsafe code for a sanitizer to watch. Debug assertions bring overflow checks.
    RUSTC_BOOTSTRAP=1 cargo fuzz run --sanitizer none --debug-assertions "$target" -- \
        -max_total_time="${FUZZ_SECONDS:-600}" -max_len=65536 -timeout=20 -rss_limit_mb=3072 -print_final_stats=1
done
