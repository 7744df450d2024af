# shellcheck shell=bash
# Jobs that run beside a script. Sourcing this gives it $work, a folder that goes when it ends.
work=$(mktemp -d)
declare -A running

# start NAME COMMAND...
start() {
    # In a process group of its own, so that it can be stopped with its children.
    set -m
    "${@:2}" </dev/null >"$work/$1.log" 2>&1 &
    set +m
    running[$1]=$!
}

# finish NAME... waits for each and shows its output. One that failed ends the script.
finish() {
    local name code
    for name in "$@"; do
        code=0
        wait "${running[$name]}" || code=$?
        unset "running[$name]"
        cat "$work/$name.log"
        if ((code)); then
            echo "The job $name failed with exit $code." >&2
            exit "$code"
        fi
    done
}

clean_up() {
    for job in "${running[@]}"; do
        kill -- "-$job" 2>/dev/null || true
        wait "$job" 2>/dev/null || true
    done
    rm -rf "$work"
}
trap clean_up EXIT
