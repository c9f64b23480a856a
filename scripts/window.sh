# shellcheck shell=bash
# Opens a program's window under X11, and waits for it. Sourced by the scripts that drive one.

unset WAYLAND_DISPLAY
pid=

enter_scratch_folder() {
    work=$(mktemp -d)
    trap '[[ -z $pid ]] || kill "$pid" 2>/dev/null; rm -rf "$work"' EXIT
    cd "$work" || exit
}

# Waits until a command succeeds, since a window answers in its own time.
expect() {
    local what=$1 deadline=$((SECONDS + 60))
    shift
    until "$@" 2>/dev/null; do
        if ((SECONDS > deadline)); then
            echo "FAILED: $what" >&2
            cat log >&2
            exit 1
        fi
        sleep 0.1
    done
    echo "ok: $what"
}

find_window() { window=$(xdotool search --onlyvisible --name "$1"); }

# Whether none of the program's threads runs at all for a second, which it could not do and draw.
is_idle() {
    local before
    before=$(cat /proc/"$pid"/task/*/schedstat)
    sleep 1
    [[ $before == "$(cat /proc/"$pid"/task/*/schedstat)" ]]
}

has_drawn() { [[ $(shoot -format %k info:) -gt 1 ]]; }

launch() {
    "${@:2}" 2>log &
    pid=$!
    expect "$1 opens a window" find_window "$1"
    xdotool windowfocus --sync "$window" mousemove --window "$window" 160 120
    expect "it draws" has_drawn
}

settle() { expect "it comes to rest" is_idle >/dev/null; }
point() { xdotool mousemove --window "$window" "$1" "$2" && settle; }
click() { point "$1" "$2" && xdotool click 1 && settle; }
shoot() { import -silent -window "$window" "$@"; }
