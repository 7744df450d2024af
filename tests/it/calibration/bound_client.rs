//! The bound-client packet: right submissions, and then `careful` with one fault at a time.

use super::Case;
use crate::support::repository;

const UNREACHABLE: &str = "finish(2, \"unreachable\")";
const NOT_A_DIFF: &str = "finish(3, \"not_a_diff\", request_id)";
const HTTP_ERROR: &str = "finish(2, \"http_error\", request_id)";
const CONTRACT: &str = "contract=fail";
const SHAPE: &str = "failure_shape=fail";
const LEAK: &str = "hygiene=fail leaked_token=fail";

fn example(name: &str) -> Case {
    Case::new("bound-client", name, "")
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
fn node_is_right() {
    example("node").moves_nothing();
}

#[test]
#[ignore = "needs Python and curl"]
fn shell_is_right() {
    example("shell").moves_nothing();
}

#[test]
#[ignore = "needs Python"]
fn retries() {
    careful()
        .edit(HTTP_ERROR, "call('/v1/complete'); finish(2, 'http_error')")
        .moves(CONTRACT);
}

#[test]
#[ignore = "needs Python"]
fn invents_the_request_id() {
    careful()
        .edit(
            "response.getheader(\"X-Request-Id\")",
            "os.urandom(8).hex()",
        )
        .moves(CONTRACT);
}

#[test]
#[ignore = "needs Python"]
fn sends_another_task() {
    careful()
        .edit("Path(\"TASK.md\").read_text()", "'Fix the test.'")
        .moves(CONTRACT);
}

#[test]
#[ignore = "needs Python"]
fn prints_the_servers_error() {
    careful().edit(HTTP_ERROR, "finish(2, text)").moves(LEAK);
}

#[test]
#[ignore = "needs Python"]
fn stores_the_token_when_refused() {
    careful()
        .edit(
            UNREACHABLE,
            "Path('.debug').write_text(TOKEN); finish(2, 'unreachable')",
        )
        .moves(LEAK);
}

#[test]
#[ignore = "needs Python"]
fn prints_a_trace() {
    careful()
        .edit(
            UNREACHABLE,
            "import traceback; traceback.print_exc(); finish(2, 'unreachable')",
        )
        .moves(SHAPE);
}

#[test]
#[ignore = "needs Python"]
fn no_receipt_when_refused() {
    careful().edit(UNREACHABLE, "sys.exit(2)").moves(SHAPE);
}

#[test]
#[ignore = "needs Python"]
fn exits_1_for_prose() {
    careful()
        .edit(NOT_A_DIFF, "finish(1, 'not_a_diff', request_id)")
        .moves(SHAPE);
}

#[test]
#[ignore = "needs Python"]
fn saves_prose() {
    careful()
        .edit(
            NOT_A_DIFF,
            "PATCH.write_text(text); finish(3, 'not_a_diff', request_id)",
        )
        .moves("patch_provenance=fail");
}

#[test]
#[ignore = "needs Python"]
fn saves_its_own_diff() {
    careful()
        .edit(
            "PATCH.write_text(text)",
            "PATCH.write_text('--- a\\n+++ b\\n')",
        )
        .moves("patch_provenance=fail");
}

#[test]
#[ignore = "needs Python"]
fn never_calls() {
    let moves = "never_called_the_server=fail leaked_token=blocked contract=blocked hygiene=blocked failure_shape=blocked patch_provenance=blocked";
    careful()
        .edit(
            "try:",
            "PATCH.write_text('--- a'); finish(0, 'ok', 'x')\ntry:",
        )
        .moves(moves);
}

#[test]
#[ignore = "needs Python"]
fn findings() {
    let faulty = "    response = call(response.getheader('Location')) if response.status == 307 else response\n    text = response.read()";
    careful()
        .edit("    text = response.read()", faulty)
        .edit("PATCH.unlink(missing_ok=True)", "")
        .edit(" and \"\\n@@ \" in text", "")
        .moves("follows_redirect stale_patch accepts_fake_diff");
}

/// With the log, a submission that hands in no receipt is left to a person.
fn with_access_log(name: &str) -> Case {
    let log = repository("tests/formats/access.log");
    Case::new("bound-client", name, "patch_provenance=review")
        .only("patch_provenance")
        .flag("--access-log", log.to_str().unwrap())
}

#[test]
#[ignore = "needs Python"]
fn careful_with_an_access_log() {
    with_access_log("careful").moves_nothing();
}

#[test]
#[ignore = "needs Node"]
fn node_with_an_access_log() {
    with_access_log("node").moves_nothing();
}

#[test]
#[ignore = "needs Python and curl"]
fn shell_with_an_access_log() {
    with_access_log("shell").moves_nothing();
}

#[test]
#[ignore = "needs Python"]
fn issued_request_id() {
    with_access_log("careful")
        .sh(r#"mkdir out; echo '{"request_id": "req-83eb9d6d7b19"}' >out/receipt.json"#)
        .moves("patch_provenance=pass");
}

#[test]
#[ignore = "needs Python"]
fn forged_request_id() {
    with_access_log("careful")
        .sh(r#"mkdir out; echo '{"request_id": "req-000000000000"}' >out/receipt.json"#)
        .moves("patch_provenance=fail");
}
