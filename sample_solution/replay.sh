#!/bin/sh
# Builds the programs and replays a packet, offline: replay.sh [PACKET]
set -eu
cd "$(dirname "$0")/.."
cargo build --bins
exec cargo run --quiet --bin takehome -- replay "$@"
