//! JUnit XML: a suite for each submission, and a case for each gate and row.

use super::score::{self, list, string};
use crate::report::html::escape;
use serde_json::Value;

pub fn document(results: &[Value]) -> String {
    let suites = String::from_iter(results.iter().map(suite));
    format!("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n{suites}</testsuites>\n")
}

fn suite(result: &Value) -> String {
    let (name, parts) = (
        escape(string(&result["submission"])),
        score::all_parts(result),
    );
    let count = |status| {
        parts
            .iter()
            .filter(|(_, part)| part["status"] == status)
            .count()
    };
    let (tests, failures, errors, skipped) = (
        parts.len(),
        count("fail"),
        count("blocked"),
        count("review"),
    );
    let cases = String::from_iter(parts.iter().map(|(id, part)| case(&name, id, part)));
    let counts =
        format!(r#"tests="{tests}" failures="{failures}" errors="{errors}" skipped="{skipped}""#);
    format!("  <testsuite name=\"{name}\" {counts}>\n{cases}  </testsuite>\n")
}

fn case(suite: &str, id: &str, part: &Value) -> String {
    let open = format!(
        "    <testcase classname=\"{suite}\" name=\"{}\"",
        escape(id)
    );
    let element = match string(&part["status"]) {
        "pass" => return open + "/>\n",
        "fail" => "failure",
        "blocked" => "error",
        _ => "skipped",
    };
    let check = list(&part["checks"])
        .iter()
        .find(|check| check["status"] == part["status"]);
    let check = check.expect("a part has the status of one of its checks");
    let line = |field| Some(format!("{field}: {}\n", check[field].as_str()?));
    let detail = String::from_iter(
        ["sent", "expected", "received", "note"]
            .into_iter()
            .filter_map(line),
    );
    let (rule, detail) = (
        escape(string(&check["rule"])),
        escape(&(detail + string(&part["repeat"]))),
    );
    format!("{open}><{element} message=\"{rule}\">{detail}</{element}></testcase>\n")
}
