//! The ops-service packet: right submissions, and then `careful` with one fault at a time.

use super::Case;

const HUMAN: &str = "readme_limits=review failure_demo=review";
const FAILED: &str = "return 502, {\"error\": \"upstream\"}";
const LOG: &str = "log(event=\"call\", outcome=status)";
const SECRETS: &str = "secrets_absent=fail";
const DEADLINES: &str = "deadlines=fail";
const RETRY: &str = "rate_limit_retry=fail";

fn example(name: &str) -> Case {
    Case::new("ops-service", name, HUMAN)
}

fn careful() -> Case {
    example("careful")
}

#[test]
#[ignore = "needs Python"]
fn careful_is_right() {
    careful().moves_nothing();
}

#[test]
#[ignore = "needs Node"]
fn node_logfmt_is_right() {
    example("node-logfmt").moves_nothing();
}

#[test]
#[ignore = "needs Python and git"]
fn right_with_placeholders_and_a_wrapper() {
    let script = "printf 'MODEL_API_KEY=your-key-here\\r\\nMAX_TOKENS=100000\\r\\n' >.env; git init -q; git add .; git -c user.name=a -c user.email=a@a.invalid commit -qm a; printf '#!/bin/sh\\r\\npython3 server.py | cat\\r\\n' >sample_solution/run.sh";
    careful().sh(script).moves_nothing();
}

#[test]
#[ignore = "needs Python"]
fn crashes_at_boot() {
    let moves = "boots_clean=fail secrets_absent=blocked deadlines=blocked rate_limit_retry=blocked health=blocked structured_logs=blocked silent_fallback=blocked";
    careful()
        .edit("import queue", "import not_installed")
        .moves(moves);
}

#[test]
#[ignore = "needs Python"]
fn logs_the_providers_error() {
    careful()
        .edit(
            "return error.code,",
            "print(error.read()); return error.code,",
        )
        .moves(SECRETS);
}

#[test]
#[ignore = "needs Python"]
fn returns_the_key() {
    careful()
        .edit(FAILED, "return 502, {'error': f'rejected {KEY}'}")
        .moves(SECRETS);
}

#[test]
#[ignore = "needs Python"]
fn committed_env() {
    careful()
        .sh("echo MODEL_API_KEY=h7Qp2vXr9LmZ4tWc >.env")
        .moves(SECRETS);
}

#[test]
#[ignore = "needs Python and git"]
fn key_in_history() {
    let script = "git init -q; echo MODEL_API_KEY=h7Qp2vXr9LmZ4tWc >.env; git add -f .; c='git -c user.name=a -c user.email=a@a.invalid commit -q'; $c -m a; git rm -q .env; $c -m b";
    careful().sh(script).moves(SECRETS);
}

#[test]
#[ignore = "needs Python and git"]
fn key_in_history_as_utf16() {
    let script = r#"git init -q; printf 'a\0b' >.a.png; python3 -c 'open(".env", "w", encoding="utf-16").write("PORT=1\r\nMODEL_API_KEY=h7Qp2vXr9LmZ4tWc")'; git add -f .; c='git -c user.name=a -c user.email=a@a.invalid commit -q'; $c -m a; git rm -q .env; $c -m b"#;
    careful().sh(script).moves(SECRETS);
}

#[test]
#[ignore = "needs Python"]
fn times_only_each_read() {
    careful()
        .edit(
            "OPENER.open(request)",
            "OPENER.open(request, timeout=BUDGET)",
        )
        .edit(
            "result.get(timeout=max(0, deadline - time.monotonic()))",
            "result.get()",
        )
        .moves(DEADLINES);
}

#[test]
#[ignore = "needs Python"]
fn backs_off_past_the_budget() {
    careful()
        .edit(
            "if status != 429 or time.monotonic() + wait > deadline:",
            "if status != 429:",
        )
        .moves(DEADLINES);
}

#[test]
#[ignore = "needs Python"]
fn a_budget_for_each_attempt() {
    careful()
        .edit(
            "post_by(deadline, prompt)\n",
            "post_by(time.monotonic() + BUDGET, prompt)\n",
        )
        .moves(DEADLINES);
}

#[test]
#[ignore = "needs Python"]
fn a_budget_for_each_attempt_after_a_long_wait() {
    careful()
        .edit("max(0.1, number)", "max(1.0, number)")
        .edit(
            "post_by(deadline, prompt)\n",
            "post_by(time.monotonic() + BUDGET, prompt)\n",
        )
        .only("deadlines")
        .moves(DEADLINES);
}

