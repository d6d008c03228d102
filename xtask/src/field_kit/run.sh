#!/bin/sh
# Tests and measures Voxweir on this machine's Vulkan device, and writes one report.
# It needs no Rust, display or network.

set -u

usage="Usage: run.sh [REPORT]

Runs the Vulkan tests and the flights, and writes REPORT [default: voxweir-report.txt].
It exits with 1 if any step failed. To choose among several drivers, set VK_DRIVER_FILES."

case "$#:${1-}" in
    1:-h | 1:--help) echo "$usage"; exit 0 ;;
    0: | 1:[!-]*) ;;
    *) echo "$usage" >&2; exit 2 ;;
esac

report=${1-voxweir-report.txt}
kit=$(CDPATH='' cd -- "$(dirname -- "$0")" && pwd) || exit 2
app=$kit/voxweir
true >"$report" || exit 2
work=$(mktemp -d) || exit 2
trap 'rm -rf "$work"' EXIT
trap 'echo "NOT RUN  the remaining steps: the script was stopped" >>"$work/steps"; write_report; exit 1' HUP INT TERM
for part in steps flights details; do : >"$work/$part"; done

# Layers would slow the flights, and the tests choose their own.
unset VK_INSTANCE_LAYERS VK_LOADER_LAYERS_ENABLE

# A step that hangs fails after this many seconds.
patience=1800
# Below this many MiB a second, a copy is too short a part of a frame for its queue to matter.
telling_rate=100

device=unknown queue=unknown loader="this machine's" validation=none notes=

# ---- Steps

# record OUTCOME TEXT
record() {
    printf '%-8s %s\n' "$1" "$2" | tee -a "$work/steps"
}

note() {
    notes="$notes$1
"
}

# attempt COMMAND...: runs it, with its output in $work/out and $work/err.
attempt() {
    if command -v timeout >/dev/null; then
        set -- timeout --foreground "$patience" "$@"
    fi
    "$@" >"$work/out" 2>"$work/err" </dev/null
    status=$?
    [ "$status" = 0 ] || echo "exit status $status" >>"$work/err"
    return "$status"
}

# keep_output TITLE: adds what the last attempt printed to the report.
keep_output() {
    printf '\n---- %s\n' "$1"
    cat "$work/out" "$work/err"
} >>"$work/details"

# json KEY [INNER_KEY]: a value from the app's last report.
json() {
    sed -n "/^  \"$1\":/,\$p" "$work/out" | sed -n "s/^ *\"${2-$1}\": *//p" | sed -n '1{s/,$//;s/"//g;p;}'
}

write_report() {
    cpu=$(sed -n 's/^model name[^:]*: *//p' /proc/cpuinfo | sed -n 1p)
    [ -n "$cpu" ] || cpu=$(LC_ALL=C lscpu 2>/dev/null | sed -n 's/^Model name: *//p' | sed -n 1p)
    {
        echo "Voxweir field report"
        echo
        echo "Build       $(cat "$kit/build.txt")"
        echo "Date        $(date -u '+%Y-%m-%d %H:%M UTC')"
        echo "Device      $device"
        echo "Uploads     by default on the $queue queue"
        echo "CPU         ${cpu:-unknown}, $processors processors"
        echo "System      $(uname -srm)"
        echo "Loader      $loader"
        echo "Validation  $validation"
        echo
        echo "$(count passed) passed, $(count FAILED) failed, $(count 'NOT RUN') not run."
        printf '%s\n' "$notes"
        cat "$work/steps"
        echo
        printf '%-28s %15s %15s %15s %9s %8s %8s %7s\n' Flight 'CPU p50/p99' 'wall p99/max' 'frame p99/max' \
            'full view' missing 'RSS MiB' MiB/s
        cat "$work/flights"
        echo
        echo "CPU and wall are the main thread's milliseconds in a frame, and frame is the interval between two."
        echo "Full view is in seconds, missing counts chunks at the end, and MiB/s is uploaded at 60 frames a second."
        cat "$work/details"
    } >"$report"
}

