//! `report.html`: one file that needs no network. Every text goes through `escape`.

use super::{escape, text};
use crate::result::{CheckResult, Criterion, Evidence, GradeResult, Status, Verdict, number};
use crate::{random::Random, text::quoted};
use std::collections::BTreeSet;
use std::path::Path;

pub fn document(results: &[GradeResult], folder: &Path) -> String {
    let distinct = |field: fn(&GradeResult) -> &String| {
        Vec::from_iter(BTreeSet::from_iter(
            results.iter().map(|result| escape(field(result))),
        ))
    };
    let sections = results
        .iter()
        .enumerate()
        .map(|(index, result)| section(index, result));
    format!(
        include_str!("page.html"),
        // Only our own script may run, even if an escape were ever missed.
        nonce = Random::fresh().hex(),
        style = include_str!("page.css"),
        script = include_str!("page.js"),
        folder = escape(&quoted(&folder.to_string_lossy())),
        count = results.len(),
        table = table(results),
        notes = distinct(|result| &result.notes).join("\n"),
        title = distinct(|result| &result.packet).join(", "),
        waiting = results
            .iter()
            .filter(|result| result.verdict() == Verdict::Review)
            .count(),
        sections = String::from_iter(sections),
    )
}

fn table(results: &[GradeResult]) -> String {
    let ids = super::columns(results);
    let mut html = String::from("<thead><tr>");
    for name in [
        &["submission", "verdict", "points", "pending"][..],
        &ids,
        &["findings"],
    ]
    .concat()
    {
        html += &format!(
            "<th><button>{}</button></th>",
            escape(name).replace('_', " ")
        );
    }
    html += "</tr></thead>\n<tbody>\n";
    for (index, result) in results.iter().enumerate() {
        let (name, verdict) = (escape(&result.submission), result.verdict().word());
        let [points, pending] = [result.points(), result.pending()].map(number);
        html += &format!(
            r##"<tr><th><a href="#s{index}">{name}</a></th><td class="{verdict}">{verdict}</td><td><b>{points}</b></td><td>{pending}</td>"##
        );
        for id in &ids {
            html += &match result
                .criteria()
                .enumerate()
                .find(|(_, criterion)| criterion.id == *id)
            {
                Some((at, criterion)) => cell(&format!("s{index}-{at}"), criterion),
                None => "<td></td>".into(),
            };
        }
        html += &format!("<td>{}</td></tr>\n", result.findings.len());
    }
    html + "</tbody>"
}

fn cell(anchor: &str, criterion: &Criterion) -> String {
    let status = criterion.status.word();
    let by_person = if criterion.machine_status.is_some() {
        " ✎"
    } else {
        ""
    };
    let shown = match (criterion.status, criterion.max) {
        (Status::Pass | Status::Fail, Some(_)) => text::points(criterion),
        _ => status.into(),
    };
    format!(r##"<td class="{status}"><a href="#{anchor}">{shown}{by_person}</a></td>"##)
}

fn section(index: usize, result: &GradeResult) -> String {
    let [name, source] = [&result.submission, &result.source].map(|text| escape(text));
    let (verdict, seed, sandbox) = (result.verdict().word(), result.seed, result.sandbox());
    let mut html = format!(
        r#"<section id="s{index}"><h2>{name} <span class="tag {verdict}">{verdict}</span></h2>"#
    );
    html += &format!("<p>{}</p>\n", escape(&text::total(result)));
    html += &format!(r#"<p class="quiet">{source} · seed {seed} · sandbox {sandbox}</p>"#);
    if let Some(error) = &result.error {
        html += &format!(r#"<pre class="error">{}</pre>"#, escape(error));
    }
    for (at, criterion) in result.criteria().enumerate() {
        html += &details(&format!("s{index}-{at}"), &name, criterion);
    }
    html + &onsite(result) + "</section>\n"
}

/// Open when it needs a person's eye.
fn details(anchor: &str, submission: &str, criterion: &Criterion) -> String {
    let (id, status, points) = (
        escape(&criterion.id),
        criterion.status.word(),
        text::points(criterion),
    );
    let needs_an_eye = matches!(criterion.status, Status::Review | Status::Fail)
        && criterion.machine_status.is_none();
    let open = if needs_an_eye { " open" } else { "" };
    let remark = match (criterion.machine_status, &criterion.unfit_mark) {
        (Some(machine), _) => format!(
            " · ✎ marked by a person; the machine said {}",
            machine.word()
        ),
        (None, Some(mark)) => format!(
            " · the mark {} does not fit this rubric, and is not counted",
            escape(mark)
        ),
        (None, None) => String::new(),
    };
    let field = match criterion.max {
        Some(max) => format!(
            r#"<input type="number" min="0" max="{max}" step="any" data-mark="{submission}:{id}"> of {max}"#
        ),
        None => format!(
            r#"<select data-mark="{submission}:{id}"><option></option><option>pass</option><option>fail</option></select>"#
        ),
    };
    let (checks, repeat) = (
        String::from_iter(criterion.checks.iter().map(check)),
        escape(&criterion.repeat),
    );
    format!(
        r#"<details id="{anchor}"{open}><summary><span class="tag {status}">{status}</span> <b>{id}</b> <span class="quiet">{points}{remark}</span></summary>
{checks}<p class="mark"><label>Your mark {field}</label> <code class="quiet">{repeat}</code></p></details>
"#
    )
}

fn check(check: &CheckResult) -> String {
    let status = check.status().word();
    let html = format!(
        r#"<p><span class="word {status}">{status}</span> {}</p>"#,
        escape(&check.rule)
    );
    match &check.evidence {
        Evidence::Pass => html,
        Evidence::Review(note) | Evidence::Blocked(note) => {
            format!("{html}<pre>{}</pre>", escape(note))
        }
        Evidence::Fail(proof) => {
            let pair = |(label, text): (&str, &str)| {
                format!("<dt>{label}</dt><dd><pre>{}</pre></dd>", escape(text))
            };
            let place = check
                .place
                .as_ref()
                .map(|place| pair(("check", &place.to_string())));
            format!(
                "{html}<dl>{}{}</dl>",
                proof.labelled().map(pair).concat(),
                place.unwrap_or_default()
            )
        }
    }
}

fn onsite(result: &GradeResult) -> String {
    let mut html = String::new();
    for finding in &result.findings {
        let [id, question, evidence] =
            [&finding.id, &finding.question, &finding.evidence].map(|text| escape(text));
        let admitted = match &finding.admitted {
            Some(passage) => {
                format!(
                    r#"<p class="quiet">Their notes may admit it:</p><blockquote>{}</blockquote>"#,
                    escape(passage)
                )
            }
            // A search for words cannot know that they did not.
            None => String::new(),
        };
        html += &format!(
            r#"<li><p><b>{question}</b> <span class="quiet">{id}</span></p><pre>{evidence}</pre>{admitted}</li>"#
        );
    }
    for open in &result.undecided {
        let [id, note] = [&open.id, &open.note].map(|text| escape(text));
        html += &format!(
            r#"<li><p>Could not tell <span class="quiet">{id}</span></p><pre>{note}</pre></li>"#
        );
    }
    if html.is_empty() {
        return html;
    }
    format!("<h3>For the onsite (not scored)</h3><ol>{html}</ol>")
}
