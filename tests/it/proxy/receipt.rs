use crate::support::mock::{self, Mock};
use crate::support::{Folder, PATIENCE, PROXY, at_once, repository, server::Server};
use bounded::{Fields, Safe};
use serde_json::{Value, json};
use std::fs::{self, File};
use std::os::unix::fs::PermissionsExt;
use std::time::Instant;

#[test]
fn the_receipt_has_the_fields_of_the_stored_sample() {
    let mock = Mock::always(mock::ok(
        json!({"text": "Red.", "model": "m", "usage": {"total_tokens": 7}}),
    ));
    let proxy = Server::proxy(&mock.url("/a?b=c"), &[]);
    let (reply, receipt) = (proxy.quote("hi"), proxy.receipt());
    let mut expected: Value =
        serde_json::from_slice(&fs::read(repository("tests/formats/receipt.json")).unwrap())
            .unwrap();
    expected["request_id"] = reply.field("X-Request-Id").into();
    expected["endpoint_host"] = format!("127.0.0.1:{}", mock.port).into();
    expected["elapsed_ms"] = receipt["elapsed_ms"].as_u64().unwrap().into();
    let shape = |receipt: &Value| {
        receipt["timestamp"]
            .as_str()
            .unwrap()
            .replace(char::is_numeric, "0")
    };
    assert_eq!(shape(&receipt), shape(&expected));
    expected["timestamp"] = receipt["timestamp"].clone();
    assert_eq!(receipt, expected);
    assert_eq!(
        proxy
            .folder
            .path("receipts/last.json")
            .metadata()
            .unwrap()
            .permissions()
            .mode()
            & 0o777,
        0o600
    );
}

#[test]
fn a_failure_replaces_a_success_by_rename() {
    let endpoint = Server::endpoint(&["--script", "ok,401"]);
    let proxy = Server::proxy(&endpoint.url("/"), &[]);
    proxy.quote("hi");
    let held = File::open(proxy.folder.path("receipts/last.json")).unwrap();
    proxy.quote("hi");
    assert_eq!(
        serde_json::from_reader::<_, Value>(held).unwrap()["exit_reason"],
        "ok"
    );
    let receipt = proxy.receipt();
    assert_eq!(
        (&receipt["ok"], &receipt["exit_reason"], &receipt["tokens"]),
        (&json!(false), &json!("upstream_auth"), &Value::Null)
    );
}

#[test]
fn two_processes_in_one_folder_tear_nothing() {
    let mock = Mock::echo();
    let first = Server::proxy(&mock.url("/"), &[]);
    let second = Server::start(
        Folder::new(),
        &mut first
            .folder
            .command(PROXY, &[("FREE_ENDPOINT", &mock.url("/")), ("PORT", "0")]),
    );
    at_once(8, |client| {
        for round in 1..25 {
            assert_eq!(
                [&first, &second][client % 2]
                    .quote(&"a".repeat(round * 20))
                    .status,
                200
            );
            assert_eq!(first.receipt()["ok"], true);
        }
    });
    assert_eq!(first.folder.list("receipts"), ["last.json"]);
}

#[test]
fn save_returns_only_once_its_receipt_or_a_newer_one_is_on_disk() {
    let folder = Folder::new();
    let receipts = bounded::Receipts::open(&folder.0).unwrap();
    at_once(8, |writer| {
        for round in 0..40 {
            let receipt = Fields::default()
                .with("writer", Safe::number(writer))
                .with("round", Safe::number(round));
            receipts.save(receipt, Instant::now() + PATIENCE).unwrap();
            let stored = folder.json("last.json");
            assert!(
                stored["writer"] != writer || stored["round"] == round,
                "{stored} after round {round}"
            );
        }
    });
}

#[test]
fn a_restart_keeps_the_last_receipt_and_clears_the_draft() {
    let folder = Folder::new();
    folder
        .copy("tests/formats/receipt.json", "receipts/last.json")
        .write("receipts/.last.json.draft", "{");
    let mut command = folder.command(
        PROXY,
        &[("FREE_ENDPOINT", "http://127.0.0.1:1"), ("PORT", "0")],
    );
    let proxy = Server::start(folder, &mut command);
    assert_eq!(
        (proxy.folder.list("receipts"), &proxy.receipt()["text"]),
        (vec!["last.json".into()], &json!("Red."))
    );
}

#[test]
fn no_answer_leaves_without_its_receipt_and_a_removed_folder_comes_back() {
    let proxy = Server::proxy(&Mock::echo().url("/"), &[]);
    proxy.folder.sh("rm -r receipts; touch receipts");
    assert_eq!(proxy.quote("hi").error(), (500, "receipt_failed"));
    proxy.folder.sh("rm receipts");
    assert_eq!(proxy.quote("again").status, 200);
    assert_eq!(proxy.receipt()["text"], "again");
}

#[test]
fn a_held_folder_lock_ends_in_receipt_failed_for_everyone_who_waits() {
    let proxy = Server::proxy(&Mock::echo().url("/"), &[("REQUEST_BUDGET_MS", "1500")]);
    let holder = File::open(proxy.folder.path("receipts")).unwrap();
    holder.lock().unwrap();
    for reply in at_once(8, |_| proxy.quote("hi")) {
        assert_eq!(reply.error(), (500, "receipt_failed"));
        assert_eq!(
            reply.json["message"],
            "cannot write the receipt: another process holds the folder's lock"
        );
    }
    holder.unlock().unwrap();
    assert_eq!(proxy.quote("hi").status, 200);
}
