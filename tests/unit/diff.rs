//! The bound client's diff reader.

mod generate;

use crate::diff::extract;

const DIFF: &str = "--- a/x.md\n+++ b/x.md\n@@ -1,4 +1,4 @@\n ```\n--- old\n+++ new\n \n\n";
const GIT: &str = "diff --git a/y b/y\nnew file mode 100644\n--- /dev/null\n+++ b/y\n@@ -0,0 +1 @@\n+y\n\\ No newline at end of file\n";

#[test]
fn fences_and_prose_go_and_blank_context_stays() {
    assert_eq!(
        extract(&format!(
            "Here:\n```diff\n{DIFF}{GIT}```\nindex your files\n"
        )),
        Ok(format!("{DIFF}{GIT}"))
    );
    assert_eq!(extract(GIT.trim_end()).as_deref(), Ok(GIT));
}

#[test]
fn what_git_apply_would_refuse_or_misread_is_no_diff() {
    let hunk = "@@ -1 +1 @@\n-a\n+b\n";
    let headers = "--- a\n+++ b\n";
    for reply in [
        "",
        "--- Summary ---\nDone.",
        headers,
        hunk,
        &DIFF[..40],
        &format!("{headers}{hunk}+c\n"),
        &format!("{headers}@@ -1 +1 @@\n a\n"),
    ] {
        assert!(extract(reply).is_err(), "{reply}");
    }
}

#[test]
fn generated_replies_give_a_diff_that_reads_back_the_same() {
    generate::for_each_seed(|generator| {
        let reply = generator.mutant(
            &[DIFF, GIT, &format!("```\n{GIT}{DIFF}```")],
            &["\n", "@@", "+", "-", " ", "\\", "9", "\r"],
        );
        if let Ok(patch) = extract(&reply) {
            assert_eq!(extract(&patch).as_ref(), Ok(&patch), "{reply:?}");
        }
    });
}
