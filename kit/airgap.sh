#!/bin/sh
# Packs the committed source with its crates, for a machine that has Rust and no network.
# Usage: kit/airgap.sh [OUT.tar.gz]
set -eu
out=${1:-takehome-airgap.tar.gz}
root=$(cd "$(dirname "$0")/.." && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

git -C "$root" archive --prefix=takehome/ --output="$work/source.tar" HEAD
tar -xf "$work/source.tar" -C "$work"
mkdir "$work/takehome/.cargo"
# Cargo prints the settings that point at the vendored crates.
(cd "$work/takehome" && cargo vendor --locked >../config.toml && mv ../config.toml .cargo/)
tar -czf "$out" -C "$work" takehome
echo "Wrote $out. Unpack it, and run takehome/sample_solution/replay.sh."
