#!/usr/bin/env bash
# Replays the committed source from each form in which people get it.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

replay_all() {
    for packet in quote-proxy ops-service bound-client status-budget scorecard; do
        "$1/bin/takehome" replay "$packet" | tail -n 1
    done
}

# One build folder for both, so that the crates are compiled once.
install=(cargo install --quiet --locked --debug --target-dir "$work/target")
cargo package --quiet --no-verify --allow-dirty --manifest-path "$root/Cargo.toml" --target-dir target
tar -xzf target/package/takehome-*.crate
"${install[@]}" --root from-package --path takehome-*/
replay_all from-package
"${install[@]}" --root from-git --git "file://$root"
replay_all from-git

"$root/kit/airgap.sh" airgap.tar.gz 2>/dev/null
tar -xzf airgap.tar.gz
mkdir empty
CARGO_HOME=$work/empty bwrap --unshare-net --dev-bind / / takehome/sample_solution/replay.sh 2>&1 |
    grep '^14 of 20 points proved'
