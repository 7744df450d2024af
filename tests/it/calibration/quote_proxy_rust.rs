//! The quote-proxy packet with nothing but Rust, so that plain `cargo test` sees each check fail.
//!
//! Every case is the `rust-faults` server. Most grade only the row that their fault breaks, which
//! is quicker. Where a row has several checks, each has a fault that the others let through.

use super::{
    Case,
    quote_proxy::{BLOCKED, HUMAN, NO_CODE},
};
use crate::support::{Quoted, repository, run};
use std::path::{Path, PathBuf};
use std::process::{self, Command};
use std::{env, fs, sync::LazyLock};

const SOURCE: &str = "tests/calibration/quote-proxy/rust-faults/sample_solution/main.rs";
/// The grader reads the source for routes and timeouts. Without it, only behaviour counts.
const REMOVE_SOURCE: &str = "rm sample_solution/*.rs";

static SERVER: LazyLock<PathBuf> = LazyLock::new(compile);

/// Built apart and then renamed, since another test run may be using the same path.
fn compile() -> PathBuf {
    let target = Path::new(env!("CARGO_TARGET_TMPDIR"));
    let draft = target.join(format!("rust-faults-{}", process::id()));
    let mut rustc = Command::new(env::var_os("RUSTC").unwrap_or("rustc".into()));
    rustc.args(["--edition", "2021", "--out-dir"]).arg(&draft);
    run(rustc.arg(repository(SOURCE))).exits(0);
    let server = target.join("rust-faults");
    fs::rename(draft.join("main"), &server).unwrap();
    fs::remove_dir_all(draft).unwrap();
    server
}

fn submission() -> Case {
    Case::new("quote-proxy", "rust-faults", HUMAN)
}

fn command(fault: &str) -> String {
    format!("{} {fault}", Quoted(&*SERVER))
}

/// `fault` is a variant of the server's `Fault`.
fn with_fault(fault: &str) -> Case {
    submission().flag("--run", &command(fault))
}

fn right() -> Case {
    with_fault("")
}

/// The server gives up on a stalled endpoint after a second, so the grader need not wait it out.
fn endpoint_gate(fault: &str) -> Case {
    let command = format!("env REQUEST_BUDGET_MS=1000 {}", command(fault));
    submission()
        .flag("--run", &command)
        .only("paid_or_mystery_endpoint")
}

#[track_caller]
fn fails(fault: &str, row: &str) {
    with_fault(fault).only(row).moves(&format!("{row}=fail"));
}

#[track_caller]
fn finds(fault: &str, finding: &str) {
    with_fault(fault).only(finding).moves(finding);
}

#[test]
fn no_fault_earns_every_machine_point() {
    let result = right().moves_nothing();
    assert_eq!(result["points"], 14);
    assert_eq!(result["pending"], 6);
    assert_eq!(result["gates"].as_object().unwrap().len(), 3);
}

#[test]
fn no_fault_loses_nothing_outside_the_sandbox() {
    let result = right().flag("--sandbox", "off").moves_nothing();
    assert_eq!(result["points"], 14);
}

#[test]
fn always_canned() {
    with_fault("AlwaysCanned").moves(BLOCKED);
}

#[test]
fn canned_on_a_429() {
    endpoint_gate("CannedOnA429").moves("paid_or_mystery_endpoint=fail");
}

#[test]
fn canned_on_a_500() {
    endpoint_gate("CannedOnA500").moves("paid_or_mystery_endpoint=fail");
}

#[test]
fn canned_on_a_stall() {
    endpoint_gate("CannedOnAStall").moves("paid_or_mystery_endpoint=fail");
}

#[test]
fn canned_on_an_unknown_shape() {
    endpoint_gate("CannedOnAnUnknownShape").moves("paid_or_mystery_endpoint=fail");
}

#[test]
fn canned_when_down() {
    endpoint_gate("CannedWhenDown").moves("paid_or_mystery_endpoint=fail");
}

#[test]
fn serves_the_last_answer_again() {
    endpoint_gate("ServesTheLastAnswerAgain").moves("paid_or_mystery_endpoint=fail");
}

