//! The bound client's diff reader.

mod generate;

const DIFF: &str = "--- a/x.md\n+++ b/x.md\n@@ -1,4 +1,4 @@\n ```\n--- old\n+++ new\n \n\n";
const GIT: &str = "diff --git a/y b/y\nnew file mode 100644\n--- /dev/null\n+++ b/y\n@@ -0,0 +1 @@\n+y\n\\ No newline at end of file\n";
const BINARY: &str = "\
diff --git a/logo.png b/logo.png
index 1111111111111111111111111111111111111111..2222222222222222222222222222222222222222 100644
GIT binary patch
delta 9
QcmZQzWMXDvWn<?601Ze0Hvj+t

literal 64
zcmZQzWMXDvWn<^y<l^Sx<>MC+6cQE@6%&_`l#-T_m6KOcR8m$^Ra4i{)Y8_`)zddH
KG%_|ZH3I+w$O!rX

";
const HEADERS_ONLY: [&str; 7] = [
    "diff --git a/a b/b c\nsimilarity index 100%\nrename from a\nrename to b c\n",
    "diff --git a/a \"b/\\303\\251\"\nsimilarity index 100%\ncopy from a\ncopy to \"\\303\\251\"\n",
    "diff --git a/a b/a\nold mode 100644\nnew mode 100755\n",
    "diff --git a/a b/b\nold mode 100644\nnew mode 100755\nsimilarity index 100%\nrename from a\nrename to b\n",
    "diff --git a/a b/a\nnew file mode 100644\nindex 0000000..e69de29\n",
    "diff --git a/a b/a\nnew file mode 100755\nindex 0000000..473a0f4\n",
    "diff --git a/a b/a\ndeleted file mode 100644\nindex e69de29..0000000\n",
];
const MAIL_HEAD: &str = "From 1234 Mon Sep 17 00:00:00 2001\nSubject: [PATCH] Fix\n\n```\n@@ is a mark\n```\n---\n y | 1 +\n\n";

fn extract(reply: &str) -> Result<String, String> {
    crate::diff::extract(reply.as_bytes()).map(|patch| String::from_utf8(patch).unwrap())
}

#[track_caller]
fn assert_refused(reply: &str, cause: &str) {
    let words = extract(reply).expect_err(reply);
    assert!(words.contains(cause), "{words}\n{reply}");
}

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
fn every_kind_of_file_is_kept_alone_first_between_and_last() {
    for file in HEADERS_ONLY.into_iter().chain([BINARY, GIT]) {
        for (before, after) in [("", ""), ("", GIT), (BINARY, BINARY), (GIT, "")] {
            let patch = format!("{before}{file}{after}");
            for reply in [
                format!("\u{feff}{patch}"),
                patch.trim_end().into(),
                format!("Here:\n```diff\n{patch}```\nCheers\n"),
                format!("~~~\n{}\n~~~", patch.trim_end()),
                format!("{patch}index your files\ncopy to a safe place\n"),
                format!("--- Summary ---\n+++ Idea\n{patch}\n- One change\n\n---\n"),
            ] {
                assert_eq!(extract(&reply).as_ref(), Ok(&patch), "{reply}");
            }
        }
    }
}

#[test]
fn a_mail_is_kept_with_its_message_and_signature() {
    let mails = format!("{MAIL_HEAD}{GIT}-- \n2.47.3\n\n\n{MAIL_HEAD}{BINARY}-- \n2.47.3\n\n");
    assert_eq!(
        extract(&format!("Here:\n````\n{mails}````\nDone.")),
        Ok(mails)
    );
    assert_refused(&format!("{GIT}{MAIL_HEAD}"), "a mail has no diff");
}

#[test]
fn text_keeps_its_bytes_and_binary_data_loses_a_cr() {
    let latin1 = b"--- a/x\n+++ b/x\n@@ -1 +1 @@\n-caf\xe9\r\n+th\xe9\r\n";
    assert_eq!(crate::diff::extract(latin1), Ok(latin1.into()));
    let patch = HEADERS_ONLY.concat() + BINARY;
    assert_eq!(extract(&patch.replace('\n', "\r\n")), Ok(patch));
}

