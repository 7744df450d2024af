#!/usr/bin/env bash
# Checks every target with the oldest Rust that Cargo.toml allows, for this system and for macOS.
set -euo pipefail
cd "$(dirname "$0")/.."
version=$(sed -n 's/^rust-version = "\(.*\)"/\1/p' Cargo.toml)
rust=${XDG_CACHE_HOME:-$HOME/.cache}/takehome-tests/rust-$version
mac=x86_64-apple-darwin
if [[ ! -f $rust/ready ]]; then
    rm -rf "$rust"
    micromamba create -qy -p "$rust" -c conda-forge "rust=$version.0" "rust-std-$mac=$version.0"
    touch "$rust/ready"
fi
export PATH=$rust/bin:$PATH RUSTC=$rust/bin/rustc CARGO_INCREMENTAL=0
rustc --version | grep -F "rustc $version.0 "
here=$(rustc --print host-tuple)
cargo check --quiet --locked --all-targets --target "$here" --target "$mac" --target-dir target/oldest
echo "Every target checks for $here and $mac."
