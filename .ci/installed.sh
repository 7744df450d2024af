#!/usr/bin/env bash
# Uses each form of the kit that install.sh made in DIR, or else makes them first: installed.sh [DIR]
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
# shellcheck source=.ci/background.sh
source "$root/.ci/background.sh"
# People keep the kit, their home and their temporary files at paths like this one.
awkward="it's a café"
forms=${1:-$work/$awkward}
kit="/$awkward/kit"
home="/home/$awkward"
(($#)) || "$root/.ci/install.sh" "$forms"

# A machine with the system's own programs, one form of the kit and one answer. It has no network,
# no home folder, no checkout and no Rust, even where that was installed for the whole system.
on_a_laptop() {
    local view=() path
    for path in /usr /bin /lib /lib64 /etc; do
        view+=(--ro-bind-try "$path" "$path")
    done
    while IFS= read -r path; do
        view+=(--ro-bind /dev/null "$path")
    done < <(find /usr -type f -executable \( -name cargo -o -name rustc -o -name rustup \))
    [[ $root != /usr/* ]] || view+=(--tmpfs "$root")
    # The grader's own sandbox cannot start under a /proc of bubblewrap's making.
    bwrap --unshare-net "${view[@]}" --dev /dev --bind /proc /proc \
        --tmpfs /tmp --dir "/tmp/$awkward" --tmpfs "$home" --chdir "$home" \
        --clearenv --setenv HOME "$home" --setenv TMPDIR "/tmp/$awkward" \
        --setenv PATH "$kit/bin:/usr/bin:/bin" \
        --ro-bind "$forms/$1" "$kit" \
        --ro-bind "$root/tests/calibration/quote-proxy/plain" /answer \
        --ro-bind "$root/.ci/laptop.sh" /laptop.sh \
        /laptop.sh "${@:2}"
}

with_rust_and_no_network() {
    CARGO_HOME=$forms/empty CARGO_INCREMENTAL=0 bwrap --unshare-net --dev-bind / / \
        "$forms/with-crates/sample_solution/replay.sh" 2>&1 | tee "$work/replay" |
        grep '^14 of 20 points proved' || { cat "$work/replay" && return 1; }
}

start from-package on_a_laptop from-package takehome replay
start from-git on_a_laptop from-git takehome replay
start with-binaries on_a_laptop with-binaries "$kit/sample_solution/replay.sh"
start with-crates with_rust_and_no_network
for form in from-package from-git with-binaries with-crates; do
    echo "-- $form"
    finish "$form"
done
