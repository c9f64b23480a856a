# shellcheck shell=bash
# Sourced by the other scripts, from the repository's root. Installs only what is found to be missing.

say() { printf '==> %s\n' "$*" >&2; }

have() { command -v "$1" >/dev/null; }

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
# Mesa complains on every run without it.
export XDG_RUNTIME_DIR=${XDG_RUNTIME_DIR:-$scratch}

# Installs Debian packages. Where it cannot, it names them and fails.
install_packages() {
    local root=()
    if ((EUID != 0)); then
        root=(sudo)
        # With nobody at a terminal, fail rather than wait for a password.
        [[ -t 0 ]] || root+=(-n)
    fi
    if have apt-get && "${root[@]}" true; then
        say "Installing $*"
        # One broken source need not stop the others from serving.
        [[ -e $scratch/updated ]] || "${root[@]}" apt-get update -qq || true
        touch "$scratch/updated"
        "${root[@]}" env DEBIAN_FRONTEND=noninteractive \
            apt-get install -qq -y --no-install-recommends -o DPkg::Lock::Timeout=120 "$@" >/dev/null && return
    fi
    say "Install these Debian packages, or your system's equivalents, and run this again: $*"
    return 1
}

# Takes COMMAND:PACKAGE pairs, and installs the packages whose commands are missing.
need_commands() {
    local pair missing=()
    for pair in "$@"; do
        have "${pair%%:*}" || missing+=("${pair##*:}")
    done
    ((${#missing[@]} == 0)) || install_packages "${missing[@]}"
}

# Usage: has_version COMMAND MINIMUM. Succeeds if `COMMAND --version` reports MINIMUM or later.
has_version() {
    [[ $("$1" --version 2>/dev/null) =~ [0-9]+(\.[0-9]+)+ ]] &&
        printf '%s\n' "$2" "${BASH_REMATCH[0]}" | sort -C -t . -k 1,1n -k 2,2n -k 3,3n
}

need_rust() {
    have cargo || PATH=${CARGO_HOME:-$HOME/.cargo}/bin:$PATH
    if ! have cargo || ! has_version rustc 1.100; then
        say "kagee needs Rust 1.100 or later; found $(rustc --version 2>/dev/null || echo none)."
        say "Run \`rustup update stable\`, or install Rust from https://rustup.rs, and run this again."
        return 1
    fi
    # The mesh simplifier is C++.
    [[ $OSTYPE != linux* ]] || need_commands cc:gcc c++:g++
}

# Selects the toolchain for wasm_cargo: rustup's, or conda-forge's if rustup cannot add the wasm32 target.
need_wasm_rust() {
    need_rust
    # The mesh simplifier is C++, and gcc has no wasm32.
    need_commands clang:clang llvm-ar:llvm
    local target=wasm32-unknown-unknown version=1.96.0
    local fallback_directory=${XDG_CACHE_HOME:-$HOME/.cache}/kagee/rust-$version
    [[ -d $(rustc --print target-libdir --target $target) ]] && return
    if [[ ! -d $fallback_directory/lib/rustlib/$target ]]; then
        have rustup && rustup target add $target && return
        if ! have micromamba; then
            say "Run \`rustup target add $target\`, or install micromamba, and run this again."
            return 1
        fi
        say "Installing Rust for wasm32 from conda-forge into $fallback_directory"
        micromamba create -q -y -p "$fallback_directory" -c conda-forge rust=$version rust-std-$target=$version
    fi
    wasm_fallback_bin=$fallback_directory/bin
}

# Runs one of cargo's commands on the web's crate.
wasm_cargo() {
    local options=(--locked --target-dir target --target wasm32-unknown-unknown --profile web -p kagee-web)
    # conda-forge's newest Rust with the wasm32 target is older than the manifests' rust-version.
    [[ -z ${wasm_fallback_bin:-} ]] || options+=(--ignore-rust-version)
    PATH=${wasm_fallback_bin:+$wasm_fallback_bin:}$PATH cargo "$1" "${options[@]}" "${@:2}"
}

need_node_modules() {
    if ! have npm || ! has_version node 26; then
        say "kagee's scripts need Node.js 26 or later, with npm; found $(node --version 2>/dev/null || echo none)."
        say "Install it from https://nodejs.org, and run this again."
        return 1
    fi
    [[ node_modules/.package-lock.json -nt package-lock.json ]] || npm ci --no-audit --no-fund --silent
}

# Builds the command with cargo's "debug" or "release" profile, and sets $kagee to it.
build_kagee() {
    local profile=$1
    shift
    say "Building"
    cargo build --locked --profile "${profile/debug/dev}" "$@"
    kagee=$(cargo metadata --format-version 1 --no-deps | sed 's/.*"target_directory":"\([^"]*\)".*/\1/')/$profile/kagee
}

# Installs Mesa's software driver for the back end that WGPU_BACKEND names, unless there is an adapter already.
need_adapter() {
    printf '[[object]]\nshape = "box"\n' >"$scratch/box.toml"
    local probe=("$kagee" render "$scratch/box.toml" -o "$scratch/box.png" --size 1x1)
    "${probe[@]}" 2>/dev/null && return
    if [[ ${WGPU_BACKEND:-} == gl ]]; then
        install_packages libegl1 libegl-mesa0 libgl1-mesa-dri
    else
        install_packages mesa-vulkan-drivers libvulkan1
    fi
    "${probe[@]}"
}

# winit loads these when it opens an X11 window.
need_window_libraries() {
    local pair known missing=()
    known=$(PATH=$PATH:/sbin:/usr/sbin ldconfig -p 2>/dev/null) || return 0
    for pair in libxkbcommon-x11.so:libxkbcommon-x11-0 libXcursor.so:libxcursor1 libXi.so:libxi6 libX11-xcb.so:libx11-xcb1; do
        [[ $known == *"${pair%%:*}"* ]] || missing+=("${pair##*:}")
    done
    ((${#missing[@]} == 0)) || install_packages "${missing[@]}"
}
