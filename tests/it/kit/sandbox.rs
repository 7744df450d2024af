use super::grade::{STATUS_SERVICE, with_note};
use crate::support::{Folder, Ran, TAKEHOME, mock::Mock, run};

fn grade(folder: &Folder, path: &str, words: &[&str]) -> Ran {
    let mut command = folder.command(TAKEHOME, &[("PATH", path)]);
    run(command
        .env("HOME", folder.path("home"))
        .args(["grade", "--packet", "status-budget"])
        .args(words))
}

#[test]
#[ignore = "needs bubblewrap and curl"]
fn a_submission_reaches_nothing_of_the_reviewers() {
    let (folder, outside) = (with_note(&["a", "rival"]), Mock::echo());
    folder
        .write("home/diary", "x")
        .write("home/.cargo/credentials.toml", "x")
        .sh("mkdir out home/.cargo/bin");
    let (root, url) = (folder.0.display(), outside.url("/"));
    let tries = [
        format!("cat {root}/home/diary"),
        format!("cat {root}/home/.cargo/credentials.toml"),
        format!("cat {root}/rival/status_note.md"),
        format!("touch {root}/out/forged"),
        format!("touch {root}/a/changed"),
        format!("touch {root}/home/.cargo/bin/planted"),
        format!("curl -s -d x {url}"),
    ];
    let script = String::from_iter(
        tries
            .iter()
            .map(|line| format!("{line} >/dev/null 2>&1 && printf Y || printf n\n")),
    );
    folder.write("a/run.sh", script + "exit 1");
    let path = format!("{root}/home/.cargo/bin:/usr/bin:/bin");
    grade(
        &folder,
        &path,
        &["a", "--out", "out", "--sandbox", "require"],
    )
    .says("sandbox bubblewrap")
    .says("nnnnnnn");
    assert!(outside.calls().is_empty());
    // The same tries succeed without it, so the test can tell.
    grade(&folder, &path, &["a", "--out", "out", "--sandbox", "off"]).says("YYYYYYY");
}

#[test]
#[ignore = "needs bubblewrap and curl"]
fn the_build_has_the_network_and_a_toolchain_under_the_home_works() {
    let (folder, registry) = (with_note(&["a"]), Mock::echo());
    folder.write(
        "home/.nvm/v1/bin/tool",
        "#!/bin/sh\nexec \"$NVM_DIR/v1/libexec/real\"",
    );
    folder.sh(&format!("chmod +x home/.nvm/v1/bin/tool; mkdir home/.nvm/v1/libexec; cp '{STATUS_SERVICE}' home/.nvm/v1/libexec/real"));
    folder
        .write("a/run.sh", "exec tool")
        .write("a/build.sh", format!("curl -s -d x {}", registry.url("/")));
    grade(
        &folder,
        &format!("{}/home/.nvm/v1/bin:/usr/bin:/bin", folder.0.display()),
        &["a", "--sandbox", "require"],
    )
    .exits(0);
    assert_eq!(registry.calls().len(), 1);
}

#[test]
#[ignore = "needs bubblewrap and Python"]
fn pip_in_a_build_script_installs_into_the_submissions_own_python() {
    let folder = with_note(&["a"]);
    folder
        .write("a/build.sh", "pip --version >pip-used")
        .write("a/run.sh", "cat pip-used; command -v python3; exit 1");
    let ran = folder.takehome(&[
        "grade",
        "a",
        "--packet",
        "status-budget",
        "--sandbox",
        "require",
    ]);
    ran.says("from /takehome/copy/home/.venv/")
        .says("/takehome/copy/home/.venv/bin/python3");
}

#[test]
#[ignore = "needs bubblewrap"]
fn submissions_with_one_fixed_port_run_side_by_side() {
    let (folder, start) = (
        with_note(&["a", "b", "c"]),
        format!("PORT=8080 exec '{STATUS_SERVICE}'"),
    );
    grade(
        &folder,
        "/usr/bin:/bin",
        &[
            "a",
            "b",
            "c",
            "--jobs",
            "3",
            "--sandbox",
            "require",
            "--run",
            &start,
        ],
    )
    .exits(0);
}

#[test]
fn without_bubblewrap_auto_warns_once_and_require_refuses() {
    let folder = with_note(&["a", "b"]);
    let ran = grade(
        &folder,
        "/nonexistent",
        &["a", "b", "--json", "--run", STATUS_SERVICE],
    )
    .exits(0);
    assert_eq!(
        ran.stderr,
        "warning: bubblewrap is not installed, so submissions run with your rights and your network\n"
    );
    assert_eq!(ran.results()[0]["sandbox"], "none");
    grade(&folder, "/nonexistent", &["a", "--sandbox", "require"])
        .exits(3)
        .says("bubblewrap is not installed");
}
