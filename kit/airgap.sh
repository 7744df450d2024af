#!/bin/sh
# Packs the committed source with its crates, for a machine that has Rust and no network.
# With --binaries it adds the programs, for a machine of this one's kind that has no Rust either.
set -eu
usage='Usage: kit/airgap.sh [--binaries] [OUT.tar.gz]'
out=takehome-airgap.tar.gz
with_binaries=false
for word in "$@"; do
    case $word in
    --binaries) with_binaries=true ;;
    --help) echo "$usage" && exit 0 ;;
    -?*) printf 'no flag is called %s\n%s\n' "$word" "$usage" >&2 && exit 2 ;;
    *) out=$word ;;
    esac
done
# Said now, and not after the build.
if [ -d "$out" ] || [ ! -d "$(dirname "$out")" ]; then
    echo "cannot write $out: name a file in a folder that exists" >&2
    exit 2
fi
root=$(cd "$(dirname "$0")/.." && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

add_binaries() {
    # With bin/ on the PATH, Cargo gives no advice about a folder that is soon gone.
    PATH="$PATH:$PWD/bin" cargo install --locked --offline --no-track --path . --root "$PWD" --target-dir ../target
    system=$(uname -sm)
    if libc=$(getconf GNU_LIBC_VERSION 2>/dev/null); then
        system="$system, with $libc or later"
    fi
    cat >BINARIES.txt <<NOTE
The programs in bin/ need neither Rust nor a network. They run on: $system.
They were built from the source beside them, which is commit $(git -C "$root" rev-parse --short HEAD).

    sample_solution/replay.sh              # or name a packet, such as ops-service
    export PATH="\$PWD/bin:\$PATH"
    takehome grade ~/inbox/*.zip --out ~/results
    takehome review ~/results

Keep the programs together, since a replay looks for its sample beside takehome.

To grade a submission, this machine needs its language and its packages. Without them the verdict
is "error", which is not held against the candidate. A zip needs unzip, and grade needs
bubblewrap for its sandbox. README.md leads to the manual.
NOTE
}

git -C "$root" archive --prefix=takehome/ --output="$work/source.tar" HEAD
tar -xf "$work/source.tar" -C "$work"
mkdir "$work/takehome/.cargo"
# Cargo prints the settings that point at the vendored crates.
(cd "$work/takehome" && cargo vendor --locked >../config.toml && mv ../config.toml .cargo/)
if "$with_binaries"; then
    (cd "$work/takehome"; add_binaries)
fi
tar -czf "$out" -C "$work" takehome
echo "Wrote $out. Unpack it, and run takehome/sample_solution/replay.sh."
