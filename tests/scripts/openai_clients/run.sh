#!/bin/sh
# Runs one of OpenAI's own packages against two endpoints, and installs it first if need be.
# Usage: run.sh python|node PORT FAULTY_PORT. tests/it/kit/endpoint/packages.rs starts the endpoints.
set -eu
here=$(dirname "$0")
language=$1
shift
case $language in
python) version=3.76.1 ;;
# The last major version that runs on Node 20.
node) version=6.49.0 ;;
*) echo "run.sh knows python and node, not $language" >&2 && exit 2 ;;
esac
cache=${XDG_CACHE_HOME:-$HOME/.cache}/takehome-tests/openai-$language-$version

if [ ! -e "$cache/ready" ]; then
    if [ "$language" = python ]; then
        python3 -m venv --clear "$cache"
        "$cache/bin/pip" install -q --no-compile "openai==$version"
    else
        npm install --silent --no-audit --no-fund --ignore-scripts --prefix "$cache" "openai@$version"
    fi
    touch "$cache/ready"
fi

# With no environment, no proxy or key of the user's can reach the client.
if [ "$language" = python ]; then
    exec env -i "$cache/bin/python" "$here/client.py" "$@"
fi
exec env -i PATH="$PATH" node "$here/client.mjs" "$cache" "$@"
