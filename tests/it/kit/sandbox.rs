use super::grade::{QUOTED_STATUS_SERVICE, STATUS_SERVICE, with_note};
use crate::support::{Folder, Quoted, Ran, TAKEHOME, mock::Mock, run};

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
    let (root, url) = (Quoted(&folder.0), outside.url("/"));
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
    let path = format!("{}/home/.cargo/bin:/usr/bin:/bin", folder.0.display());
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
#[ignore = "needs bubblewrap, slirp4netns and curl"]
fn a_build_reaches_this_machine_only_when_that_is_asked_for() {
    let (folder, mirror) = (with_note(&["a"]), Mock::echo());
    let reaches = format!("curl -s -d x {}", mirror.url("/"));
    let script = tries(&["grep tap0 /proc/net/route", &reaches]).replace("exit 1", "");
    folder
        .write("a/build.sh", format!("{{ {script} }} >seen"))
        .write("a/run.sh", "cat seen; exit 1")
        .write("broken/slirp4netns", "#!/bin/sh\necho it is broken; exit 1")
        .sh("chmod +x broken/*");
    let broken = format!("{}/broken:/usr/bin:/bin", folder.0.display());
    grade(&folder, "/usr/bin:/bin", &["a"]).says("<Yn>");
    grade(&folder, &broken, &["a"]).says("<nn>");
    grade(&folder, "/usr/bin:/bin", &["a", "--build-network", "none"]).says("<nn>");
    assert!(mirror.calls().is_empty());
    grade(&folder, "/usr/bin:/bin", &["a", "--build-network", "host"]).says("Y>");

    folder.write("a/build.sh", "exit 1");
    grade(&folder, &broken, &["a"])
        .exits(3)
        .says("slirp4netns does not work here (it is broken)");
}

