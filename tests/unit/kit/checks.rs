//! The loader of CHECKS.yml, and the built-in packets as it sees them.

use super::generate::for_each_seed;
use crate::packet::files::PacketFiles;
use crate::packet::{Packet, built_in, terms};
use crate::probes::CATALOGUE;
use crate::random::Random;
use std::path::Path;

const RUBRIC: &str =
    "version: 1\nmax_points: 2\nweights: {relays: 1, clipped: 1}\nfail_closed: []\n";
const GOOD: &str = r#"version: 1
name: small
settings: {cap: 140}
values: {ticket: {words: 3}}
start: {kind: server, env: {URL: "${endpoint}"}}
request: {path: /sum, json: {ticket: "${ticket}"}}
answer: /summary
checks:
  relays:
    first: true
    decides: [relays]
    rule: It relays.
    steps:
      - endpoint: [ok]
      - send: {}
      - expect: {status: 200}
  clips:
    decides: [clipped]
    rule: It clips at ${cap}.
    use: caps_text
    with: {cap: "${cap}"}
"#;

fn load(checks: &str) -> Result<Packet, String> {
    Packet::load(PacketFiles {
        folder: Some("p".into()),
        rubric: RUBRIC.into(),
        checks: checks.into(),
        ..PacketFiles::default()
    })
}

#[test]
fn a_wrong_file_is_refused_by_line_with_its_cause() {
    assert_eq!(load(GOOD).unwrap().checks.list[1].rule, "It clips at 140.");
    let never = "expects nothing, so it could never miss";
    let cases = [
        (
            "answer:",
            "anwser:",
            "line 7: anwser is no key of CHECKS.yml; did you mean answer?",
        ),
        ("name: small\n", "", "name is missing"),
        (
            "kind: server",
            "kind: sever",
            "line 5: sever is no choice for kind; did you mean server?",
        ),
        (
            "{URL:",
            "{PORT:",
            "line 5: PORT cannot be used: the grader sets PORT itself",
        ),
        (
            "path: /sum",
            "path: sum",
            "line 6: path must be a path such as /v1/summary",
        ),
        (
            "\"${ticket}\"",
            "\"${tickets}\"",
            "line 6: ${tickets} is no setting, value or name that an earlier step saved; did you mean ticket?",
        ),
        (
            "{ticket: {words",
            "{cap: {words",
            "line 4: cap is a name that is already taken",
        ),
        (
            "{words: 3}",
            "3",
            "line 4: ticket must be one of {words: N}, {chars: N} and {secret: true}",
        ),
        (
            "answer: /summary",
            "answer: summary",
            "line 7: answer must be a JSON pointer, which starts with /, such as /text",
        ),
        (
            "answer: /summary\n",
            "",
            "line 19: caps_text needs the key answer at the top: where a response carries the model's text, such as /text",
        ),
        (
            "    first: true\n",
            "",
            "line 8: checks needs one check with first: true, the happy path that the others depend on",
        ),
        (
            "[clipped]",
            "[clipped]\n    first: true",
            "line 17: clips is first, and so is relays: only one may be",
        ),
        (
            "[clipped]",
            "[cliped]",
            "line 18: cliped is no row or gate of RUBRIC.yml, and no finding; did you mean clipped?",
        ),
        (
            "    rule: It relays.\n",
            "",
            "line 9: relays needs the key rule",
        ),
        (
            "[ok]",
            "[hnag]",
            "line 14: hnag is no status from 200 to 599, and no word of a script; did you mean hang?",
        ),
        (
            "[ok]",
            "[down, ok]",
            "line 14: endpoint must have down alone, since a refused connection is no call to count",
        ),
        (
            "- send:",
            "- sned:",
            "line 15: sned is no step; did you mean send?",
        ),
        (
            "- expect:",
            "  expect:",
            "line 16: expect is another step: start its line with a dash",
        ),
        (
            "- send: {}",
            "- write: {../a: b}",
            "line 15: ../a must be a relative path such as audit/last.json",
        ),
        (
            "- send: {}",
            "- run: {}",
            "line 16: status needs a send step before it",
        ),
        (
            "- expect:",
            "- require:",
            "line 9: relays expects nothing, so it could never fail: add an expect step",
        ),
        (
            "{status: 200}",
            "{}",
            &format!("line 16: this step {never}"),
        ),
        (
            "{status: 200}",
            "{json: {}}",
            &format!("line 16: json {never}"),
        ),
        (
            "{status: 200}",
            "{json: {/a: {}}}",
            &format!("line 16: /a {never}"),
        ),
        (
            "{status: 200}",
            "{body: {contains: ''}}",
            &format!("line 16: contains {never}"),
        ),
        (
            "{status: 200}",
            "{never_written: []}",
            &format!("line 16: never_written {never}"),
        ),
        (
            "{status: 200}",
            "{statu: 200}",
            "line 16: statu is no expectation; did you mean status?",
        ),
        (
            "{status: 200}",
            "{status: [200, 201]}",
            "line 16: status must be a number, or a map such as {min: 200, max: 299} or {one_of: [2, 3]}",
        ),
        (
            "{status: 200}",
            "{body: {contians: a}}",
            "line 16: contians is no condition; did you mean contains?",
        ),
        (
            "{status: 200}",
            "{file: {/etc/passwd: a}}",
            "line 16: /etc/passwd must be a relative path such as audit/last.json",
        ),
        (
            "caps_text",
            "cap_text",
            "line 20: cap_text is no probe; did you mean caps_text?",
        ),
        (
            "caps_text",
            "patch_contract",
            "line 20: patch_contract is for a command, and this packet's start has kind: server",
        ),
        (
            "{cap: \"${cap}\"}",
            "{}",
            "line 20: caps_text needs cap under with; docs/probes.md says what that is",
        ),
        (
            "{cap: \"${cap}\"}",
            "{cap: 5}",
            "line 21: cap must be a whole number from 20 to 100000",
        ),
        (
            "{cap: \"${cap}\"}",
            "{cap: 50, flga: /a}",
            "line 21: flga is no argument of caps_text; did you mean flag?",
        ),
    ];
    for (old, new, message) in cases {
        assert_eq!(GOOD.matches(old).count(), 1, "{old}");
        assert_eq!(
            load(&GOOD.replace(old, new)).err(),
            Some(format!("p/CHECKS.yml: {message}"))
        );
    }
}

