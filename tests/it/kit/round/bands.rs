//! Which band a total falls in.

use super::{RUBRIC, column, grade, inbox, mark, report};
use crate::support::Folder;

/// `greets` is worth 6 of the 10 points, and a person marks the other 4.
const BANDS: &str = "bands:\n  strong: 9\n  weak: 0\n  middling: 6.5\n";

fn banded(names: &[&str]) -> Folder {
    let folder = inbox(names);
    folder.write("greeter/RUBRIC.yml", format!("{RUBRIC}{BANDS}"));
    folder
}

#[test]
fn a_band_is_open_until_marks_settle_it_and_is_kept_from_the_candidate() {
    let folder = banded(&["a17"]);
    let open = r#"Band: open until the rest is marked. It can be "weak" (under 6.5) or "middling" (6.5 to under 9) or "strong" (9 or more)."#;
    grade(&folder, &["a17", "--packet", "./greeter"]).says(open);
    let stored = folder.json("out/results/a17.json");
    assert_eq!(stored["possible_bands"].as_array().unwrap().len(), 3);

    for (points, band) in [("0.4", "weak"), ("0.5", "middling"), ("3", "strong")] {
        mark(&folder, "lead", &format!("a17:notes={points}")).says(band);
        assert_eq!(column(&folder, "band"), format!("a17={band}"));
    }
    assert!(folder.read("out/scores.csv").contains(",band\r\n"));
    let page = folder.read("out/report.html");
    assert!(
        page.contains("Band: &quot;strong&quot; (9 or more).") && page.contains(">strong</td>")
    );
    report(&folder, &["--sheet", "a17"]).says(r#"Band: "strong" (9 or more)."#);
    let feedback = report(&folder, &["--feedback", "a17"]).exits(0).text();
    assert!(!feedback.contains("Band") && !feedback.contains("strong"));

    mark(&folder, "second", "a17:notes=1");
    let disputed = "a17=open: weak / middling / strong";
    assert_eq!(column(&folder, "band"), disputed);
}

#[test]
fn a_failed_gate_is_the_lowest_band_and_one_row_alone_has_none() {
    let folder = banded(&["a17", "b12", "c03"]);
    folder.sh("rm a17/FAILURES.md; echo 'echo bye' >b12/run.sh");
    grade(&folder, &["a17", "b12", "--packet", "./greeter"]).exits(1);
    assert_eq!(column(&folder, "band"), "a17=weak b12=weak");
    report(&folder, &["--sheet", "b12"]).says("(under 6.5), however the rest is marked.");
    let ran = folder.takehome(&["grade", "c03", "--packet", "./greeter", "--only", "greets"]);
    assert!(!ran.exits(0).stdout.contains("Band"));
}

#[test]
fn bands_follow_the_rounds_rubric_and_an_open_gate_may_still_make_it_zero() {
    let folder = banded(&["a17"]);
    grade(&folder, &["a17", "--packet", "./greeter"]).exits(0);
    mark(&folder, "lead", "a17:notes=2");
    let other = "version: 1\nmax_points: 1\nweights: {greets: 0.7, notes: 0.2, taste: 0.1}
fail_closed: [cheated]\nbands: {out: 0, near: 0.5, in: 0.8}";
    folder.write("other.yml", other);
    report(&folder, &["--rubric", "other.yml"]).exits(0);
    assert_eq!(column(&folder, "band"), "a17=open: out / in");
    mark(&folder, "lead", "a17:cheated=pass");
    assert_eq!(column(&folder, "band"), "a17=in");

    folder.write("other.yml", RUBRIC);
    let ran = report(&folder, &["--rubric", "other.yml"]).exits(0);
    assert!(!ran.stdout.contains("band") && !folder.read("out/scores.csv").contains("band"));
}
