use super::generate::for_each_seed;
use crate::packet::PACKETS;
use crate::rubric::Rubric;
use crate::rubric::yaml::{self, Yaml};
use serde_json::{Value, json};
use std::io::Write;
use std::process::{Command, Stdio};

const SAMPLES: [&str; 7] = [
    "---\n# c\na: 1\nb:\n  c: x y # c\n  'd': \"e\\n\"\nf:\n- g\n- 2.5\n...\n",
    "a: [b, 'c''d', {e: f},\n  yes, ]\nz: ~\n",
    "n: |\n  one\n\n    two\n  # no comment\nm: >-\n  a\n  b\n\n   c\n  d\n",
    "{\"a\": 1, \"b\":{\"c\": [true, null]}}",
    "a: \"one\n  two\\\n  \\ three\n\n  \\u00e9\"\nb: 'x\n\n y'\n",
    "  a:\n      -   b\n      -\n        c: d\n  e: |+\n   f\n\n",
    "a: /v1/x:y\nb:\n  [c]\nd: -1\n",
];
const PIECES: [&str; 30] = [
    "\n", " ", "  ", "\t", ":", ": ", "- ", "-", "#", " #", "'", "\"", "\\", "[", "]", "{", "}",
    ",", "|", ">", "?", "&", "0", ".", "_", "e", "---", "no", "\n\n", "%",
];

fn to_json(yaml: &Yaml) -> Value {
    match yaml {
        Yaml::Null => Value::Null,
        Yaml::Bool(value) => json!(value),
        Yaml::Number(value) => json!(value),
        Yaml::Text(value) => json!(value),
        Yaml::List(items) => items.iter().map(to_json).collect(),
        Yaml::Map(entries) => entries
            .iter()
            .map(|entry| (entry.key.clone(), to_json(&entry.value)))
            .collect(),
    }
}

fn read(text: &str) -> Result<Value, String> {
    yaml::parse(text).map(|entries| to_json(&Yaml::Map(entries)))
}

/// Runs `script` with each of `cases` as `case`, and returns what it printed.
fn python(script: &str, cases: &[Value]) -> String {
    let script = format!("import json, sys, yaml\nfor case in json.load(sys.stdin):\n{script}");
    let mut child = Command::new("python3")
        .args(["-c", &script])
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    child
        .stdin
        .take()
        .unwrap()
        .write_all(json!(cases).to_string().as_bytes())
        .unwrap();
    let output = child.wait_with_output().unwrap();
    assert!(output.status.success());
    String::from_utf8(output.stdout).unwrap()
}

#[test]
fn generated_yaml_is_read_or_refused_by_line() {
    SAMPLES
        .iter()
        .for_each(|sample| assert!(read(sample).is_ok(), "{sample}"));
    for_each_seed(|generator| {
        let text = generator.mutant(&SAMPLES, &PIECES);
        assert!(
            read(&text)
                .err()
                .is_none_or(|cause| cause.starts_with("line ")),
            "{text:?}"
        );
    });
}

#[test]
#[ignore = "needs Python and PyYAML"]
fn generated_yaml_that_we_accept_is_read_as_pyyaml_reads_it() {
    let mut cases = Vec::new();
    for_each_seed(|generator| {
        let text = generator.mutant(&SAMPLES, &PIECES);
        cases.extend(read(&text).map(|ours| json!([text, ours])));
    });
    assert!(cases.len() > 1000);
    let compare = "
    try: theirs = yaml.safe_load(case[0])
    except yaml.YAMLError as error: theirs = error.problem
    if theirs != case[1]: print(case, repr(theirs))";
    let differences = python(compare, &cases);
    assert!(differences.is_empty(), "{differences:.3000}");
}

#[test]
#[ignore = "needs Python and PyYAML"]
fn a_rubric_that_a_tool_has_reformatted_reads_the_same() {
    let dump = "
    for style in [{}, {'default_flow_style': True}, {'indent': 8, 'width': 30}, {'explicit_start': True, 'explicit_end': True}]:
        print(json.dumps(yaml.safe_dump(yaml.safe_load(case), **style)))
    print(json.dumps(json.dumps(yaml.safe_load(case), indent=2)))";
    for packet in PACKETS {
        for line in python(dump, &[json!(packet.rubric)]).lines() {
            let text: String = serde_json::from_str(line).unwrap();
            assert_eq!(read(&text), read(packet.rubric), "{text}");
        }
    }
}

#[test]
fn each_packets_rubric_checks_and_names_agree() {
    for packet in PACKETS {
        let ids = [packet.rows, packet.gates].concat();
        assert_eq!(
            Vec::from_iter(Rubric::parse(packet.rubric, packet).unwrap().ids()),
            ids
        );
        let all = std::collections::BTreeSet::from_iter(
            ids.into_iter()
                .chain(packet.findings.iter().map(|finding| finding.id)),
        );
        assert_eq!(
            all,
            packet
                .checks
                .iter()
                .flat_map(|check| check.ids)
                .copied()
                .collect()
        );
        assert_eq!(
            packet
                .checks
                .iter()
                .filter(|check| check.is_first())
                .count(),
            1
        );
    }
}

#[test]
fn a_wrong_rubric_is_refused_with_its_cause() {
    let good = "version: 1\nmax_points: 4\nweights:\n  secret_hygiene: 4\nfail_closed: [missing_FAILURES_md]\n";
    let cases = [
        (
            "version: 1",
            "version: 2",
            "line 1: version must be 1, the only version that this takehome reads",
        ),
        (
            "max_points: 4",
            "max_points:\u{a0}4",
            "line 2: the space after the colon is a no-break space: type it again",
        ),
        (
            "max_points: 4",
            "max_points: 5",
            "the weights add up to 4, but max_points is 5",
        ),
        (
            "max_points: 4",
            "max_points: 04",
            "line 2: 04 is ambiguous: write a plain decimal number, or quote it",
        ),
        (
            "e: 4",
            "e: -4",
            "line 4: secret_hygiene must be a number from 0 to 1000000, such as 3 or 1.5",
        ),
        (
            "e: 4",
            "e: 2\n  secret_hygiene: 2",
            "line 5: secret_hygiene is given twice",
        ),
        (
            "  secret_hygiene",
            "\tsecret_hygiene",
            "line 4: YAML takes spaces here, not a tab",
        ),
        (
            "secret_hygiene",
            "Secret-Hygeine",
            "line 4: Secret-Hygeine is unknown; did you mean secret_hygiene?",
        ),
        (
            "missing_FAILURES_md",
            "atomic_receipt",
            "line 5: atomic_receipt is in the wrong place: rows go under weights, and gates under fail_closed",
        ),
        (
            "[missing_FAILURES_md]",
            "*gates",
            "line 5: anchors, aliases and tags are not read: write the value out",
        ),
        (
            "fail_closed: [missing_FAILURES_md]",
            "",
            "fail_closed is missing",
        ),
        (
            "]\n",
            "]\nsettings: {receipt: ../x}",
            "line 6: receipt must be a relative path such as audit/last.json",
        ),
    ];
    for (old, new, message) in cases {
        assert_eq!(
            Rubric::parse(&good.replace(old, new), PACKETS[0])
                .err()
                .as_deref(),
            Some(message)
        );
    }
}
