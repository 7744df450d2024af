//! Patches that git made go through the bound client, and `git apply` must then give the same tree.

use super::bound_client::client;
use crate::support::mock::Mock;
use crate::support::{Folder, Ran, run};
use std::fs;

/// Commits `old`, and then two commits that between them make every kind of change.
const HISTORY: &str = r#"
git init -q
seq 100 >moved; seq 200 300 >edited; seq 400 500 >source; seq 1000 1400 >rewritten
echo run >mode; echo both >mode-and-move; echo file >becomes-link; : >empty-gone
printf 'a\r\nb\r\n' >crlf; printf 'caf\351\n' >latin1; printf 'a\nb' >unended
printf '```\n-- \n\n' >fence.md; ln -s moved link
cp noise/1 delta.bin; cp noise/2 literal.bin; cp noise/3 gone.bin; cp noise/4 moved.bin
git add . ':!noise'; git commit -qm Old; git tag old

mv moved 'moved "é" away'; mv edited 'edited too'; echo 301 >>'edited too'; cp source copy
chmod +x mode mode-and-move; mv mode-and-move z-mode; rm empty-gone gone.bin
echo more >>delta.bin; cp noise/5 literal.bin; mv moved.bin 'é moved.bin'; seq 2000 2400 >rewritten
git add . ':!noise'; git commit -qm First -m '```' -m 'Binary files a and b differ'

: >'new empty'; cp noise/6 'a new.bin'; chmod +x 'a new.bin'; cp noise/7 "$(printf 'z\t.bin')"
printf 'a\r\nc\r\n' >crlf; printf 'th\351\n' >latin1; printf 'a\nc' >unended
printf '```\n++ \n\n' >fence.md; ln -sf source link; ln -sf source becomes-link
rm -r noise; git add .; git commit -qm Second; git tag new
"#;

/// Runs a script with none of the user's git settings.
fn sh(folder: &Folder, script: &str) -> Ran {
    let variables = [
        ("GIT_CONFIG_NOSYSTEM", "1"),
        ("GIT_AUTHOR_NAME", "test"),
        ("GIT_COMMITTER_NAME", "test"),
        ("EMAIL", "test@example.com"),
    ];
    run(folder.command("sh", &variables).args(["-ec", script])).exits(0)
}

/// Bytes that do not compress, and that git takes for binary.
fn noise(seed: u64, length: usize) -> Vec<u8> {
    let mut state = seed;
    let mut bytes = vec![0];
    for _ in 1..length {
        state = state.wrapping_mul(0x5851_F42D_4C95_7F2D).wrapping_add(1);
        bytes.push((state >> 56) as u8);
    }
    bytes
}

fn history() -> Folder {
    let repository = Folder::new();
    for seed in 1..=7 {
        repository.write(&format!("noise/{seed}"), noise(seed, 700));
    }
    sh(&repository, HISTORY);
    repository
}

fn output_of(repository: &Folder, command: &str) -> Vec<u8> {
    sh(repository, &format!("{command} >.git/output"));
    fs::read(repository.path(".git/output")).unwrap()
}

/// Runs the client in a fresh folder against a server that answers with `reply`.
fn serve(reply: &[u8]) -> (Folder, Ran) {
    let head = format!("HTTP/1.1 200 OK\r\nContent-Length: {}\r\n\r\n", reply.len());
    let mock = Mock::always([head.as_bytes(), reply].concat());
    let folder = Folder::new();
    let ran = client(folder.write("TASK.md", "Fix it."), &mock.url(""));
    (folder, ran)
}

fn saved_from(reply: &[u8]) -> Vec<u8> {
    let (folder, ran) = serve(reply);
    ran.exits(0);
    fs::read(folder.path("out/patch.diff")).unwrap()
}

fn fenced(patch: &[u8]) -> Vec<u8> {
    [b"Here it is:\n\n```diff\n", patch, b"```\n\nCheers\n"].concat()
}

/// A tree's listing has each file's name, mode and content hash.
#[track_caller]
fn assert_makes_the_new_tree(repository: &Folder, patch: &[u8]) {
    repository.write(".git/saved", patch);
    let apply = "git reset -q --hard old; git apply .git/saved; git add .; git ls-tree -r $(git write-tree)";
    assert_eq!(
        sh(repository, apply).stdout,
        sh(repository, "git ls-tree -r new").stdout
    );
}

