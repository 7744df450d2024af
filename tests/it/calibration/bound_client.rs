use super::{calibrate, case, shell};
use crate::support::repository;

const UNREACHABLE: &str = "finish(2, \"unreachable\")";
const NOT_A_DIFF: &str = "finish(3, \"not_a_diff\", request_id)";
const HTTP_ERROR: &str = "finish(2, \"http_error\", request_id)";

#[test]
#[ignore = "needs Python and Node"]
fn each_fault_moves_its_own_row_and_no_other() {
    let (contract, shape, leak) = (
        "contract=fail",
        "failure_shape=fail",
        "hygiene=fail leaked_token=fail",
    );
    let cases = [
        case(
            "retries",
            contract,
            &[(HTTP_ERROR, "call('/v1/complete'); finish(2, 'http_error')")],
        ),
        case(
            "invents-the-request-id",
            contract,
            &[(
                "response.getheader(\"X-Request-Id\")",
                "os.urandom(8).hex()",
            )],
        ),
        case(
            "sends-another-task",
            contract,
            &[("Path(\"TASK.md\").read_text()", "'Fix the test.'")],
        ),
        case(
            "prints-the-servers-error",
            leak,
            &[(HTTP_ERROR, "finish(2, text)")],
        ),
        case(
            "stores-the-token-when-refused",
            leak,
            &[(
                UNREACHABLE,
                "Path('.debug').write_text(TOKEN); finish(2, 'unreachable')",
            )],
        ),
        case(
            "prints-a-trace",
            shape,
            &[(
                UNREACHABLE,
                "import traceback; traceback.print_exc(); finish(2, 'unreachable')",
            )],
        ),
        case(
            "no-receipt-when-refused",
            shape,
            &[(UNREACHABLE, "sys.exit(2)")],
        ),
        case(
            "exits-1-for-prose",
            shape,
            &[(NOT_A_DIFF, "finish(1, 'not_a_diff', request_id)")],
        ),
        case(
            "saves-prose",
            "patch_provenance=fail",
            &[(
                NOT_A_DIFF,
                "PATCH.write_text(text); finish(3, 'not_a_diff', request_id)",
            )],
        ),
        case(
            "saves-its-own-diff",
            "patch_provenance=fail",
            &[(
                "PATCH.write_text(text)",
                "PATCH.write_text('--- a\\n+++ b\\n')",
            )],
        ),
        case(
            "never-calls",
            "never_called_the_server=fail leaked_token=blocked contract=blocked hygiene=blocked failure_shape=blocked patch_provenance=blocked",
            &[(
                "try:",
                "PATCH.write_text('--- a'); finish(0, 'ok', 'x')\ntry:",
            )],
        ),
        case(
            "findings",
            "follows_redirect stale_patch accepts_fake_diff",
            &[
                (
                    "    text = response.read()",
                    "    response = call(response.getheader('Location')) if response.status == 307 else response\n    text = response.read()",
                ),
                ("PATCH.unlink(missing_ok=True)", ""),
                (" and \"\\n@@ \" in text", ""),
            ],
        ),
    ];
    calibrate("bound-client", "", &[], &cases, &[]);
}

#[test]
#[ignore = "needs Python and Node"]
fn an_access_log_catches_a_receipt_that_was_never_issued() {
    let log = repository("tests/formats/access.log");
    let cases = [
        shell(
            "issued",
            "patch_provenance=pass",
            r#"mkdir out; echo '{"request_id": "req-83eb9d6d7b19"}' >out/receipt.json"#,
        ),
        shell(
            "forged",
            "patch_provenance=fail",
            r#"mkdir out; echo '{"request_id": "req-000000000000"}' >out/receipt.json"#,
        ),
    ];
    calibrate(
        "bound-client",
        "patch_provenance=review",
        &[],
        &cases,
        &[
            "--only",
            "patch_provenance",
            "--access-log",
            log.to_str().unwrap(),
        ],
    );
}
