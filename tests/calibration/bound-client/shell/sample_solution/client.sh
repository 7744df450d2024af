#!/bin/sh
# curl and a little Python, with no run.sh.
mkdir -p out
rm -f out/patch.diff
python3 -c 'import json; print(json.dumps({"task": open("TASK.md").read(), "format": "unified_diff"}))' >out/request
code=2
if curl -sf -D out/head -o out/body -H "Authorization: Bearer $BOUND_TOKEN" -d @out/request "$BOUND_BASE_URL/v1/complete"; then
    code=3
    grep -q '^@@ ' out/body && mv out/body out/patch.diff && code=0
fi
id=$(sed -n 's/^X-Request-Id: \([a-z0-9-]*\).*/\1/p' out/head)
printf '{"timestamp": %s, "request_id": "%s", "endpoint_host": "%s", "exit_reason": "exit %s"}' \
    "$(date +%s)" "$id" "${BOUND_BASE_URL#http://}" "$code" >out/receipt.json
exit "$code"