#[test]
#[ignore = "needs bubblewrap"]
fn a_toolchain_under_the_home_works() {
    let folder = with_note(&["a"]);
    folder.write(
        "home/.nvm/v1/bin/tool",
        "#!/bin/sh\nexec \"$NVM_DIR/v1/libexec/real\"",
    );
    folder.sh(&format!("chmod +x home/.nvm/v1/bin/tool; mkdir home/.nvm/v1/libexec; cp {QUOTED_STATUS_SERVICE} home/.nvm/v1/libexec/real"));
    folder.write("a/run.sh", "exec tool");
    grade(
        &folder,
        &format!("{}/home/.nvm/v1/bin:/usr/bin:/bin", folder.0.display()),
        &["a", "--sandbox", "require"],
    )
    .exits(0);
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
        format!("PORT=8080 exec {QUOTED_STATUS_SERVICE}"),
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
fn without_bubblewrap_grade_refuses_and_auto_warns_once() {
    let folder = with_note(&["a", "b"]);
    let words = ["a", "b", "--json", "--run", STATUS_SERVICE, "--out", "out"];
    grade(&folder, "/nonexistent", &words)
        .exits(3)
        .says("nothing was run, because there is no sandbox: ")
        .says(
            "Only for code that you trust, such as your own, give --sandbox auto or --sandbox off.",
        );
    assert!(!folder.path("out").exists());

    let words = [&words[..5], &["--sandbox", "auto"]].concat();
    let ran = grade(&folder, "/nonexistent", &words).exits(0);
    let warning = "warning: submissions run with your rights and your network, because ";
    assert!(ran.stderr.starts_with(warning) && ran.stderr.lines().count() == 1);
    assert_eq!(ran.results()[0]["sandbox"], "none");
}

/// Grades the submission `a` after the bash commands `setup`, which may put a `$wrapper` in front.
fn grade_after(folder: &Folder, setup: &str, sandbox: &str) -> Ran {
    let script = format!(
        r#"program=$0; {setup}; exec "${{wrapper[@]}}" "$program" grade a --packet status-budget --sandbox {sandbox}"#
    );
    let mut command = folder.command("bash", &[("PATH", "/usr/bin:/bin")]);
    run(command
        .env("HOME", folder.path("home"))
        .args(["-ec", &script, TAKEHOME]))
}

/// Root is exempt from file modes and from limits on processes, so it grades as another user.
const AS_A_USER: &str = r#"mkdir -p tmp; export TMPDIR=$PWD/tmp
    if [ "$(id -u)" = 0 ]; then
        cp "$0" takehome; program=$PWD/takehome; chown -R 65534 .
        wrapper=(setpriv --reuid 65534 --regid 65534 --clear-groups)
    fi"#;

/// A script that prints Y for each line that succeeds and n for each that fails, and then fails.
fn tries(lines: &[&str]) -> String {
    let attempt = |line| format!("({line}) >/dev/null 2>&1 && printf Y || printf n\n");
    format!(
        "printf '<'\n{}echo '>'; exit 1",
        String::from_iter(lines.iter().map(attempt))
    )
}

#[test]
#[ignore = "needs bubblewrap and bash"]
fn no_inherited_descriptor_reaches_a_build_or_a_start() {
    let folder = with_note(&["a"]);
    let writes = "for n in 3 9 10 11 200; do bash -c \"echo leaked >&$n\" 2>/dev/null; done";
    folder
        .write("a/build.sh", format!("{writes}; true"))
        .write("a/run.sh", format!("{writes}; echo tried all; exit 1"));
    for sandbox in ["require", "off"] {
        for opened in ["exec 3>>outside 9>&3", "exec 3>>outside 10>&3 11>&3 200>&3"] {
            grade_after(&folder, opened, sandbox).says("tried all");
            assert_eq!(folder.read("outside"), "", "{opened}, {sandbox}");
        }
    }
}

#[test]
#[ignore = "needs bubblewrap"]
fn a_path_folder_shows_its_programs_and_nothing_else() {
    let folder = with_note(&["a"]);
    let root = Quoted(&folder.0);
    for programs in ["one", "one two three four five"] {
        folder
            .write("tools/inbox/rival.py", "x")
            .write("tools/notes.txt", "x")
            .write("home/diary", "x")
            .sh(&format!("cd tools; ln -sf ../home/diary .; for p in {programs}; do echo true >$p; chmod +x $p; done"));
        let reads = ["inbox/rival.py", "notes.txt", "diary"]
            .map(|name| format!("grep x {root}/tools/{name}"));
        folder.write("a/run.sh", tries(&["one", &reads[0], &reads[1], &reads[2]]));
        let path = format!("{}/tools:/usr/bin:/bin", folder.0.display());
        grade(&folder, &path, &["a", "--sandbox", "require"]).says("<Ynnn>");
        grade(&folder, &path, &["a", "--sandbox", "off"]).says("<YYYY>");
    }
}

#[test]
#[ignore = "needs bubblewrap"]
fn linked_tools_work_with_their_libraries_and_the_home_stays_hidden() {
    let folder = with_note(&["a"]);
    let root = Quoted(&folder.0);
    let reads_its =
        |library| format!("#!/bin/sh\ncat \"$(dirname \"$(readlink -f \"$0\")\")/{library}\"");
    folder
        .write("home/brew/Cellar/brewed/1.2/bin/brewed", reads_its("../../../../opt/other/data"))
        .write("home/brew/Cellar/other/3/data", "x")
        .write("home/brew/var/database", "x")
        .write("home/apps/own/bin/own", reads_its("../lib/data"))
        .write("home/apps/own/lib/data", "x")
        .write("home/apps/own/notes", "x")
        .write("home/loose", "#!/bin/sh")
        .write("home/diary", "x")
        .sh("cd home; chmod +x brew/Cellar/*/*/bin/* apps/own/bin/own loose
            mkdir brew/bin brew/opt; ln -s own apps/current; ln -s brew linked; cd brew
            ln -s ../Cellar/other/3 opt/other
            ln -s ../Cellar/brewed/1.2/bin/brewed ../../apps/current/bin/own ../../loose circle bin");
    let reads = ["brew/var/database", "apps/own/notes", "diary"]
        .map(|name| format!("cat {root}/home/{name}"));
    folder.write(
        "a/run.sh",
        tries(&["brewed", "own", "loose", &reads[0], &reads[1], &reads[2]]),
    );
    let path = format!("{}/home/linked/bin:/usr/bin:/bin", folder.0.display());
    grade(&folder, &path, &["a", "--sandbox", "require"]).says("<YYYnnn>");
}

#[test]
#[ignore = "needs bubblewrap and bash"]
fn a_linked_resolv_conf_is_followed() {
    let folder = with_note(&["a"]);
    folder
        .write("wsl/resolv.conf", "# the linked file")
        .write("wsl/other", "# its neighbour")
        .write(
            "a/build.sh",
            format!(
                "cat /etc/resolv.conf {}/wsl/other >seen; true",
                Quoted(&folder.0)
            ),
        )
        .write("a/run.sh", "echo \"<$(cat seen)>\"; exit 1");
    let own_etc = r#"wrapper=(bwrap --dev-bind / / --tmpfs /etc --ro-bind-try /etc/alternatives /etc/alternatives --symlink "$PWD/wsl/resolv.conf" /etc/resolv.conf)"#;
    grade_after(&folder, own_etc, "require --build-network host").says("<# the linked file>");
    grade_after(&folder, own_etc, "require").says("<nameserver 10.0.2.3>");
}

#[test]
#[ignore = "needs bubblewrap and bash"]
fn under_root_it_reads_only_what_any_user_can() {
    let folder = with_note(&["a"]);
    let is_root = folder.sh("id -u").stdout == "0\n";
    folder
        .write("opt/open", "x")
        .write("opt/private", "x")
        .write("opt/group", "x")
        .sh("chmod 644 opt/open; chmod 600 opt/private; chmod 640 opt/group");
    let lines = [
        "cat /opt/open",
        "cat /opt/private",
        "cat /opt/group",
        "touch new ~/new /tmp/new",
    ];
    let script = format!("echo again >/dev/stderr || exit 2; {}", tries(&lines));
    folder.write("a/run.sh", script);
    let own_opt = r#"wrapper=(bwrap --dev-bind / / --bind "$PWD/opt" /opt)"#;
    grade_after(&folder, own_opt, "require").says(if is_root { "<YnnY>" } else { "<YYYY>" });
}

#[test]
#[ignore = "needs bubblewrap and bash"]
fn a_round_in_a_shown_folder_is_hidden_though_its_path_is_no_text() {
    let folder = with_note(&["a"]);
    let lines = ["cat /opt/caf*/open", "cat /opt/caf*/round/marked"];
    folder.write("a/run.sh", tries(&lines));
    let in_latin_1 = r#"place=opt/$'caf\xe9'; mkdir -p "$place/round"; touch "$place"/{open,round/marked}
        chmod -R a+rX opt; ln -s "/$place/round" round
        wrapper=(bwrap --dev-bind / / --bind "$PWD/opt" /opt)"#;
    grade_after(&folder, in_latin_1, "require --out round").says("<Yn>");
}

#[test]
#[ignore = "needs bubblewrap and bash"]
fn past_a_limit_it_is_stopped_and_its_neighbour_is_graded() {
    let cases = [
        (
            "for n in 1 2 3 4; do (head -c 40m /dev/zero; sleep 60) | env -i tail & done; wait",
            "over 100 MiB of memory",
        ),
        (
            "for n in $(seq 99); do head -c 1m /dev/zero >log-$n; done; sleep 60",
            "over 20 MiB of disk",
        ),
        (
            "exec 3>log; rm log; cat /dev/zero >&3; sleep 60",
            "over 20 MiB of disk",
        ),
        ("exec cat /dev/zero >log", "over 20 MiB of disk"),
    ];
    for (script, words) in cases {
        let folder = with_note(&["a", "b"]);
        folder
            .write("a/run.sh", script)
            .write("b/run.sh", "exec ./service")
            .sh(&format!(
                "cp {QUOTED_STATUS_SERVICE} b/service; mkdir small"
            ));
        let mut command = folder.command(
            "bwrap",
            &[("TMPDIR", folder.path("small").to_str().unwrap())],
        );
        command.args(["--dev-bind", "/", "/", "--size", "80000000", "--tmpfs"]);
        command
            .arg(folder.path("small"))
            .args([TAKEHOME, "grade", "a", "b", "--json"]);
        command.args([
            "--packet",
            "status-budget",
            "--max-memory",
            "100",
            "--max-disk",
            "20",
        ]);
        let mut results = run(&mut command).exits(3).results();
        results.sort_by_key(|result| result["submission"].to_string());
        let error = results[0]["error"].as_str().unwrap_or_default();
        assert!(
            error.starts_with("it was stopped") && error.contains(words),
            "{}",
            results[0]
        );
        assert_eq!(results[1]["points"], 6, "{}", results[1]);
    }
}

#[test]
#[ignore = "needs bubblewrap"]
fn it_needs_no_option_of_gnus_env() {
    let folder = with_note(&["a"]);
    folder
        .write(
            "env",
            "#!/bin/sh\ncase $1 in -*) exit 125; esac; exec \"$@\"",
        )
        .write("a/run.sh", "exec ./service")
        .sh(&format!(
            "chmod +x env; cp {QUOTED_STATUS_SERVICE} a/service"
        ));
    let other_env = r#"wrapper=(bwrap --dev-bind / / --ro-bind "$PWD/env" /usr/bin/env)"#;
    grade_after(&folder, other_env, "require").exits(0);
}

#[test]
#[ignore = "needs bubblewrap, bash and setpriv"]
fn read_only_build_folders_are_moved_and_removed() {
    let folder = with_note(&["a"]);
    let locks = r#"mkdir -p "$HOME/go/mod/vendor/x"; chmod -R a-w "$HOME/go""#;
    folder
        .write("a/build.sh", locks)
        .write("a/run.sh", format!("{locks}; echo it started; exit 1"));
    grade_after(&folder, AS_A_USER, "require").says("it started");
    assert_eq!(folder.list("tmp"), [""; 0]);
}

#[test]
#[cfg(target_os = "linux")]
fn a_refusal_by_bubblewrap_is_quoted_with_a_remedy() {
    let folder = with_note(&["a"]);
    let refusal = "bwrap: loopback: Failed RTM_NEWADDR: Operation not permitted";
    folder
        .write(
            "bin/bwrap",
            format!("#!/bin/sh\necho '{refusal}' >&2; exit 1"),
        )
        .sh("chmod +x bin/bwrap");
    let path = format!("{}/bin:/usr/bin:/bin", folder.0.display());
    grade(&folder, &path, &["a", "--sandbox", "require"])
        .exits(3)
        .says(refusal)
        .says("AppArmor")
        .says("docs/sandbox.md");
}
