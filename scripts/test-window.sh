#!/usr/bin/env bash
# Drives `kagee view` and the embedding example with real key and mouse events, and checks screenshots.
# scripts/test.sh --all runs it under Xvfb, and gives it the folder that holds the programs.
# Set KAGEE_PICTURES to a folder to keep a screenshot of each stage.
set -euo pipefail
# shellcheck source=scripts/window.sh
. "$(dirname "$0")/window.sh"
programs=$(cd "$1" && pwd)
pictures=${KAGEE_PICTURES:+$(mkdir -p "$KAGEE_PICTURES" && cd "$KAGEE_PICTURES" && pwd)}
enter_scratch_folder

close() {
    xdotool key "${1:-Escape}"
    wait "$pid"
    pid=
    echo "ok: it closes"
}

keep() { [[ -z $pictures ]] || shoot "$pictures/window-$1.png"; }
same() { compare -metric AE -fuzz 2% "$1" "$2" null:; }
shows() { shoot now.png && same now.png "$1"; }
differs_from() { shoot now.png && ! same now.png "$1"; }
# Whether a colour is in the window, or in a rectangle of it.
has_colour() { shoot ${2:+-crop "$2"} -depth 8 -format %c histogram:info: | grep -i "$1" >/dev/null; }
lacks_colour() { ! has_colour "$@"; }
titled() { [[ $(xdotool getwindowname "$window") == "$1 - kagee" ]]; }
drag() {
    point "$1" "$2" && xdotool mousedown "$3" && settle
    point $(($1 + $4 / 2)) "$2" && point $(($1 + $4)) "$2" && xdotool mouseup "$3"
}
resize() { xdotool windowsize --sync "$window" "${1%x*}" "${1#*x}"; }
render() { "$programs/kagee" render "${2:-庭.toml}" -o expected.png --size "$1"; }
shows_render() { render "$@" && shows expected.png; }
# sed saves as many editors do, by renaming a new file over the old.
change() { sed -i "$1" 庭.toml; }

convert -size 4x4 xc:'#9cc878' lawn.png
echo 'fn surface(s: Surface) -> Surface { return s; }' >paint.wgsl
{
    printf '\xef\xbb\xbf'
    sed 's/$/\r/' <<'SCENE'
# A garden
[camera]
position = [0, 5, 10]
look_at = [0, 0.5, 0]

[[object]]
shape = "plane"
role = "ground"
scale = 9.0
material = { texture = "lawn.png", shader = "paint.wgsl" }

[[object]]
name = "井戸"
shape = "box"
position = [0, 0.5, 0]
color = "#d04030" # Brick

[[object]]
shape = "capsule"
role = "actor"
position = [-2, 0.5, 0]
color = "#f0c020"
SCENE
} >庭.toml
cp 庭.toml first.toml

launch kagee "$programs/kagee" view 庭.toml --size 900x500
xdotool key space
expect "Space pauses" titled "庭.toml, paused"
expect "paused and untouched, it draws nothing" is_idle

echo "== Selecting, editing and saving"
# The picture lies between the panels.
picture=370x430+190+35
click 350 280
click 819 255
xdotool key ctrl+a
xdotool type 3060d0
xdotool key Return
expect "a colour typed in the inspector shows" has_colour "#3060D0" $picture
expect "the title says that it is not saved" titled "庭.toml*, paused"
keep edited
change 's/A garden/My garden/; s/f0c020/ffe040/'
xdotool key ctrl+s
sed 's/A garden/My garden/; s/f0c020/ffe040/; s/d04030/3060d0/' first.toml >wanted.toml
expect "Save changes one value, and keeps an edit made elsewhere" cmp -s 庭.toml wanted.toml

