#!/usr/bin/env bash
# Makes each form in which people get the kit, for installed.sh to try: install.sh DIR
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
mkdir "$1"
cd "$1"
# Each is built once and run briefly, so neither would repay its time.
export CARGO_INCREMENTAL=0 CARGO_PROFILE_RELEASE_OPT_LEVEL=0

# One build folder for both, so that the crates are compiled once.
install=(cargo install --quiet --locked --target-dir "$PWD/target")
cargo package --quiet --no-verify --allow-dirty --manifest-path "$root/Cargo.toml" --target-dir target
tar -xzf target/package/takehome-*.crate
"${install[@]}" --root from-package --path takehome-*/
url=$(python3 -c 'import pathlib, sys; print(pathlib.Path(sys.argv[1]).as_uri())' "$root")
"${install[@]}" --root from-git --git "$url"

bundle() {
    "$root/kit/airgap.sh" "${@:2}" "$1.tar.gz" >"$1.log" 2>&1 || { cat "$1.log" && return 1; }
    mkdir "$1"
    tar -xzf "$1.tar.gz" -C "$1" --strip-components 1
}
bundle with-binaries --binaries
bundle with-crates
# The build with which replay.sh begins, with no network and no crates but the bundle's.
mkdir empty
CARGO_HOME=$PWD/empty bwrap --unshare-net --dev-bind / / --chdir "$PWD/with-crates" cargo build --quiet --bins
