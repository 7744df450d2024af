//! `report.html`: one file that needs no network. Every value goes through `text`.

use crate::grade::score::{self, list, string};
use crate::grade::show;
use crate::{random::Random, text::quoted};
use serde_json::Value;
use std::path::Path;

/// For HTML and XML, in content and in attributes.
pub fn escape(text: &str) -> String {
    let safe = crate::text::safe(text).replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}");
    safe.replace('&', "&amp;")
        .replace('<', "&lt;")
        .replace('>', "&gt;")
        .replace('"', "&quot;")
}

fn text(value: &Value) -> String {
    escape(&super::plain(value))
}

pub fn document(results: &[Value], folder: &Path) -> String {
    let packets =
        std::collections::BTreeSet::from_iter(results.iter().map(|result| text(&result["packet"])));
    let title = Vec::from_iter(packets).join(", ");
    let waiting = results
        .iter()
        .filter(|result| result["verdict"] == "review")
        .count();
    let mut notes = Vec::from_iter(results.iter().map(|result| text(&result["notes"])));
    notes.sort();
    notes.dedup();
    let sections = String::from_iter(
        results
            .iter()
            .enumerate()
            .map(|(index, result)| section(index, result)),
    );
    format!(
        include_str!("page.html"),
        // Only our own script may run, even if an escape were ever missed.
        nonce = Random::fresh().hex(),
        style = include_str!("page.css"),
        script = include_str!("page.js"),
        folder = escape(&quoted(&folder.to_string_lossy())),
        count = results.len(),
        table = table(results),
        notes = notes.join("\n"),
        title = title,
        waiting = waiting,
        sections = sections,
    )
}

fn table(results: &[Value]) -> String {
    let ids = super::columns(results);
    let heading = |name: &&str| {
        format!(
            "<th><button>{}</button></th>",
            escape(name).replace('_', " ")
        )
    };
    let names = [
        &["submission", "verdict", "points", "pending"][..],
        &ids,
        &["findings"],
    ]
    .concat();
    let mut html = format!(
        "<thead><tr>{}</tr></thead>\n<tbody>\n",
        String::from_iter(names.iter().map(heading))
    );
    for (index, result) in results.iter().enumerate() {
        let [name, verdict, points, pending] =
            ["submission", "verdict", "points", "pending"].map(|field| text(&result[field]));
        html += &format!(
            r##"<tr><th><a href="#s{index}">{name}</a></th><td class="{verdict}">{verdict}</td><td><b>{points}</b></td><td>{pending}</td>"##
        );
        let parts = score::all_parts(result);
        for id in &ids {
            html += &match parts.iter().position(|part| part.0 == *id) {
                Some(at) => cell(&format!("s{index}-{at}"), parts[at].1),
                None => "<td></td>".into(),
            };
        }
        html += &format!("<td>{}</td></tr>\n", list(&result["findings"]).len());
    }
    html + "</tbody>"
}

fn cell(anchor: &str, part: &Value) -> String {
    let (status, by_person) = (
        text(&part["status"]),
        if part["machine"].is_null() {
            ""
        } else {
            " ✎"
        },
    );
    let is_settled = matches!(status.as_str(), "pass" | "fail");
    let shown = if is_settled && part["max"].is_number() {
        escape(&show::points(part))
    } else {
        status.clone()
    };
    format!(r##"<td class="{status}"><a href="#{anchor}">{shown}{by_person}</a></td>"##)
}

fn section(index: usize, result: &Value) -> String {
    let [name, verdict, source, seed, sandbox] =
        ["submission", "verdict", "source", "seed", "sandbox"].map(|field| text(&result[field]));
    let mut html = format!(
        r#"<section id="s{index}"><h2>{name} <span class="tag {verdict}">{verdict}</span></h2>"#
    );
    html += &format!("<p>{}</p>\n", escape(&show::total(result)));
    html += &format!(r#"<p class="quiet">{source} · seed {seed} · sandbox {sandbox}</p>"#);
    if result["error"].is_string() {
        html += &format!(r#"<pre class="error">{}</pre>"#, text(&result["error"]));
    }
    for (at, (id, content)) in score::all_parts(result).into_iter().enumerate() {
        html += &part(&format!("s{index}-{at}"), &name, id, content);
    }
    html + &onsite(result) + "</section>\n"
}

/// Open when it needs a person's eye.
fn part(anchor: &str, submission: &str, id: &str, part: &Value) -> String {
    let (id, status, points) = (
        escape(id),
        text(&part["status"]),
        escape(&show::points(part)),
    );
    let open = if matches!(status.as_str(), "review" | "fail") && part["machine"].is_null() {
        " open"
    } else {
        ""
    };
    let remark = match (&part["machine"], &part["unfit_mark"]) {
        (Value::Null, Value::Null) => String::new(),
        (Value::Null, mark) => format!(
            " · the mark {} does not fit this rubric, and is not counted",
            text(mark)
        ),
        (machine, _) => format!(
            " · ✎ marked by a person; the machine said {}",
            text(machine)
        ),
    };
    let field = match part["max"].as_f64() {
        Some(max) => format!(
            r#"<input type="number" min="0" max="{max}" step="any" data-mark="{submission}:{id}"> of {max}"#
        ),
        None => format!(
            r#"<select data-mark="{submission}:{id}"><option></option><option>pass</option><option>fail</option></select>"#
        ),
    };
    let checks = String::from_iter(list(&part["checks"]).iter().map(check));
    format!(
        r#"<details id="{anchor}"{open}><summary><span class="tag {status}">{status}</span> <b>{id}</b> <span class="quiet">{points}{remark}</span></summary>
{checks}<p class="mark"><label>Your mark {field}</label> <code class="quiet">{}</code></p></details>
"#,
        text(&part["repeat"])
    )
}

fn check(check: &Value) -> String {
    let status = text(&check["status"]);
    let mut html = format!(
        r#"<p><span class="word {status}">{status}</span> {}</p>"#,
        text(&check["rule"])
    );
    if status == "fail" {
        let pair = |field: &str| {
            format!(
                "<dt>{field}</dt><dd><pre>{}</pre></dd>",
                text(&check[field])
            )
        };
        html += &format!(
            "<dl>{}</dl>",
            ["sent", "expected", "received"].map(pair).concat()
        );
    }
    if check["note"].is_string() {
        html += &format!("<pre>{}</pre>", text(&check["note"]));
    }
    html
}

fn onsite(result: &Value) -> String {
    let mut html = String::new();
    for finding in list(&result["findings"]) {
        let [id, question, evidence] =
            ["id", "question", "evidence"].map(|field| text(&finding[field]));
        let admitted = match string(&finding["admitted"]) {
            "" => r#"<p class="quiet">Their notes do not seem to mention it.</p>"#.into(),
            passage => format!(
                r#"<p class="quiet">Their notes may admit it:</p><blockquote>{}</blockquote>"#,
                escape(passage)
            ),
        };
        html += &format!(
            r#"<li><p><b>{question}</b> <span class="quiet">{id}</span></p><pre>{evidence}</pre>{admitted}</li>"#
        );
    }
    for open in list(&result["undecided"]) {
        html += &format!(
            r#"<li><p>Could not tell <span class="quiet">{}</span></p><pre>{}</pre></li>"#,
            text(&open["id"]),
            text(&open["note"])
        );
    }
    if html.is_empty() {
        html
    } else {
        format!("<h3>For the onsite (not scored)</h3><ol>{html}</ol>")
    }
}