drag 425 250 1 30
drag 709 407 1 -100
xdotool key ctrl+s
expect "an arrow moves the object" grep -q 'position = \[0\.[1-9][0-9]*, 0.5, 0\]' 庭.toml
expect "a marker moves a tone of the ramp" grep -q 'ramp = \[\[0, "#......"\], \[0\.1' 庭.toml
keep ramp
xdotool key ctrl+z ctrl+z
settle
xdotool key ctrl+s
expect "each drag is undone in one step" cmp -s 庭.toml wanted.toml

echo "== Taking a frame apart"
click 690 51
shade=8x8+435+280
expect "the box has a shadow" lacks_colour "#9CC878" $shade
click 577 289
expect "a switch turns shadows off" has_colour "#9CC878" $shade
click 577 289
click 770 51
click 640 150
expect "a layer of shadow fills the picture" lacks_colour "#9CC878" $picture
keep buffers
click 850 51
keep passes
# Out of the buffer, and then out of the selection.
xdotool key Escape Escape
settle
expect "with the passes timed, it still draws nothing" is_idle

echo "== The camera"
xdotool key h
resize 320x240
expect "without panels, the window shows what render draws" shows_render 320x240
for gesture in "drag 100 60 1 40" "drag 100 60 3 20" "xdotool click 5"; do
    $gesture
    expect "$gesture moves the camera" differs_from expected.png
    settle
    xdotool key r
    expect "R brings it back" shows expected.png
done

echo "== Play mode"
xdotool key p keydown d
expect "D walks the actor up to the box, and the camera follows" has_colour "#3060D0" 2x2+180+120
sleep 2
expect "the box stops it" has_colour "#FFE040" 8x8+152+112
expect "the box is still beside it" has_colour "#3060D0" 2x2+180+120
keep walked
xdotool keyup d key Escape space
expect "Esc puts everything back" shows expected.png

echo "== Reloading"
change 's/^color = "#3060d0"/colour = "#a040c0"/'
expect "a mistake is printed" grep -q "庭.toml:16" log
expect "it is shown in the window" has_colour "#FF7B72"
expect "over the last good picture" has_colour "#9CC878"
keep mistake
change 's/^colour/color/'
expect "a mended file is reloaded" shows_render 320x240
convert -size 4x4 xc:'#e0d090' lawn.png
expect "a texture is reloaded" has_colour "#E0D090"
echo 'fn surface(s: Surface) -> Surface { return t; }' >paint.wgsl
expect "a shader's mistake is shown" titled "庭.toml, paused, has a mistake"
echo 'fn surface(s: Surface) -> Surface { var t = s; t.albedo = t.albedo.bgr; return t; }' >paint.wgsl
expect "a shader is reloaded" has_colour "#90D0E0"
expect "all as render draws it" shows_render 320x240

echo "== The window and the device"
for size in 1x1 400x200; do
    resize $size
    expect "it draws at $size" shows_render $size
done
xdotool key shift+F5
expect "a destroyed device is noticed" grep -q "device was lost" log
change 's/a040c0/40a0a0/'
expect "it draws on a new one" shows_render 400x200

echo "== Screenshots, GIFs and dropped files"
xdotool key F2
expect "a screenshot is the picture" same 庭.png expected.png
xdotool key shift+F2
expect "a GIF is written" test -f 庭.gif
expect "it has four seconds of frames" test "$(identify -format '%n\n' 庭.gif | sed -n 1p)" = 100
cp lawn.png "a sprite.png"
"$programs/examples/drop" "$window" "$PWD/a sprite.png"
expect "a dropped file opens" titled "a sprite.png, paused"
expect "and is drawn" has_colour "#E0D090"
click 200 100
xdotool key ctrl+d
expect "it can be edited" titled "a sprite.png*, paused"
xdotool key Escape Escape
expect "closing asks about the edit" has_colour "#202228"
keep closing
close Return
expect "which is saved as a scene" test "$(grep -c 'sprite = "a sprite.png"' "a sprite.toml")" = 2
expect "nothing has panicked" test "$(grep -c panicked log)" = 0

