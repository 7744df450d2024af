#!/bin/sh
# Makes again, by real runs, each log, receipt, proof and scorecard that the samples hand in.
# With a folder as its argument it writes there, and leaves the packets alone.
set -eu
packets=$(cd "$(dirname "$0")" && pwd)
mkdir -p "${1:-$packets}"
into=$(cd "${1:-$packets}" && pwd)
cd "$packets/.."
cargo build --quiet --bins
PATH=${CARGO_TARGET_DIR:-$PWD/target}/debug:$PATH
work=$(mktemp -d)
servers=
# shellcheck disable=SC2086 # a list of process ids
trap 'kill $servers 2>/dev/null || true; rm -rf "$work"' EXIT
cd "$work"

# serve LOG COMMAND...: starts a server, and sets $address from its first line.
serve() {
    log=$1
    shift
    : >"$log"
    "$@" 2>"$log" &
    servers="$servers $!"
    until grep -q listening "$log"; do
        kill -0 $!
        sleep 0.05
    done
    address=$(sed -n 's/.*"addr":"\([^"]*\)".*/\1/p' "$log")
}

# keep PACKET FILE...: hands the files in.
keep() {
    folder=$into/$1/sample_solution
    shift
    for file; do
        mkdir -p "$(dirname "$folder/$file")"
        cat "$file" >"$folder/$file"
    done
}

# show COMMAND...: a step of a transcript.
show() {
    echo "\$ $*"
    "$@" 2>&1 || echo "(exit $?)"
}

for run in success:429,429,ok failure:500,429,hang; do
    serve endpoint.log takehome endpoint --port 0 --script "${run#*:}"
    serve "${run%:*}.log" env MODEL_BASE_URL="http://$address/v1" MODEL_API_KEY=placeholder \
        MODEL_NAME=any REQUEST_BUDGET_MS=2000 PORT=0 ops-service
    curl -s -o /dev/null "$address/run" -d '{"prompt": "Summarise the outage."}'
done
keep ops-service success.log failure.log

cp "$packets/bound-client/starter/TASK.md" .
serve endpoint.log takehome endpoint --port 0 --script cut,ok --access-log access.log
export BOUND_BASE_URL="http://$address" BOUND_TOKEN=placeholder
{
    show bound-client
    show ls out
    show cat out/receipt.json
} >forced-failure.log
bound-client >/dev/null
keep bound-client forced-failure.log access.log out/receipt.json out/patch.diff

serve status.log env PORT=0 status-service
{
    show curl -s "http://$address/status"
    show status-service --prove-gone "http://$address/status"
    show kill $!
    wait $! 2>/dev/null || true
    show status-service --prove-gone "http://$address/status"
} >teardown.log
mkdir -p a/sample_solution b/sample_solution
cp "$packets/status-budget/starter/sample_solution/server.py" a/sample_solution
cp "$packets"/status-budget/sample_solution/*.rs b/sample_solution
git diff --no-index --no-prefix --no-color a b >submission.diff || true
keep status-budget teardown.log submission.diff

serve endpoint.log takehome endpoint --port 0
scorecard --fixtures "$packets/scorecard/sample_solution/fixtures/tasks.jsonl" \
    --endpoint "http://$address/grade" >/dev/null
keep scorecard scorecard.json