#[test]
#[ignore = "needs git"]
fn all_that_git_writes_is_saved_byte_for_byte_and_makes_the_same_tree() {
    let repository = history();
    let mut seen = String::new();
    for command in [
        "git diff --binary --no-renames old new",
        "git diff --binary -M old new",
        "git diff --binary -B -C -C old new",
        "git format-patch --stdout -C -C --base=old old..new",
    ] {
        let patch = output_of(&repository, command);
        assert_eq!(saved_from(&patch), patch, "{command}");
        let saved = saved_from(&fenced(&patch));
        assert_eq!(saved, patch, "{command}");
        assert_makes_the_new_tree(&repository, &saved);
        seen += &String::from_utf8_lossy(&patch);
    }
    for kind in [
        "delta",
        "literal",
        "copy to",
        "rename to",
        "new mode",
        "dissimilarity",
    ] {
        assert!(seen.contains(&format!("\n{kind} ")), "git wrote no {kind}");
    }
}

#[test]
#[ignore = "needs git"]
fn each_file_may_come_alone_or_trimmed_in_a_fence_of_its_own() {
    let repository = history();
    let patch = output_of(&repository, "git diff --binary -C -C old new");
    let mut files: Vec<Vec<u8>> = Vec::new();
    for line in patch.split_inclusive(|&byte| byte == b'\n') {
        if line.starts_with(b"diff --git ") {
            files.push(Vec::new());
        }
        files.last_mut().unwrap().extend(line);
    }
    let mut reply = Vec::new();
    for file in &files {
        assert_eq!(&saved_from(file), file);
        let is_binary = file.ends_with(b"\n\n");
        reply.extend(fenced(&file[..file.len() - usize::from(is_binary)]));
    }
    assert_makes_the_new_tree(&repository, &saved_from(&reply));
}

#[test]
#[ignore = "needs git"]
fn binary_data_may_end_at_any_place_in_a_line() {
    let repository = Folder::new();
    sh(
        &repository,
        "git init -q; git commit -q --allow-empty -m Old; git tag old",
    );
    for length in 1..=110 {
        repository.write(&length.to_string(), noise(length as u64, length));
    }
    sh(&repository, "git add .; git commit -qm New; git tag new");
    let adding = output_of(&repository, "git diff --binary old new");
    assert_makes_the_new_tree(&repository, &saved_from(&fenced(&adding)));
    let deleting = output_of(&repository, "git diff --binary new old");
    assert_eq!(saved_from(&fenced(&deleting)), deleting);
}

#[test]
#[ignore = "needs git"]
fn a_plain_diff_does_not_become_the_body_of_a_rename() {
    let repository = Folder::new();
    sh(
        &repository,
        "git init -q; echo a >a; echo x >x; git add .; git commit -qm Old; git tag old
        mv a b; echo y >x; git add .; git commit -qm New; git tag new",
    );
    let rename = output_of(&repository, "git diff -M old new -- a b");
    let plain = b"--- a/x\n+++ b/x\n@@ -1 +1 @@\n-x\n+y\n";
    let reply = [fenced(&rename), fenced(plain)].concat();
    assert_makes_the_new_tree(&repository, &saved_from(&reply));
}

#[test]
#[ignore = "needs git"]
fn a_patch_that_cannot_be_whole_exits_3_and_is_not_written() {
    let repository = history();
    let binary = "git diff --binary old new -- crlf literal.bin";
    for (command, cause) in [
        ("git diff old new".into(), "a binary file has no data"),
        (
            format!("{binary} | head -n 20"),
            "a binary patch is cut off",
        ),
        (
            format!("{binary} | head -n 35"),
            "a binary patch is cut off",
        ),
        (format!("{binary} | head -n 10"), "its content is missing"),
    ] {
        let (folder, ran) = serve(&fenced(&output_of(&repository, &command)));
        ran.exits(3).says(cause);
        assert_eq!(folder.list("out"), ["receipt.json"]);
        assert_eq!(folder.json("out/receipt.json")["exit_reason"], "not_a_diff");
    }
}
