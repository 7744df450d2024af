//! A result as text. A submission's words were made safe when the result was built.

use super::score::{self, list, string};
use serde_json::Value;

const INDENT: &str = "         ";

pub fn result(result: &Value, colour: bool) -> String {
    let [name, packet, sandbox] =
        ["submission", "packet", "sandbox"].map(|field| string(&result[field]));
    let mut lines = vec![format!(
        "{name}: {packet}, seed {}, sandbox {sandbox}",
        result["seed"]
    )];
    if let Some(command) = result["start"]["command"].as_str() {
        let place = Some(string(&result["start"]["folder"])).filter(|folder| !folder.is_empty());
        lines.push(format!(
            "started with {command}, in {}",
            place.unwrap_or("its root")
        ));
    }
    let mut reasons = vec![string(&result["error"])];
    for kind in ["gates", "rows"]
        .into_iter()
        .filter(|kind| !score::parts(result, kind).is_empty())
    {
        lines.push(String::new());
        for (id, part) in score::parts(result, kind) {
            lines.push(format!(
                "{} {id:<30} {}",
                badge(string(&part["status"]), colour),
                points(part)
            ));
            lines.extend(details(part, &mut reasons));
        }
    }
    lines.extend(findings(result));
    if let Some(error) = result["error"].as_str() {
        lines.push(format!(
            "\n{} {}",
            badge("error", colour),
            error.replace('\n', &format!("\n{INDENT}"))
        ));
    }
    lines.push(format!("\n{}", total(result)));
    lines.join("\n")
}

/// What stands under a row that did not pass. A reason for blocking is given only once.
fn details<'a>(part: &'a Value, reasons: &mut Vec<&'a str>) -> Vec<String> {
    let mut lines = Vec::new();
    for check in list(&part["checks"])
        .iter()
        .filter(|check| check["status"] == part["status"])
    {
        let note = string(&check["note"]);
        match string(&check["status"]) {
            "fail" => lines.extend(
                ["rule", "sent", "expected", "received"]
                    .map(|field| labelled(field, string(&check[field]))),
            ),
            "blocked" if !reasons.contains(&note) => {
                reasons.push(note);
                lines.push(labelled("reason", note));
            }
            "review" => lines.push(format!(
                "{INDENT}{}",
                note.lines().next().unwrap_or_default()
            )),
            _ => {}
        }
    }
    if !lines.is_empty() && part["status"] != "review" {
        lines.push(labelled("repeat", string(&part["repeat"])));
    }
    lines
}

fn findings(result: &Value) -> Vec<String> {
    let mut lines = Vec::new();
    for finding in list(&result["findings"]) {
        lines.push(format!(
            "\nfinding  {} (not scored)",
            string(&finding["id"])
        ));
        lines.extend(
            string(&finding["evidence"])
                .lines()
                .map(|line| format!("{INDENT}{line}")),
        );
        if let Some(passage) = finding["admitted"].as_str() {
            lines.push(format!(
                "{INDENT}perhaps admitted in {}",
                crate::text::clip(&passage.replace('\n', " "), 160)
            ));
        }
    }
    for open in list(&result["undecided"]) {
        lines.push(format!("\nunsure   {} (not scored)", string(&open["id"])));
        lines.extend(
            string(&open["note"])
                .lines()
                .map(|line| format!("{INDENT}{line}")),
        );
    }
    lines
}

fn labelled(label: &str, text: &str) -> String {
    format!(
        "{INDENT}{label:<9} {}",
        text.replace('\n', &format!("\n{INDENT}{INDENT} "))
    )
}

fn badge(status: &str, colour: bool) -> String {
    let (word, code) = match status {
        "pass" => ("pass", 32),
        "review" => ("review", 33),
        "blocked" => ("BLOCKED", 35),
        "fail" => ("FAIL", 31),
        _ => ("ERROR", 31),
    };
    if colour {
        format!("\x1b[{code}m{word:<8}\x1b[0m")
    } else {
        format!("{word:<8}")
    }
}

pub fn points(part: &Value) -> String {
    match (&part["max"], string(&part["status"])) {
        (Value::Null, _) => "gate".into(),
        (max, "review") => format!("?/{max}"),
        (max, _) => format!("{}/{max}", part["points"]),
    }
}

/// The score in one sentence.
pub fn total(result: &Value) -> String {
    let (points, pending, max) = (&result["points"], &result["pending"], &result["max_points"]);
    let mut sentence = match string(&result["verdict"]) {
        "fail" => {
            return format!(
                "0 of {max} points, for failing {}.",
                ids(result, "gates", "fail")
            );
        }
        "error" => return "Not graded: the grader could not do its job.".into(),
        _ if result["only"].is_string() => {
            return format!(
                "Only {} was tried, so there is no total.",
                string(&result["only"])
            );
        }
        _ if *pending == 0 => format!("{points} of {max} points"),
        _ => format!("{points} of {max} points proved, {pending} awaiting review"),
    };
    let open_gates = ids(result, "gates", "review");
    if !open_gates.is_empty() {
        sentence += &format!("; a person decides the gate {open_gates}");
    }
    if !ids(result, "rows", "blocked").is_empty() {
        sentence += "; blocked rows could not be tried";
    }
    sentence + "."
}

fn ids(result: &Value, kind: &str, status: &str) -> String {
    let parts = score::parts(result, kind)
        .into_iter()
        .filter(|(_, part)| part["status"] == status);
    Vec::from_iter(parts.map(|(id, _)| id)).join(", ")
}

/// A cohort, a line each.
pub fn table(results: &[Value]) -> String {
    let lengths = results
        .iter()
        .map(|result| string(&result["submission"]).chars().count());
    let width = lengths.fold("submission".len(), usize::max);
    let line = |[name, verdict, points, pending, lost]: [&str; 5]| {
        format!("{name:<width$}  {verdict:<7}  {points:>7}  {pending:>7}  {lost}")
            .trim_end()
            .to_owned()
    };
    let mut lines = vec![line([
        "submission",
        "verdict",
        "points",
        "pending",
        "failed",
    ])];
    for result in results {
        let blocked = if ids(result, "rows", "blocked").is_empty() {
            ""
        } else {
            "(rows blocked)"
        };
        let lost = [
            ids(result, "gates", "fail"),
            ids(result, "rows", "fail"),
            blocked.into(),
        ];
        let lost = Vec::from_iter(lost.into_iter().filter(|ids| !ids.is_empty())).join(", ");
        let lost = string(&result["error"]).lines().next().unwrap_or(&lost);
        let points = format!("{}/{}", result["points"], result["max_points"]);
        lines.push(line([
            string(&result["submission"]),
            string(&result["verdict"]),
            &points,
            &result["pending"].to_string(),
            lost,
        ]));
    }
    lines.join("\n")
}
