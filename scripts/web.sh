#!/usr/bin/env bash
# Builds the viewer and the player for the web into target/web/site, a folder that any static server can serve.
set -euo pipefail
cd "$(dirname "$0")/.."
source scripts/setup.sh

if (($# > 0)); then
    echo "usage: scripts/web.sh" >&2
    exit 2
fi

need_wasm_rust
need_node_modules
say "Building for the web"
wasm_cargo build
cargo build --locked --manifest-path web/bindgen/Cargo.toml --target-dir target/bindgen

site=target/web/site
rm -rf "$site"
target/bindgen/debug/kagee-bindgen target/wasm32-unknown-unknown/web/kagee_web.wasm "$site"
rm "$site"/*.wasm.d.ts
cp web/page/* "$site"
cp node_modules/fflate/esm/browser.js "$site/fflate.js"
cp node_modules/fflate/esm/browser.d.ts "$site/fflate.d.ts"
cp node_modules/fflate/LICENSE "$site/fflate.js.LICENSE"
# A page cannot read the system's fonts. This one, Motoya's Kosugi, is fetched only when a name needs it.
cp node_modules/@expo-google-fonts/kosugi/Kosugi_400Regular.ttf "$site/japanese.ttf"
cp LICENSE-APACHE "$site/japanese.ttf.LICENSE"
bytes=$(gzip -9 -c "$site"/*.{css,html,js,wasm} | wc -c)
say "Built $site: $((bytes / 1000)) kB with gzip. Serve it, as with: python3 -m http.server -b 127.0.0.1 -d $site"