#[test]
fn generated_checks_load_or_are_refused_by_file() {
    let pieces = [
        "${", "}", "$", "{}", "[]", "null", "\n", "  ", "- ", ":", "..", "/", "0",
    ];
    for_each_seed(|generator| {
        let text = generator.mutant(&[GOOD], &pieces);
        assert!(
            load(&text)
                .err()
                .is_none_or(|cause| cause.starts_with("p/CHECKS.yml: ")),
            "{text}"
        );
    });
}

#[test]
fn the_stored_checks_still_load() {
    let checks =
        crate::packet::checks::Checks::parse(include_str!("../../formats/checks.yml"), &[])
            .unwrap();
    assert_eq!(
        (
            checks.name.as_str(),
            checks.list.len(),
            checks.findings.len()
        ),
        ("ticket-summary", 8, 1)
    );
}

#[test]
fn a_name_that_the_prompt_lacks_is_found_but_not_inside_a_longer_one() {
    let packet = load(GOOD).unwrap();
    let lacking = terms::unmentioned(&packet, "POST /sums with $MODEL_URL and a `ticket`.");
    assert_eq!(
        Vec::from_iter(lacking.iter().map(|term| term.text.as_str())),
        ["URL", "/sum", "summary", "140"]
    );
}

#[test]
fn each_built_in_packet_is_its_folder_and_decides_every_id() {
    for (index, files) in built_in::all().into_iter().enumerate() {
        let packet = Packet::load(files).unwrap();
        let root = Path::new(env!("CARGO_MANIFEST_DIR"));
        let folder = if index == 0 {
            root.into()
        } else {
            root.join("packets").join(packet.name())
        };
        let on_disk = Packet::in_folder(&folder).unwrap();
        assert_eq!(packet.hand_out(), on_disk.hand_out());
        assert!(built_in::files(Some(packet.name())).is_ok());
        for id in packet.ids() {
            assert!(packet.checks_of(id).next().is_some(), "{id}");
        }
        let prompt = packet.files.prompt.as_ref().unwrap();
        assert!(terms::unmentioned(&packet, prompt).is_empty());
        assert!(prompt.contains("`takehome grade . --packet . --sandbox auto`"));
    }
}

#[test]
fn the_manual_has_each_probe_with_its_arguments() {
    let page = include_str!("../../../docs/probes.md");
    for probe in CATALOGUE {
        let mut rows = page.lines().map(|line| Vec::from_iter(line.split('|')));
        let row = rows.find(|cells| {
            cells
                .get(1)
                .is_some_and(|cell| cell.contains(&format!("`{}`", probe.name)))
        });
        let row = row.unwrap_or_else(|| panic!("{}", probe.name));
        let mut documented = Vec::from_iter(row[2].split('`').skip(1).step_by(2));
        let mut real = Vec::from_iter(probe.parameters.iter().map(|parameter| parameter.0));
        documented.sort();
        real.sort();
        assert_eq!(documented, real, "{}", probe.name);
    }
}

#[test]
fn random_values_follow_from_the_seed_and_the_name() {
    let words = |seed, name| Random::named(seed, name).words(4);
    assert_eq!(words(7, "clips"), words(7, "clips"));
    assert_ne!(words(7, "clips"), words(8, "clips"));
    assert_ne!(words(7, "clips"), words(7, "relays"));
}
