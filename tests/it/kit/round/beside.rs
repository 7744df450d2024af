//! Findings beside the rows whose notes name them.

use crate::kit::grade::{grade_status, with_note};

#[test]
fn a_finding_stands_under_the_row_whose_notes_name_it_and_costs_nothing() {
    let folder = with_note(&["a"]);
    folder.sh("rm -f a/submission.diff");
    let printed = grade_status(&folder, &["a", "--out", "out"])
        .exits(0)
        .says("6 of 10 points proved, 4 awaiting review")
        .stdout;
    let under_the_row = "does it name a real refusal, stop or blocker?
         finding   missing_submission_diff (not scored): no such file";
    assert!(printed.contains(under_the_row), "{printed}");

    let page = folder.read("out/report.html");
    let rows = page.split("<details id=").skip(1);
    let mut rows = rows.filter_map(|rest| Some(rest.split_once("</details>")?.0));
    let has_it = |row: &&str| row.contains("<b>missing_submission_diff</b>");
    assert!(rows.find(has_it).unwrap().starts_with(r#""a.named_stop""#));
    assert_eq!(rows.find(has_it), None);
}
