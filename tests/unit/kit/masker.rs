use crate::probes::masker::Masker;
use crate::submission::Document;

/// In two parts, so that no scanner takes it for a real one.
fn key() -> String {
    ["gsk_", "Zq7wLm2Rt9Xv4Kd8Np3Hs6Bf"].concat()
}

#[test]
fn what_may_be_a_credential_is_hidden_and_code_is_not() {
    let masker = Masker::default();
    for (path, before, value, after) in [
        ("tests/a.py", "x = '", key().as_str(), "'"),
        ("", &"a ".repeat(5000), &key(), ""),
        ("", "", &format!("{}-test12345", key()), ""),
        (".env.example", "# PASSWORD=", "swordfish", ""),
        ("a.yml", "password: ", "hunter2abc", ""),
        ("", "postgres://me:", "swordfish", "@db/a"),
        ("", "I used ", "q8Zr3LmX0vT7bK2nW5yHd9Fs4Jc6Pa1E", "."),
    ] {
        let masked = masker.mask(path, &[before, value, after].concat());
        assert_eq!(masked, [before, "[redacted]", after].concat());
    }
    let code = "token = base64.b64decode(x)\nvoid testReturns500WhenUpstreamIsDown()";
    assert_eq!(masker.mask("a.py", code), code);
}

#[test]
fn a_known_value_is_hidden_though_it_was_cut() {
    let mut masker = Masker::default();
    let (path, text) = ("a.py".into(), key());
    masker.learn(&Document { path, text });
    let cut = format!("…]{} is it", &key()[10..]);
    assert_eq!(masker.mask("", &cut), "…][redacted] is it");
}
