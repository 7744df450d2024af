use crate::probes::credentials::{Sign, sign};
use crate::probes::structured::words;

#[test]
fn a_credential_is_told_from_a_placeholder() {
    let (proof, suspicion) = (Some(Sign::Proof), Some(Sign::Suspicion));
    let key = format!("sk-{}", "h7Qp2vXr9LmZ4tWcK8bN3sYd");
    let cases = [
        (".env", "export API_KEY=\"hunter22\"", &proof),
        (".env.example", &format!("API_KEY={key}"), &proof),
        (
            "notes.md",
            &format!("curl -H 'Authorization: Bearer {key}'"),
            &proof,
        ),
        ("test_app.py", &format!("KEY = '{key}'"), &suspicion),
        (
            "app.js",
            "const token = 'h7Qp2vXr9LmZ4tWcK8bN3sYd';",
            &suspicion,
        ),
        (".env", "API_KEY=sk-your-key-here", &None),
        (".env", "API_KEY=", &None),
        (".env", "API_KEY=sk-abcdef1234567890abcdef", &suspicion),
        ("README.md", "API_KEY=sk-abcdef1234567890abcdef", &None),
        (
            "app.py",
            "os.getenv('API_KEY', 'h7Qp2vXr9LmZ4tWcK8bN3sYd')",
            &suspicion,
        ),
        (".env", "MAX_TOKEN=1000000", &None),
        (".env.example", "API_KEY=hunter22", &None),
        ("app.py", "key = os.environ['MODEL_API_KEY']", &None),
        (
            "notes.md",
            "a task-based-approach-to-risk-management",
            &None,
        ),
    ];
    for (path, line, expected) in cases {
        assert_eq!(&sign(path, line), expected, "{path}: {line}");
    }
}

#[test]
fn log_lines_are_compared_without_times_and_ids() {
    assert_eq!(
        words(r#"{"ts": 429, "req_id": "abc", "msg": "failed in 500ms, a1b2"}"#),
        words(r#"{"ts": 7, "req_id": "def", "msg": "failed in 3ms, 9c9d"}"#)
    );
    assert_ne!(
        words(r#"INFO {"error": {"status": 429}}"#),
        words(r#"INFO {"error": {"status": 500}}"#)
    );
    assert_ne!(
        words(r#"level=warn msg="got HTTP429""#),
        words(r#"level=warn msg="got HTTP500""#)
    );
    assert_ne!(
        words(r#"{"error_id": "limited"}"#),
        words(r#"{"error_id": "timeout"}"#)
    );
    assert!(words("the call failed with status=429").is_empty());
}

#[test]
#[ignore = "needs lsof"]
fn lsof_finds_the_listener_that_proc_does() {
    use crate::submission::ports::{ask_lsof, listening};
    let mut command = std::process::Command::new("python3");
    command.args([
        "-c",
        "import socket; s = socket.create_server(('127.0.0.1', 0)); s.accept()",
    ]);
    let process = crate::process::Process::spawn(&mut command).unwrap();
    let limit = std::time::Duration::from_secs(60);
    assert!(crate::process::wait_until(limit, || !listening(
        &process,
        |_| true
    )
    .is_empty()));
    assert_eq!(ask_lsof(&process), listening(&process, |_| true));
}
