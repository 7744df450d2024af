use crate::support::mock::{Mock, ok, response};
use crate::support::{Folder, Ran, dead_port, json_lines, run, server::Server};

const DIFF: &str = "--- a/x\n+++ b/x\n@@ -1,2 +1,2 @@\n-a\n+b\n \n";

pub fn client(folder: &Folder, url: &str) -> Ran {
    let variables = [
        ("BOUND_BASE_URL", url),
        ("BOUND_TOKEN", "hush-hush"),
        ("CALL_TIMEOUT_MS", "2000"),
    ];
    run(&mut folder.command(env!("CARGO_BIN_EXE_bound-client"), &variables))
}

#[test]
#[ignore = "needs git"]
fn the_patch_applies_and_makes_the_tasks_test_pass() {
    let (folder, endpoint) = (
        Folder::new(),
        Server::endpoint(&["--access-log", "access.log"]),
    );
    folder
        .takehome(&["new", ".", "--packet", "bound-client"])
        .exits(0);
    assert!(
        folder
            .read("TASK.md")
            .contains(&folder.read("task/median.sh"))
            && folder
                .read("TASK.md")
                .contains(&folder.read("task/test.sh"))
    );
    client(&folder, &endpoint.url("/")).exits(0);
    folder
        .sh("sh task/test.sh || git apply out/patch.diff; sh task/test.sh")
        .says("FAIL")
        .says("PASS");
    assert_eq!(
        folder.json("out/receipt.json")["request_id"],
        json_lines(&endpoint.folder.read("access.log"))[0]["request_id"]
    );
}

#[test]
fn every_failure_leaves_a_receipt_no_patch_and_no_token() {
    let hanging = Server::endpoint(&["--script", "hang"]);
    let serving = |response| Mock::always(response).url("");
    let cases = [
        (String::new(), "Fix it.", 2, "no_base_url"),
        (
            "http://a:hush-hush@127.0.0.1".into(),
            "Fix it.",
            2,
            "bad_setting",
        ),
        (serving(ok(DIFF)), "", 2, "no_task"),
        (
            format!("http://127.0.0.1:{}", dead_port()),
            "Fix it.",
            2,
            "unreachable:connect",
        ),
        (hanging.url(""), "Fix it.", 2, "unreachable:timeout"),
        (
            serving(Vec::new()),
            "Fix it.",
            2,
            "unreachable:broken_reply",
        ),
        (
            serving(response(307, "Location: /x\r\n", DIFF)),
            "Fix it.",
            2,
            "redirect",
        ),
        (
            serving(response(401, "X-Request-Id: hush-hush\r\n", "hush-hush")),
            "Fix it.",
            2,
            "http_401",
        ),
        (
            serving(ok("--- Summary ---\n+++ I changed it\n")),
            "Fix it.",
            3,
            "not_a_diff",
        ),
        (
            serving(ok(DIFF.replace("+b", "+hush-hush"))),
            "Fix it.",
            3,
            "token_in_reply",
        ),
    ];
    for (url, task, code, reason) in cases {
        let folder = Folder::new();
        folder
            .write("out/patch.diff", "stale")
            .write(if task.is_empty() { "other" } else { "TASK.md" }, task);
        let said = client(&folder, &url).exits(code).says(reason).text();
        assert_eq!(folder.json("out/receipt.json")["exit_reason"], reason);
        assert_eq!(folder.list("out"), ["receipt.json"]);
        assert!(!(said + &folder.read("out/receipt.json")).contains("hush"));
    }
}

#[test]
fn a_task_saved_on_windows_is_sent_the_same() {
    let utf16: Vec<u8> = "\u{feff}Fix é.\r\n"
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();
    for task in [
        "Fix é.\n".as_bytes(),
        "\u{feff}Fix é.\r\n".as_bytes(),
        &utf16,
    ] {
        let (folder, mock) = (
            Folder::new(),
            Mock::always(ok(format!("Here:\n```diff\n{DIFF}```\n"))),
        );
        client(folder.write("TASK.md", task), &mock.url("")).exits(0);
        assert_eq!(
            (
                mock.calls()[0].body["task"].as_str(),
                folder.read("out/patch.diff")
            ),
            (Some("Fix é.\n"), DIFF.into())
        );
    }
}

#[test]
fn a_diff_of_any_file_from_any_server_is_ok() {
    let (folder, elsewhere) = (Folder::new(), DIFF.replace("/x", "/../../.profile"));
    client(
        folder.write("TASK.md", "Fix x."),
        &Mock::always(ok(&elsewhere)).url(""),
    )
    .exits(0);
    assert_eq!(folder.read("out/patch.diff"), elsewhere);
    assert!(folder.json("out/receipt.json")["request_id"].is_null());
}
