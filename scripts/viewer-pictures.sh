#!/usr/bin/env bash
# Takes the manual's two screenshots of the viewer.
# Usage: xvfb-run -a -s "-noreset -screen 0 1280x720x24" scripts/viewer-pictures.sh target/release/kagee
set -euo pipefail
# shellcheck source=scripts/window.sh
. "$(dirname "$0")/window.sh"
kagee=$(realpath "$1")
images=$(realpath "$(dirname "$0")/../docs/images")
enter_scratch_folder

launch village "$kagee" view demo:village --size 1280x720
xdotool key space Home
click 622 322
point 700 15
shoot -strip "$images/viewer.png"
click 1150 51
point 700 15
shoot -crop 340x480+940+34 +repage -strip "$images/viewer-buffers.png"