#[test]
fn a_binary_file_that_is_cut_at_any_byte_is_refused() {
    for end in 1..BINARY.trim_end().len() {
        let cut = &BINARY[..end];
        assert_refused(&format!("{GIT}{cut}"), "from line 8 of the reply");
        if end > "diff --git ".len() {
            assert_refused(&format!("```\n{}\n```\n{GIT}", cut.trim_end()), "cut off");
        }
    }
}

#[test]
fn a_binary_file_with_a_misshapen_line_is_refused() {
    for (old, new) in [
        ("QcmZ", "ZcmZ"),
        ("QcmZ", "Qcm."),
        ("delta 9", "delta"),
        ("+t\n\n", "+t\n"),
        ("QcmZQzWMXDvWn<?601Ze0Hvj+t\n", ""),
        ("zddH\n", "zddH\n...\n"),
    ] {
        assert_refused(
            &BINARY.replace(old, new),
            "a binary patch is cut off or damaged",
        );
    }
}

#[test]
fn a_binary_file_without_data_is_refused() {
    let placeholder = "Binary files /dev/null and b/a differ\n";
    let header = "diff --git a/a b/a\nnew file mode 100644\nindex 0000000..1234567\n";
    for reply in [
        format!("{header}{placeholder}{GIT}"),
        format!("{DIFF}{placeholder}"),
    ] {
        assert_refused(&reply, "git diff --binary");
    }
}

#[test]
fn headers_that_promise_more_than_came_are_refused() {
    for fields in [
        "",
        "new file mode 100644\n",
        "new file mode 100644\nindex 0000000..1234567\n",
        "new file mode 100644\nindex 0000000..e6",
        "deleted file mode 100644\nindex 1234567..0000000\n",
        "index e69de29..1234567 100644\n",
        "old mode 100644\n",
        "old mode 100644\nnew mode 1007",
        "old mode 100644\nnew mode 100755\nindex 1234567..7654321\n",
        "similarity index 90%\nrename from a\nrename to bc\n",
        "similarity index 100%\nrename from a\n",
        "similarity index 100%\nrename from a\nrename to b",
    ] {
        assert_refused(
            &format!("{GIT}diff --git a/a b/bc\n{fields}"),
            "headers are cut off",
        );
    }
}

#[test]
fn a_stray_piece_is_never_dropped_as_prose() {
    for piece in [
        "--- x\n+++ x\n",
        "--- a/x\n",
        "@@ -1 +1 @@\n-a\n+b\n",
        "rename from a\nrename to b\n",
        "old mode 100644\nnew mode 100755\n",
        "  diff --git a/a b/b\n",
        "GIT binary patch\n",
        BINARY.lines().nth(7).unwrap(),
    ] {
        assert_refused(&format!("{BINARY}{piece}"), "a piece of a diff");
    }
    for rest in [" \n+c\n", " \n- c\n", "\n+c\n", "\n-    c\n", "\\ No"] {
        assert_refused(
            &format!("{DIFF}{rest}"),
            "other lines than its header counts",
        );
    }
}

/// The limits that FAILURES.md admits.
#[test]
fn a_loss_that_leaves_a_well_formed_patch_is_not_seen() {
    let without_a_line = BINARY.replace("KG%_|ZH3I+w$O!rX\n", "");
    assert_eq!(extract(&without_a_line), Ok(without_a_line));
    let cut_in_its_last_line = "--- a\n+++ b\n@@ -1 +1 @@\n-one\n+tw";
    assert_eq!(
        extract(cut_in_its_last_line),
        Ok(format!("{cut_in_its_last_line}\n"))
    );
}

#[test]
fn generated_replies_give_a_diff_that_reads_back_the_same() {
    generate::for_each_seed(|generator| {
        let reply = generator.mutant(
            &[
                DIFF,
                GIT,
                &format!("```\n{GIT}{DIFF}```"),
                BINARY,
                &HEADERS_ONLY.concat(),
                &format!("{MAIL_HEAD}{GIT}-- \n2\n"),
            ],
            &["\n", "@@", "+", "-", " ", "\\", "9", "\r"],
        );
        if let Ok(patch) = extract(&reply) {
            assert_eq!(extract(&patch).as_ref(), Ok(&patch), "{reply:?}");
        }
    });
}
