#!/bin/sh
# Builds the programs and replays a packet, offline: replay.sh [PACKET]
set -eu
cd "$(dirname "$0")/.."
# A bundle from kit/airgap.sh --binaries has them built.
if [ -f BINARIES.txt ]; then
    exec bin/takehome replay "$@"
fi
if ! command -v cargo >/dev/null; then
    echo 'cannot find cargo: install Rust, or use a bundle from kit/airgap.sh --binaries' >&2
    exit 127
fi
cargo build --bins
exec cargo run --quiet --bin takehome -- replay "$@"