echo "== Unsaved edits"
cp first.toml 庭.toml
# Replaces the contents of the inspector's field at X Y, without pressing Enter.
type_in_field() { click "$1" "$2" && xdotool key ctrl+a type "$3"; }
type_colour() { type_in_field 819 255 "$1"; }
is_logged() { [[ $(grep -c "$1" log) -ge ${2:-1} ]]; }
# Usage: expect_saved DESCRIPTION SED_SCRIPT. Saves, and expects the first scene with those substitutions.
expect_saved() {
    sed "$2" first.toml >expected.toml
    xdotool key ctrl+s
    expect "$1" cmp -s 庭.toml expected.toml
    settle
}
launch kagee "$programs/kagee" view 庭.toml --size 900x500
xdotool key space
click 350 280

type_colour 000001
expect "a typed value marks the scene as unsaved" titled "庭.toml*, paused"
expect_saved "Ctrl+S saves a typed value" 's/d04030/000001/'
type_colour 000002
expect_saved "Ctrl+S saves the characters typed just before it" 's/d04030/000002/'
type_colour 000003
xdotool mousemove --window "$window" 160 17 click 1
expect "the Save button saves a typed value" grep -q 000003 庭.toml
type_colour 000004
click 60 62
expect_saved "selecting in the list enters a typed value" 's/d04030/000004/'
click 350 280
type_colour 000005
click 300 60
expect_saved "selecting in the picture enters a typed value" 's/d04030/000005/'
click 350 280
type_in_field 772 160 0.75
expect_saved "Ctrl+S saves a typed number" 's/d04030/000005/; s/^position = .0, 0.5/position = [0, 0.75/'
type_in_field 772 160 0.5
type_colour 000006
xdotool key Escape
expect_saved "another field enters a typed value, and Esc discards one" 's/d04030/000005/'

type_colour 3060d0
xdotool key Return
settle
cp 庭.toml copy.toml
(sleep 0.5 && cat copy.toml) >庭.toml
settle
expect_saved "an edit survives an empty file" 's/d04030/3060d0/'
type_colour 000007
settle
{
    head -n 11 copy.toml
    expect "a half-written file replaces a typed value" is_logged "replaced your edit" >&2
    tail -n +12 expected.toml
} >庭.toml
expect "the rest of the file restores it" is_logged "edits restored"
expect_saved "an edit survives a half-written file" 's/d04030/000007/'

click 350 280
type_colour 3060d0
xdotool key Return
settle
change 's/000007/a040c0/; s/A garden/My garden/'
expect "an external change replaces an edit" has_colour "#A040C0" $picture
xdotool key ctrl+z
expect_saved "undo restores the edit, and keeps the other change" 's/d04030/3060d0/; s/A garden/My garden/'
cp first.toml 庭.toml
expect "a stale copy replaces a saved edit" has_colour "#D04030" $picture
xdotool key ctrl+z
expect_saved "undo restores the saved edit" 's/d04030/3060d0/; s/A garden/My garden/'

type_colour 000008
"$programs/examples/drop" "$window" "$PWD/a sprite.png"
settle
expect "opening another file asks about a typed value" titled "庭.toml*, paused"
xdotool key Return
expect "the other file opens" titled "a sprite.png, paused"
expect "after the typed value is saved" grep -q 000008 庭.toml
xdotool key shift+F5
expect "the device is replaced" is_logged "device was lost"
settle
expect "a software adapter is reported at most once" test "$(grep -c "software adapter" log)" -le 1
close
expect "closing writes no recovery copy" test ! -e 庭-recovered.toml

launch kagee "$programs/kagee" view 庭.toml --size 900x500
xdotool key space
click 350 280
type_colour 000009
settle
xdotool windowclose "$window"
expect "a destroyed window leaves a recovery copy" grep -q 000009 庭-recovered.toml
wait "$pid" || true
pid=

launch "kagee in a host" "$programs/embed"
expect "the host's pass shows" has_colour "#FF8000"
expect "kagee's background shows" has_colour "#9FB8D4"
close
