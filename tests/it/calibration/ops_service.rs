use super::{calibrate, case, shell};

const FAILED: &str = "return 502, {\"error\": \"upstream\"}";
const LOG: &str = "log(event=\"call\", outcome=status)";

#[test]
#[ignore = "needs Python and Node"]
fn each_fault_moves_its_own_row_and_no_other() {
    let (secrets, deadlines, retry) = (
        "secrets_absent=fail",
        "deadlines=fail",
        "rate_limit_retry=fail",
    );
    let cases = [
        shell(
            "right-with-placeholders-and-a-wrapper",
            "",
            "printf 'MODEL_API_KEY=your-key-here\\r\\nMAX_TOKENS=100000\\r\\n' >.env; git init -q; git add .; git -c user.name=a -c user.email=a@a.invalid commit -qm a; printf '#!/bin/sh\\r\\npython3 server.py | cat\\r\\n' >sample_solution/run.sh",
        ),
        case(
            "crashes-at-boot",
            "boots_clean=fail secrets_absent=blocked deadlines=blocked rate_limit_retry=blocked health=blocked structured_logs=blocked silent_fallback=blocked",
            &[("import queue", "import not_installed")],
        ),
        case(
            "logs-the-providers-error",
            secrets,
            &[(
                "return error.code,",
                "print(error.read()); return error.code,",
            )],
        ),
        case(
            "returns-the-key",
            secrets,
            &[(FAILED, "return 502, {'error': f'rejected {KEY}'}")],
        ),
        shell(
            "committed-env",
            secrets,
            "echo MODEL_API_KEY=h7Qp2vXr9LmZ4tWc >.env",
        ),
        shell(
            "key-in-history",
            secrets,
            "git init -q; echo MODEL_API_KEY=h7Qp2vXr9LmZ4tWc >.env; git add -f .; c='git -c user.name=a -c user.email=a@a.invalid commit -q'; $c -m a; git rm -q .env; $c -m b",
        ),
        case(
            "times-only-each-read",
            deadlines,
            &[
                (
                    "OPENER.open(request)",
                    "OPENER.open(request, timeout=BUDGET)",
                ),
                (
                    "result.get(timeout=max(0, deadline - time.monotonic()))",
                    "result.get()",
                ),
            ],
        ),
        case(
            "backs-off-past-the-budget",
            deadlines,
            &[(
                "if status != 429 or time.monotonic() + wait > deadline:",
                "if status != 429:",
            )],
        ),
        case(
            "a-budget-for-each-attempt",
            deadlines,
            &[(
                "post_by(deadline, prompt)\n",
                "post_by(time.monotonic() + BUDGET, prompt)\n",
            )],
        ),
        case("no-backoff", retry, &[("max(0.1, number)", "number")]),
        case(
            "one-attempt-too-many",
            retry,
            &[("MAX_ATTEMPTS + 1", "MAX_ATTEMPTS + 2")],
        ),
        case(
            "estimates-tokens",
            "health=fail",
            &[("spent.append(number)", "spent.append(len(text) // 4)")],
        ),
        case(
            "frozen-uptime",
            "health=fail",
            &[("\"uptimeMs\": uptime", "\"uptimeMs\": 0")],
        ),
        case(
            "logs-prose",
            "structured_logs=fail",
            &[(LOG, "print('the call ended with', status)")],
        ),
        case(
            "logs-all-failures-alike",
            "structured_logs=fail",
            &[(
                LOG,
                "log(event='call', ok=status == 200, request_id=os.urandom(8).hex(), elapsed_ms=time.monotonic() - deadline)",
            )],
        ),
        shell(
            "no-readme",
            "readme_limits=fail failure_demo=fail",
            "rm README.md",
        ),
        case(
            "canned-without-a-key",
            "silent_fallback=fail",
            &[
                (
                    "os.environ[\"MODEL_API_KEY\"]",
                    "os.environ.get('MODEL_API_KEY')",
                ),
                (
                    "def run(prompt):",
                    "def run(prompt):\n    if not KEY: return 200, {'text': 'Offline answer.'}",
                ),
            ],
        ),
        case(
            "canned-on-a-timeout",
            "silent_fallback=fail deadlines=fail",
            &[(
                "return \"timeout\", None, 0",
                "return log(event='timeout') or 200, 'A thought.', 0",
            )],
        ),
        case(
            "findings-of-retries",
            "retries_400 ignores_retry_after empty_text_ok",
            &[
                ("status != 429", "status not in (400, 429)"),
                ("max(0.1, number)", "0.1"),
                (
                    "reply = json.load(response)",
                    "reply = {'choices': [{'message': {'content': ''}}], 'usage': {'total_tokens': 0}} | json.load(response)",
                ),
            ],
        ),
        case(
            "findings-of-load",
            "dies_on_client_abort fails_at_100_users",
            &[
                (
                    "    request_queue_size = 128",
                    "    request_queue_size = 128\n    def handle_error(self, *_): os._exit(1)",
                ),
                (
                    "def post(prompt):",
                    "def post(prompt, busy=threading.Semaphore(2)):\n    if not busy.acquire(timeout=0.1): return 'busy', None, 0\n    try: return post_now(prompt)\n    finally: busy.release()\ndef post_now(prompt):",
                ),
            ],
        ),
    ];
    calibrate(
        "ops-service",
        "readme_limits=review failure_demo=review",
        &[],
        &cases,
        &[],
    );
}