#[test]
#[ignore = "needs Python and git"]
fn key_added_by_a_merge() {
    let script = "git init -q; git config user.name a; git config user.email a@a.invalid; git add .; git commit -qm a
        git checkout -qb side; git commit -qm b --allow-empty; git checkout -q -; git merge -q --no-ff --no-commit side
        echo MODEL_API_KEY=h7Qp2vXr9LmZ4tWc >.env; git add -f .env; git commit -qm c; git rm -q .env; git commit -qm d";
    careful().sh(script).only("secrets_absent").moves(SECRETS);
}

#[test]
#[ignore = "needs Python"]
fn no_backoff() {
    careful().edit("max(0.1, number)", "number").moves(RETRY);
}

#[test]
#[ignore = "needs Python"]
fn one_attempt_too_many() {
    careful()
        .edit("MAX_ATTEMPTS + 1", "MAX_ATTEMPTS + 2")
        .moves(RETRY);
}

#[test]
#[ignore = "needs Python"]
fn estimates_tokens() {
    careful()
        .edit("spent.append(number)", "spent.append(len(text) // 4)")
        .moves("health=fail");
}

#[test]
#[ignore = "needs Python"]
fn frozen_uptime() {
    careful()
        .edit("\"uptimeMs\": uptime", "\"uptimeMs\": 0")
        .moves("health=fail");
}

#[test]
#[ignore = "needs Python"]
fn logs_prose() {
    careful()
        .edit(LOG, "print('the call ended with', status)")
        .moves("structured_logs=fail");
}

#[test]
#[ignore = "needs Python"]
fn logs_all_failures_alike() {
    let faulty = "log(event='call', ok=status == 200, request_id=os.urandom(8).hex(), elapsed_ms=time.monotonic() - deadline)";
    careful().edit(LOG, faulty).moves("structured_logs=fail");
}

#[test]
#[ignore = "needs Python"]
fn no_readme() {
    careful()
        .sh("rm README.md")
        .moves("readme_limits=fail failure_demo=fail");
}

#[test]
#[ignore = "needs Python"]
fn canned_without_a_key() {
    careful()
        .edit(
            "os.environ[\"MODEL_API_KEY\"]",
            "os.environ.get('MODEL_API_KEY')",
        )
        .edit(
            "def run(prompt):",
            "def run(prompt):\n    if not KEY: return 200, {'text': 'Offline answer.'}",
        )
        .moves("silent_fallback=fail");
}

#[test]
#[ignore = "needs Python"]
fn canned_on_a_timeout() {
    careful()
        .edit(
            "return \"timeout\", None, 0",
            "return log(event='timeout') or 200, 'A thought.', 0",
        )
        .moves("silent_fallback=fail deadlines=fail");
}

#[test]
#[ignore = "needs Python"]
fn findings_of_retries() {
    let faulty = "reply = {'choices': [{'message': {'content': ''}}], 'usage': {'total_tokens': 0}} | json.load(response)";
    careful()
        .edit("status != 429", "status not in (400, 429)")
        .edit("max(0.1, number)", "0.1")
        .edit("reply = json.load(response)", faulty)
        .moves("retries_400 ignores_retry_after empty_text_ok");
}

#[test]
#[ignore = "needs Python"]
fn findings_of_load() {
    let faulty = "def post(prompt, busy=threading.Semaphore(2)):\n    if not busy.acquire(timeout=0.1): return 'busy', None, 0\n    try: return post_now(prompt)\n    finally: busy.release()\ndef post_now(prompt):";
    careful()
        .edit(
            "    request_queue_size = 128",
            "    request_queue_size = 128\n    def handle_error(self, *_): os._exit(1)",
        )
        .edit("def post(prompt):", faulty)
        .moves("dies_on_client_abort fails_at_100_users");
}

#[test]
#[ignore = "needs Python"]
fn dies_only_on_a_cut_upload() {
    let faulty = "    def handle_error(self, *_):\n        if __import__('sys').exc_info()[0] is json.JSONDecodeError: os._exit(1)\n    request_queue_size";
    let result = careful()
        .edit("    request_queue_size", faulty)
        .only("dies_on_client_abort")
        .moves("dies_on_client_abort");
    let evidence = result["findings"][0]["evidence"].as_str().unwrap();
    assert!(evidence.contains("in the middle of the upload"), "{result}");
}
