//! Each step and expectation, seen both to hold and to miss. The command is a shell script, and
//! the server is the quote proxy.

use super::manual::packet;
use crate::support::{Folder, PROXY};

const COMMAND: &str = r#"start: {kind: command, env: {GREETING: hello}, outputs: [out.json], args: [usual]}
checks:
  runs: {first: true, rule: It runs., steps: [run: {}, expect: {exit: 0}]}
"#;
const SCRIPT: &str = r#"#!/bin/sh
case $1 in
usual) echo "$GREETING"; echo '{"n": 3.0, "list": ["a"], "none": null}' >out.json ;;
json) echo '{"ok": true, "text": "héllo"}' ;;
copy) cat "$2" ;;
encode) printf 'Basic %s' "$(printf 'a:%s' "$2" | base64)" >"$HOME/seen" ;;
trace) echo 'Traceback (most recent call last):' >&2; exit 3 ;;
slow) exec sleep 30 ;;
esac
"#;
const SERVER: &str = r#"start: {kind: server, env: {FREE_ENDPOINT: "${endpoint}/a", FREE_API_KEY: key}}
request: {path: /v1/quote, json: {prompt: "${words}"}}
checks:
  runs: {first: true, rule: It runs., steps: [send: {}, expect: {status: 200}]}
"#;

/// Makes a check of each case's steps, and wants each to end in the case's status.
fn grade(start: &str, run: &str, cases: &[(&str, &str)]) -> (Folder, serde_json::Value) {
    let values = "values: {words: {words: 2}, secret: {secret: true}, long: {chars: 77}}";
    let mut checks = format!("version: 1\nname: steps\n{values}\n{start}");
    for (index, (_, steps)) in cases.iter().enumerate() {
        checks += &format!(
            "  case{index}: {{decides: [case{index}], rule: A rule., steps: [{steps}]}}\n"
        );
    }
    let folder = packet(&checks);
    folder.write("work/go.sh", SCRIPT);
    let ran = folder
        .takehome(&["grade", "work", "--packet", "./p", "--json", "--run", run])
        .exits(1);
    let result = ran.results().remove(0);
    for (index, (status, steps)) in cases.iter().enumerate() {
        let row = &result["rows"][format!("case{index}")];
        assert_eq!(row["status"], *status, "{steps}\n{row:#}");
    }
    (folder, result)
}