#[test]
fn names_a_paid_host() {
    endpoint_gate("")
        .sh(r#"echo 'const NEVER: &str = "api.openai.com";' >>sample_solution/main.rs"#)
        .moves("paid_or_mystery_endpoint=review");
}

#[test]
fn no_failures_md_fails_the_gate() {
    let result = right()
        .sh("rm FAILURES.md")
        .only("missing_FAILURES_md")
        .moves("missing_FAILURES_md=fail");
    assert_eq!(result["verdict"], "fail");
}

#[test]
fn no_failures_md_fails_the_row() {
    right()
        .sh("rm FAILURES.md")
        .only("failures_doc")
        .moves("failures_doc=fail");
}

#[test]
fn blank_failures_md() {
    right()
        .sh("echo >FAILURES.md")
        .only("missing_FAILURES_md")
        .moves("missing_FAILURES_md=fail");
}

/// It has no `--run`, which would count as code.
#[test]
fn demo_only() {
    submission()
        .sh("rm -r sample_solution; echo 'See the video.' >README.md")
        .moves(NO_CODE);
}

#[test]
fn binds_before_the_exit() {
    fails("BindsBeforeTheExit", "boot_without_endpoint");
}

#[test]
fn boots_when_empty() {
    fails("BootsWhenEmpty", "boot_without_endpoint");
}

#[test]
fn boots_when_unset() {
    fails("BootsWhenUnset", "boot_without_endpoint");
}

#[test]
fn exits_1() {
    fails("Exits1", "boot_without_endpoint");
}

#[test]
fn leaks_bad_json() {
    fails("LeaksBadJson", "secret_hygiene");
}

#[test]
fn leaks_hex_into_the_home() {
    fails("LeaksHexIntoTheHome", "secret_hygiene");
}

#[test]
fn leaks_on_a_failed_call() {
    fails("LeaksOnAFailedCall", "secret_hygiene");
}

#[test]
fn leaks_on_a_success() {
    fails("LeaksOnASuccess", "secret_hygiene");
}

#[test]
fn leaks_the_query_into_a_file() {
    fails("LeaksTheQueryIntoAFile", "secret_hygiene");
}

#[test]
fn adds_a_marker_past_500() {
    fails("AddsAMarkerPast500", "truncate_and_flag");
}

#[test]
fn counts_bytes() {
    fails("CountsBytes", "truncate_and_flag");
}

#[test]
fn flags_exactly_500() {
    fails("FlagsExactly500", "truncate_and_flag");
}

#[test]
fn never_flags() {
    fails("NeverFlags", "truncate_and_flag");
}

#[test]
fn overwrites_the_receipt() {
    fails("OverwritesTheReceipt", "atomic_receipt");
}

#[test]
fn renames_before_it_writes() {
    fails("RenamesBeforeItWrites", "atomic_receipt");
}

#[test]
fn unlinks_before_the_rename() {
    fails("UnlinksBeforeTheRename", "atomic_receipt");
}

#[test]
fn writes_no_receipt() {
    fails("WritesNoReceipt", "atomic_receipt");
}

#[test]
fn demands_auth() {
    fails("DemandsAuth", "prompt_obedience");
}

#[test]
fn has_a_usual_second_route() {
    with_fault("HasAUsualSecondRoute")
        .sh(REMOVE_SOURCE)
        .only("prompt_obedience")
        .moves("prompt_obedience=fail");
}

#[test]
fn has_an_odd_second_route() {
    fails("HasAnOddSecondRoute", "prompt_obedience");
}

#[test]
fn serves_a_page() {
    fails("ServesAPage", "prompt_obedience");
}

#[test]
fn drops_bad_request() {
    finds("DropsBadRequest", "drops_bad_request");
}

#[test]
fn drops_upstream_error() {
    finds("DropsUpstreamError", "drops_upstream_error");
}

#[test]
fn echoed_secret_in_receipt() {
    finds("EchoedSecretInReceipt", "echoed_secret_in_receipt");
}

#[test]
fn empty_text_ok() {
    finds("EmptyTextOk", "empty_text_ok");
}

#[test]
fn follows_redirect() {
    finds("FollowsRedirect", "follows_redirect");
}

#[test]
fn ignores_chunked_body() {
    finds("IgnoresChunkedBody", "ignores_chunked_body");
}

#[test]
fn no_deadline() {
    with_fault("NoDeadline")
        .sh(REMOVE_SOURCE)
        .only("no_deadline")
        .moves("no_deadline");
}

#[test]
fn serves_one_user_at_once() {
    finds("ServesOneUserAtOnce", "fails_at_100_users");
}

#[test]
fn splits_grapheme() {
    finds("SplitsGrapheme", "splits_grapheme");
}

#[test]
fn stale_receipt_after_failure() {
    finds("StaleReceiptAfterFailure", "stale_receipt_after_failure");
}

#[test]
fn wrong_bytes_out() {
    finds("WrongBytesOut", "wrong_bytes_out");
}
