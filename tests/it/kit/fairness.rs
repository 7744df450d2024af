//! Our own trouble, and our own load, never count against a candidate.

use super::grade::{QUOTED_STATUS_SERVICE, grade_status, with_note};
use super::manual::packet;
use super::stacks::{SH, answer, assert_error, grade};
use crate::support::{QUOTED_TAKEHOME, Quoted};

#[test]
fn what_this_machine_lacks_is_an_error() {
    let cases = [
        ("run.sh", "echo x | cat >/dev/full", "disk is full"),
        ("run.sh", "#!/bin/no-such-shell", "lacks a tool"),
    ];
    for (name, script, words) in cases {
        assert_error(
            &grade(&answer(&[("run.sh", SH), (name, script)]), &[]),
            words,
        );
    }
}

#[test]
#[ignore = "needs 20 s, to wait for servers that never come"]
fn a_program_that_does_nothing_earns_only_the_point_for_its_fixtures() {
    let packets = [
        ("quote-proxy", "."),
        ("ops-service", "packets/ops-service"),
        ("bound-client", "packets/bound-client"),
        ("status-budget", "packets/status-budget"),
        ("scorecard", "packets/scorecard"),
    ];
    // Each waits for a server that might yet appear, so they wait together.
    crate::support::at_once(10, |index| {
        // Status 2 is what the prompts ask for when a setting is missing.
        let ((packet, place), script) = (packets[index / 2], ["exit 0", "exit 2"][index % 2]);
        let folder = crate::support::Folder::new();
        folder
            .copy(&format!("{place}/sample_solution"), "a/sample_solution")
            .copy(&format!("{place}/FAILURES.md"), "a/FAILURES.md")
            .write("a/sample_solution/run.sh", script);
        let result = folder
            .takehome(&["grade", "a", "--packet", packet, "--json"])
            .results()
            .remove(0);
        let rows = result["rows"].as_object().unwrap().iter();
        let passed = Vec::from_iter(
            rows.filter(|row| row.1["status"] == "pass")
                .map(|row| row.0),
        );
        let expected = Vec::from_iter((packet == "scorecard").then_some("fixtures"));
        assert_eq!(passed, expected, "{result}");
    });
}

#[test]
fn too_few_descriptors_are_an_error() {
    let folder = answer(&[("run.sh", SH)]);
    let script = format!("ulimit -n 40; {QUOTED_TAKEHOME} grade a --packet ./p --json || true");
    assert_error(&folder.sh(&script).results()[0], "ulimit -n");
}

#[test]
fn a_file_that_cannot_be_read_is_not_absent() {
    let folder = with_note(&["a"]);
    folder.write("a/status_note.md", "x".repeat(17 << 20));
    let ran = grade_status(&folder, &["a", "--json"]).exits(3);
    assert!(
        !ran.says("could not read")
            .stdout
            .contains(r#""status":"fail""#)
    );
}

#[test]
fn an_install_at_the_start_is_told_where_the_network_is() {
    let folder = with_note(&["a"]);
    folder.write(
        "a/run.sh",
        "echo 'Temporary failure in name resolution'; exit 1",
    );
    folder
        .takehome(&["grade", "a", "--packet", "status-budget"])
        .exits(1)
        .says("only build.sh has one")
        .says("It was started with PORT set");
}

/// Outside the sandbox, each run of this notes its start and end in one file.
fn noting(log: &std::path::Path, work: &str) -> String {
    format!("echo + >>{0}; {work}; echo - >>{0}; {SH}", Quoted(log))
}

#[test]
fn a_late_run_is_tried_again_before_it_counts() {
    for (slow_runs, status) in [(1, "pass"), (2, "fail")] {
        let folder = answer(&[]);
        let log = folder.path("log");
        let work = format!(
            "[ $(grep -c + {}) -gt {slow_runs} ] || sleep 60",
            Quoted(&log)
        );
        folder.write("a/run.sh", noting(&log, &work));
        folder.edit("p/CHECKS.yml", "exit: 3", "exit: 3, within_ms: 1500");
        let result = grade(&folder, &["--sandbox", "off"]);
        assert_eq!(result["rows"]["says"]["status"], status);
        assert_eq!(folder.read("log").matches('+').count(), 2);
    }
}

#[test]
fn checks_share_a_server_and_a_failure_spoils_no_other() {
    let check = |name: &str, more: &str, step: &str, status: u16| {
        format!(
            "  {name}: {{decides: [{name}], rule: A rule., {more}: true, steps: [{step}, expect: {{status: {status}}}]}}\n"
        )
    };
    let checks = |third: &str, status: u16| {
        "version: 1\nname: s\nstart: {kind: server}\nrequest: {method: GET, path: /status}\nchecks:\n".to_owned()
            + &check("a", "first", "send: {}", 200)
            + &check("b", "shares", "send: {}", 200)
            + &check("c", "shares", third, status)
            + &check("d", "shares", "send: {}", 200)
    };
    // The third is harmless, or changes the server, or misses and so is tried on a fresh one.
    let cases = [
        ("send: {}", 200, 2, 4),
        ("start: {env: {X: 1}}, send: {}", 200, 4, 4),
        ("send: {}", 418, 3, 3),
    ];
    for (third, status, starts, points) in cases {
        let folder = packet(&checks(third, status));
        let log = folder.path("log");
        folder.write(
            "a/run.sh",
            format!("echo >>{}; exec {QUOTED_STATUS_SERVICE}", Quoted(&log)),
        );
        assert_eq!(grade(&folder, &["--sandbox", "off"])["points"], points);
        assert_eq!(folder.read("log").len(), starts, "{third}");
    }
}

#[test]
fn a_copy_is_removed_when_its_check_ends() {
    let folder = answer(&[]);
    let more = (0..30).map(|n| {
        format!(
            "  c{n}: {{decides: [says], rule: Again., steps: [run: {{}}, expect: {{exit: 3}}]}}\n"
        )
    });
    folder.write(
        "p/CHECKS.yml",
        folder.read("p/CHECKS.yml") + &String::from_iter(more),
    );
    let count = format!("ls -d ../../run-* | wc -l >>{}", Quoted(folder.path("log")));
    folder.write("a/run.sh", format!("{count}; {SH}"));
    assert_eq!(grade(&folder, &["--sandbox", "off"])["points"], 1);
    let counts = Vec::from_iter(
        folder
            .read("log")
            .lines()
            .map(|line| line.trim().parse::<u8>().unwrap()),
    );
    assert!(
        counts.len() == 31 && counts.iter().all(|count| (1..=8).contains(count)),
        "{counts:?}"
    );
}

#[test]
fn a_cohort_has_no_more_starts_at_once_than_cores() {
    let cores = std::thread::available_parallelism().unwrap().get();
    let (folder, count) = (with_note(&[]), 2 * cores + 1);
    let log = folder.path("log");
    let names = Vec::from_iter((0..count).map(|index| format!("a{index}")));
    for name in &names {
        folder.write(&format!("{name}/run.sh"), noting(&log, "sleep 0.3"));
    }
    folder.sh(&format!(
        "{QUOTED_TAKEHOME} grade {} --packet status-budget --sandbox off --jobs {count} || true",
        names.join(" ")
    ));
    let (mut running, mut most) = (0, 0);
    for line in folder.read("log").lines() {
        running = if line == "+" {
            running + 1
        } else {
            running - 1
        };
        most = most.max(running);
    }
    assert!((1..=cores).contains(&most), "{most} at once");
}