count() {
    grep -c "^$1" "$work/steps"
}

# ---- The device

draw() {
    attempt env "$@" render terrain --size 160x90 --view-distance 128 --json -o "$work/picture.png"
}

find_device() {
    if ! draw "$app" && grep -q 'cannot load Vulkan' "$work/err"; then
        export LD_LIBRARY_PATH="$kit/loader${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"
        loader="the kit's, since this machine has none"
        draw "$app"
    fi
    keep_output "draw a picture"
    if [ "$status" != 0 ]; then
        record FAILED "draw a picture: $(sed -n 1p "$work/err")"
        return 1
    fi
    device=$(json device) queue=$(json upload)
    record passed "draw a picture on $device"
    case $device in
        *llvmpipe* | *SwiftShader*)
            is_software=true
            note "The device is a software driver. Nothing in this report was measured on a GPU."
            ;;
        *) is_software=false ;;
    esac
}

# Prefers this machine's layer, which is likelier to know its driver. Sets $layer_folder.
find_validation() {
    for layer_folder in "${VK_LAYER_PATH-}" /usr/local/share/vulkan/explicit_layer.d \
        /usr/share/vulkan/explicit_layer.d "$kit/layers/validation"; do
        manifest=$layer_folder/VkLayer_khronos_validation.json
        [ -f "$manifest" ] || continue
        # A layer that loads, and then objects to the picture, is still the one to test under.
        if draw VK_LAYER_PATH="$layer_folder" sh -c 'exec "$@" --validate' sh "$app"; then
            record passed "draw a picture under validation"
        elif grep -q '^validation: ' "$work/err"; then
            keep_output "draw a picture under validation"
            record FAILED "draw a picture under validation"
        else
            keep_output "load the validation layer in $layer_folder"
            continue
        fi
        version=$(sed -n 's/.*"api_version" *: *"\([^"]*\)".*/\1/p' "$manifest" | sed -n 1p)
        validation="$version, from $layer_folder"
        return 0
    done
    record FAILED "load a validation layer: neither this machine's nor the kit's works"
    return 1
}

# ---- Tests

# run_tests TITLE PROGRAM LAYERS FOLDERS ARGUMENTS...
run_tests() {
    title=$1 program=$2 layers=$3 folders=$4
    shift 4
    # Without INSTA_WORKSPACE_ROOT, a snapshot test asks Cargo for it.
    attempt env VK_INSTANCE_LAYERS="$layers" VK_LAYER_PATH="$folders" VK_LAYER_VALIDATE_SYNC=1 \
        VK_LAYER_ENABLES="$(cat "${program%/*}/checks.txt")" \
        INSTA_WORKSPACE_ROOT="$kit/snapshots" INSTA_UPDATE=no "$program" "$@"
    counts=$(sed -n 's/^test result: [^ ]* \(.* ignored\);.*/\1/p' "$work/out" | sed -n '$p')
    case $status:$counts in
        0:[1-9]*) record passed "$title: $counts" ;;
        *)
            record FAILED "$title: ${counts:-it did not finish}"
            keep_output "$title"
            ;;
    esac
}

