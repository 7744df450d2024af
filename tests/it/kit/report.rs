use super::grade::{grade_status, with_note};
use crate::support::Folder;

const MARKUP: &str = "<img src=x onerror=alert(1)>\"'";

#[test]
fn marks_settle_the_score_survive_regrading_and_are_shown_as_a_persons() {
    let folder = with_note(&["a:1"]);
    grade_status(&folder, &["a:1", "--out", "out"]).exits(0);
    let marks = ["a:1:teardown=1.5", "a:1:named_stop=0", "a:1:still_up=pass"]
        .map(|mark| ["--mark", mark])
        .concat();
    folder
        .takehome(&[&["report", "out"][..], &marks].concat())
        .exits(0)
        .says("scored")
        .says("7.5/10");
    grade_status(&folder, &["a:1", "--out", "out"]).exits(0);
    assert!(folder.read("out/scores.csv").contains(
        "a:1,status-budget,scored,7.5,0,10,2,2,1.5,2,0,pass,pass,,still_up teardown named_stop,1,"
    ));
    assert!(
        folder
            .read("out/report.html")
            .contains("marked by a person; the machine said review")
    );
    folder
        .takehome(&["report", "out", "--mark", "a:1:still_up=fail"])
        .exits(0)
        .says("fail")
        .says(" 0/10");
    folder
        .takehome(&["report", "out", "--mark", "a:1:still_up="])
        .exits(0)
        .says("review");
}

#[test]
fn one_wrong_mark_records_none() {
    let folder = Folder::new();
    let before = folder
        .copy("tests/formats/results", "out")
        .read("out/marks.json");
    let wrong = [
        ("plain:failures_doc=5", "takes 0 to 4 points"),
        ("plain:failures_doc=NaN", "takes 0 to 4"),
        ("plain:missing_FAILURES_md=1", "takes pass or fail"),
        ("x:a=1", "there are: plain"),
        ("plain:a=1", "no row or gate"),
        ("plain", "write a mark as"),
    ];
    for (mark, words) in wrong {
        folder
            .takehome(&[
                "report",
                "out",
                "--mark",
                "plain:prompt_obedience=2",
                "--mark",
                mark,
            ])
            .exits(2)
            .says(words);
    }
    assert_eq!(folder.read("out/marks.json"), before);
}

#[test]
fn the_stored_results_and_marks_still_open() {
    let folder = Folder::new();
    folder
        .copy("tests/formats/results", "out")
        .takehome(&["report", "out"])
        .exits(0)
        .says("17/20");
    let page = folder.read("out/report.html");
    assert!(
        page.contains("Who decides where the prompt goes")
            && page.contains("urllib follows a redirect")
    );
}

#[test]
fn no_name_or_note_becomes_markup_or_a_formula() {
    let names = [MARKUP, "=1+1", "x;@SUM(1)"];
    let folder = with_note(&names);
    folder.write("=1+1/status_note.md", "</pre><script>alert(1)</script>");
    grade_status(&folder, &[&names[..], &["--out", "out"]].concat()).exits(0);
    let (page, sheet) = (
        folder.read("out/report.html"),
        folder.read("out/scores.csv"),
    );
    assert!(!page.contains("<img") && page.matches("<script").count() == 1);
    assert!(
        sheet.contains("\n'=1+1,") && sheet.contains("\n\"x;'@SUM(1)\","),
        "{sheet}"
    );
}
