#!/usr/bin/env bash
# Measures the Scaling table of docs/performance.md: cost at ten times the size, at a late time, and of a refusal.
# KAGEE names a command that is already built.
set -euo pipefail
cd "$(dirname "$0")/.."
source scripts/setup.sh

kagee=${KAGEE:-}
if [[ -z $kagee ]]; then
    need_rust
    build_kagee release -p kagee-cli
fi
[[ -x /usr/bin/time ]] || install_packages time
need_adapter
scene=$scratch/scene.toml

# Runs kagee, which must exit with the status given first, and prints its processor time and peak memory.
cost() {
    local wanted=$1 status=0
    shift
    /usr/bin/time -o "$scratch/time" -f '%U %S %M' "$kagee" "$@" >"$scratch/said" 2>&1 || status=$?
    ((status == wanted)) || { head "$scratch/said" >&2 && exit 1; }
    tail -1 "$scratch/time" | awk '{ printf " %.2f s, %d MB |", $1 + $2, $3 / 1024 }'
}

render() { cost 0 render "$@" -o "$scratch/out.png"; }

# Each of these prints a scene with so many of something.
written() {
    awk -v n="$1" 'BEGIN { for (i = 0; i < n; i++) printf "[[object]]\nshape = \"box\"\nposition = [%d, 0, %d]\n", i % 300 * 2, i / 300 * 2 }'
}
field() {
    echo "[[object]]"
    echo "name = 'ground'"
    echo "shape = 'plane'"
    echo "role = 'ground'"
    echo "scale = 500"
    echo "dents = true"
    echo "[[object]]"
    echo "shape = 'cone'"
    echo "scatter = { count = $1, area = [500, 500]$2 }"
    printf '%s\n' "${@:3}"
}
scattered() { field "$1" ", on = 'ground'"; }
walkers() { field "$1" "" "role = 'actor'" "path = { points = [[0, 0.5, 0], [9, 0.5, 0]], footsteps = true }"; }
swaying() { field "$1" "" "sway = 'a'" "[sway.a]" "events = [{ at = 1, name = 'snow' }]" "[effects.snow]"; }
lamps() { field "$1" "" "lamp = true"; }
zeros() { truncate -s "$1" "$scratch/zeros" && mv "$scratch/zeros" "$scene"; }

# The first run of each fills the driver's shader cache.
echo "| Render of | Count | Cost | Cost of ten times as many |"
for case in written:20000 scattered:100000 walkers:1000 swaying:10000 lamps:5000; do
    kind=${case%:*} count=${case#*:}
    "$kind" 10 >"$scene" && render "$scene" --size 320x180 --time 3 >/dev/null
    printf '| %s | %s |' "$kind" "$count"
    for times in 1 10; do
        "$kind" $((count * times)) >"$scene"
        render "$scene" --size 320x180 --time 3
    done
    echo
done
scattered 100 >"$scene" && render "$scene" --size 64x64 >/dev/null
echo "| pixels | 1280 × 720 |$(render "$scene" --size 1280x720)$(render "$scene" --size 4048x2277)"

echo
echo "| Render of | At 30 s | At 1,000,000 s |"
for demo in village portrait; do
    render "demo:$demo" --size 320x180 --time 30 >/dev/null
    echo "| demo:$demo |$(render "demo:$demo" --size 320x180 --time 30)$(render "demo:$demo" --size 320x180 --time 1000000)"
done

echo
echo "| Refusal of | Cost |"
for case in written:2000002 scattered:1000000000000 lamps:1000000; do
    "${case%:*}" "${case#*:}" >"$scene"
    echo "| ${case/:/, } |$(cost 1 check "$scene")"
done
zeros 2000M
echo "| a file of 2,000 MiB |$(cost 1 check "$scene")"
swaying 5000 >"$scene"
echo "| --stats of 1,250 million events |$(cost 2 render "$scene" -o "$scratch/out.png" --time 1000000 --stats "$scratch/stats")"