test_program() {
    name=${1#"$kit/tests/"}
    if [ "$validation" = none ]; then
        record 'NOT RUN' "$name: its tests need a validation layer"
        return
    fi
    one=VK_LAYER_KHRONOS_validation
    # The tests in `layered` modules need the second layer, and run in the second pass.
    run_tests "$name" "$1" $one "$layer_folder" --skip layered:: --skip window_tests::
    run_tests "$name, with simulated queues" "$1" $one:VK_LAYER_TEST_split_queue \
        "$layer_folder:$kit/layers/split-queue" --skip window_tests::

    windows=$("$1" --list window_tests:: 2>/dev/null | grep -c ': test$')
    if [ "$windows" = 0 ]; then
        return
    elif command -v Xvfb >/dev/null; then
        run_tests "$name, in a window" "$1" $one "$layer_folder" window_tests::
    else
        record 'NOT RUN' "$name, in a window: $windows tests need Xvfb, which is not installed"
    fi
}

# ---- Flights

# fly TITLE FRAMES ARGUMENTS...: sets $rate.
fly() {
    title=$1 frames=$2 rate=0
    shift 2
    attempt "$app" fly "$@" --frames "$frames" --json
    keep_output "$title: voxweir fly $* --frames $frames"
    if [ "$status" != 0 ] || [ -z "$(json upload_bytes)" ]; then
        record FAILED "flight: $title: $(sed -n 1p "$work/err")"
        return 1
    fi
    record passed "flight: $title"
    rate=$(($(json upload_bytes) * 60 / frames / 1048576))
    printf '%-28s %15s %15s %15s %9.5s %8s %8s %7s\n' "$title" \
        "$(json main_cpu_ms p50)/$(json main_cpu_ms p99)" \
        "$(json main_wall_ms p99)/$(json main_wall_ms max)" \
        "$(json frame_interval_ms p99)/$(json frame_interval_ms max)" \
        "$(json seconds_to_full_view | sed s/null/never/)" "$(json chunks missing)" \
        "$(json peak_rss_mib | sed 's/\..*//')" "$rate" >>"$work/flights"
}

fly_with_workers() {
    suffix="$1 workers"
    [ "$1" != 1 ] || suffix="1 worker"
    set -- --no-draw --threads "$1"
    fly "rest, $suffix" 300 "$@" --view-distance 8192 --detail-distance 384 --speed 0
    fly "fast, $suffix" 600 "$@" --view-distance 8192 --detail-distance 384 --speed 1000
    fly "wide, $suffix" 900 "$@" --view-distance 131072 --detail-distance 1024 --speed 0
    fly "empty, $suffix" 200 empty "$@" --speed 0
}

# Terrain is slow to make and merges into few quads. Ground of random heights is quick to make and merges into
# none, so a worker meshes about a hundred times as many bytes of it.
compare_queues() {
    if ! head -c $((2 * 8193 * 8193)) /dev/urandom >"$work/noise.hgt"; then
        record FAILED "flight: uploads: cannot write 128 MiB of ground in $work"
        return
    fi
    set -- "$work/noise.hgt" --no-data none --height 31 --camera=0,200,4096,90,-45 --speed 2000 --no-light \
        --view-distance 1536 --detail-distance 1536 --gpu-mib 2048 --staging-mib 256 --threads "$processors"
    if $is_software; then
        set -- "$@" --no-draw
        note "The upload flights were not drawn, since a software driver would take an hour."
    fi
    for mode in dedicated shared; do
        if [ "$mode:$queue" = dedicated:shared ]; then
            record 'NOT RUN' "flight: uploads, dedicated: the device has no transfer-only queue"
        elif fly "uploads, $mode" 240 "$@" --upload "$mode" && [ "$rate" -lt "$telling_rate" ]; then
            note "The $mode flight uploaded only $rate MiB a second, which is too little to tell the queues apart."
        fi
    done
}

# ---- The run

processors=$(nproc 2>/dev/null || getconf _NPROCESSORS_ONLN)
if find_device; then
    find_validation
    for file in "$kit"/tests/*/*; do
        case $file in *.txt) ;; *) test_program "$file" ;; esac
    done
    fly_with_workers 1
    fly_with_workers 4
    case $processors in 1 | 4) ;; *) fly_with_workers "$processors" ;; esac
    compare_queues
else
    record 'NOT RUN' "every test and flight: they need a Vulkan 1.3 device"
fi

write_report
echo "$(count passed) passed, $(count FAILED) failed, $(count 'NOT RUN') not run. The report is in $report"
[ "$(count FAILED)" = 0 ]