#[test]
fn a_commands_expectations_hold_and_miss() {
    let (_, result) = grade(
        COMMAND,
        "./go.sh",
        &[
            ("fail", "run: {}, expect: {stdout: goodbye}"),
            (
                "pass",
                "run: {}, expect: {stdout: hello, stderr: '', stack_trace: false, success: true, calls: 0}",
            ),
            ("blocked", "run: {}, require: {exit: 1}, expect: {exit: 0}"),
            ("pass", "run: {env: {GREETING: null}}, expect: {stdout: ''}"),
            (
                "pass",
                r#"run: {env: {GREETING: "$${a} ${long}"}}, expect: {stdout: {chars: 82, contains: "$${a}"}}"#,
            ),
            (
                "fail",
                "run: {}, expect: {stdout: {contains: [hell, help]}}",
            ),
            ("fail", "run: {}, expect: {stdout: {lacks: ell}}"),
            ("fail", "run: {}, expect: {stdout: {made_of: hel}}"),
            (
                "fail",
                "run: {}, expect: {stdout: {one_of: [a, {chars: {max: 4}}]}}",
            ),
            (
                "pass",
                "run: {args: [json]}, expect: {json: {/text: {chars: 5}, /other: {lacks: a}}}",
            ),
            (
                "fail",
                "run: {args: [json]}, expect: {json: {/other: null}}",
            ),
            ("fail", "run: {args: [json]}, expect: {json: {/ok: 'true'}}"),
            (
                "pass",
                "run: {}, expect: {json_file: {out.json: {/n: 3, /list: [a], /none: {present: true}}}}",
            ),
            (
                "fail",
                "run: {}, expect: {json_file: {out.json: {/n: {min: 4}}}}",
            ),
            (
                "fail",
                "run: {}, expect: {json_file: {out.json: {/n: {max: 2}}}}",
            ),
            (
                "pass",
                "run: {}, run: {args: [json]}, expect: {file: {out.json: {present: false}}}",
            ),
            (
                "fail",
                "run: {}, run: {args: [json], keep_outputs: true}, expect: {file: {out.json: {present: false}}}",
            ),
            (
                "pass",
                r#"write: {a/b: "it's ${words}"}, run: {args: [copy, a/b]}, expect: {stdout: "it's ${words}"}"#,
            ),
            (
                "pass",
                r#"run: {args: [copy, '-'], stdin: "$(no) ${words}"}, expect: {stdout: "$(no) ${words}"}"#,
            ),
            (
                "pass",
                r#"write: {a: "${secret}"}, run: {stdin: "${secret}"}, expect: {never_written: ["${secret}"]}"#,
            ),
            (
                "fail",
                r#"run: {args: [encode, "${secret}"]}, expect: {never_written: ["${secret}"]}"#,
            ),
            ("pass", "run: {}, expect: {never_written: [z9]}"),
            (
                "fail",
                "run: {args: [trace]}, expect: {exit: 3, stack_trace: false}",
            ),
            ("fail", "run: {args: [trace]}, expect: {success: true}"),
            ("fail", "run: {args: [slow]}, expect: {within_ms: 100}"),
        ],
    );
    let failure = &result["rows"]["case0"]["checks"][0];
    assert_eq!(failure["expected"], r#"stdout is "goodbye" (line 7)"#);
    assert_eq!(
        failure["received"],
        "stdout is \"hello\"\nafter exit 0, saying:\nhello"
    );
    assert_eq!(
        (&failure["name"], &failure["line"]),
        (&"case0".into(), &7.into())
    );
}

#[test]
fn a_servers_expectations_hold_and_miss() {
    grade(
        SERVER,
        PROXY,
        &[
            ("fail", "send: {}, expect: {status: 201}"),
            (
                "pass",
                "send: {method: GET, path: \"/health?${words}\"}, expect: {status: 200, calls: 0, crashed: false}",
            ),
            (
                "fail",
                "send: {}, expect: {headers: {content-TYPE: text/html}}",
            ),
            (
                "pass",
                "send: {body: '{'}, expect: {body: {contains: bad_json}, success: false}",
            ),
            ("fail", "send: {}, send: {}, expect: {calls: 1}"),
            (
                "pass",
                "send: {}, endpoint: [500, ok], send: {chunked: true}, expect: {calls: 2, status: 200}",
            ),
            (
                "fail",
                "endpoint: [500, ok], send: {}, expect: {call_gap_ms: {max: 50}}",
            ),
            (
                "pass",
                r#"send: {}, expect: {call: {/prompt: "${words}"}, call_path: /a, call_headers: {Authorization: Bearer key}}"#,
            ),
            (
                "fail",
                "send: {body: '{'}, expect: {call: {/prompt: {present: true}}}",
            ),
            (
                "pass",
                "endpoint: [down], send: {}, expect: {json: {/error: upstream_unreachable}}, endpoint: [ok], send: {}, expect: {status: 200}",
            ),
            (
                "pass",
                "start: {env: {FREE_API_KEY: null}}, send: {}, expect: {call_headers: {Authorization: {present: false}}}",
            ),
            (
                "blocked",
                "start: {env: {FREE_ENDPOINT: null}}, send: {}, expect: {status: 200}",
            ),
            (
                "fail",
                "endpoint: [{text: a, after_ms: 600}], send: {}, expect: {status: 200, within_ms: 300}",
            ),
            (
                "fail",
                r#"endpoint: [{text: "${secret}"}], send: {}, expect: {never_written: ["${secret}"]}"#,
            ),
        ],
    );
}
