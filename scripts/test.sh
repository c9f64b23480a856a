#!/usr/bin/env bash
# Checks formatting and lints, and runs the tests.
# With --all, on Linux, it also tests the Bevy plugin, lints the JavaScript, compares maps with Tiled,
# runs the tests on OpenGL, drives the real window under Xvfb, and tests the web build in Chromium.
set -euo pipefail
cd "$(dirname "$0")/.."
source scripts/setup.sh

if [[ $* != "" && $* != --all ]]; then
    echo "usage: scripts/test.sh [--all]" >&2
    exit 2
fi

# One choice of crates throughout, so that no dependency is built twice with different features.
crates=()
[[ $* == --all ]] && crates=(--workspace)

need_rust
[[ $* != --all ]] || need_node_modules
need_commands shellcheck:shellcheck ffmpeg:ffmpeg
cargo fmt --version &>/dev/null || rustup component add rustfmt
cargo clippy --version &>/dev/null || rustup component add clippy

say "Checking format and lints"
cargo fmt --all --check
cargo fmt --manifest-path fuzz/Cargo.toml --check
shellcheck -x scripts/*.sh scripts/exports/make.sh fuzz/run.sh benchmarks/run.sh .ci/run
cargo clippy --locked ${crates[@]+"${crates[@]}"} --all-targets -- -D warnings

if [[ $* == --all ]]; then
    npm run --silent lint
    # The benchmark is a workspace of its own, and to lint it would build Bevy again.
    cargo fmt --manifest-path benchmarks/Cargo.toml --all --check
    cargo fmt --manifest-path web/bindgen/Cargo.toml --check
    # fuzz/ is a separate workspace with no committed lock file, so nothing else compiles it.
    cargo clippy --manifest-path fuzz/Cargo.toml --target-dir target -- -D warnings
    # Maps are compared with Tiled's own pictures of them, where it is installed.
    need_commands tmxrasterizer:tiled
fi

build_kagee debug ${crates[@]+"${crates[@]}"} --all-targets
if [[ $OSTYPE == linux* ]]; then
    # The tests of adapter selection need both back ends, and Bevy's own shaders do not compile on OpenGL.
    WGPU_BACKEND=vulkan need_adapter
    WGPU_BACKEND=gl need_adapter
fi
need_adapter
say "Testing"
cargo test --locked ${crates[@]+"${crates[@]}"} --no-fail-fast

if [[ $* == --all ]]; then
    say "Testing on OpenGL"
    # Every test but Bevy's. `--exclude` would change the dependencies' features, and build them again.
    tests=(--lib --bins)
    for test in crates/kagee*/tests/*/main.rs; do
        tests+=(--test "$(basename "$(dirname "$test")")")
    done
    WGPU_BACKEND=gl cargo test --locked --workspace --no-fail-fast "${tests[@]}"

    say "Testing the window"
    need_commands xvfb-run:xvfb xauth:xauth xdotool:xdotool import:imagemagick
    need_window_libraries
    for backend in vulkan gl; do
        # Without -noreset the server restarts as its last client leaves, and drops one that is just connecting.
        WGPU_BACKEND=$backend xvfb-run -a -s "-noreset -screen 0 1280x720x24" scripts/test-window.sh "$(dirname "$kagee")"
    done

    say "Testing in a browser"
    scripts/test-web.sh "$kagee"
fi
say "All passed"
