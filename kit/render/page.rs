//! `report.html`: one file that needs no network. Every text goes through `escape`.

use super::{bands, beside, escape, remarks, text};
use crate::result::{CheckResult, Criterion, GradeResult, Status, Verdict, number};
use crate::{digest, random::Random, round::Standing, text::joined};
use std::collections::BTreeSet;

pub fn document(standings: &[Standing], strays: &[String]) -> String {
    let distinct = |field: fn(&GradeResult) -> String, between| {
        let texts = standings.iter().map(|one| field(&one.result));
        escape(&joined(BTreeSet::from_iter(texts), between))
    };
    let ranked = ranked(standings);
    let is_waiting = |one: &&Standing| one.result.verdict() == Verdict::Review;
    format!(
        include_str!("page.html"),
        // Only our own script may run, even if an escape were ever missed.
        nonce = Random::fresh().hex(),
        colours = include_str!("colours.css"),
        style = include_str!("page.css"),
        script = include_str!("page.js"),
        count = standings.len(),
        strays = paragraphs("remark", strays),
        table = table(&ranked, &super::columns(standings)),
        notes = distinct(|result| result.notes.clone(), "\n"),
        max_points = distinct(|result| number(result.max_points).to_string(), " or "),
        title = distinct(|result| result.packet.clone(), ", "),
        waiting = standings.iter().filter(is_waiting).count(),
        sections = String::from_iter(ranked.iter().copied().map(section)),
    )
}

/// By points, and then by those that await a person. What could not be graded has no rank.
fn ranked(standings: &[Standing]) -> Vec<&Standing> {
    let mut ranked = Vec::from_iter(standings);
    ranked.sort_by(|Standing { result: a, .. }, Standing { result: b, .. }| {
        let by_points = b.points().total_cmp(&a.points());
        by_points.then(b.pending().total_cmp(&a.pending()))
    });
    ranked.sort_by_key(|one| one.result.verdict() == Verdict::Error);
    ranked
}

/// The place of a submission, or of one of its rows. It stays the same as the round grows.
fn anchor(names: &[&str]) -> String {
    let spell = |byte: u8| match byte {
        b'-' | b'_' | b'0'..=b'9' | b'a'..=b'z' | b'A'..=b'Z' => char::from(byte).to_string(),
        _ => format!("~{byte:02x}"),
    };
    let spelled = |name: &&str| String::from_iter(name.bytes().map(spell));
    joined(names.iter().map(spelled), ".")
}

fn tag(word: &str) -> String {
    format!(r#"<span class="tag {word}">{word}</span>"#)
}

fn paragraphs(class: &str, sentences: &[String]) -> String {
    let paragraph = |sentence: &String| format!("<p class=\"{class}\">{}</p>\n", escape(sentence));
    sentences.iter().map(paragraph).collect()
}

fn table(ranked: &[&Standing], ids: &[&str]) -> String {
    let has_bands = bands::are_used(ranked.iter().map(|one| &one.result));
    let mut names = vec!["submission", "verdict", "points", "pending"];
    names.extend(has_bands.then_some("band"));
    let mut html = String::from("<thead><tr>");
    for name in [&names, ids, &["findings"]].concat() {
        html += match name {
            "points" => r#"<th aria-sort="descending">"#,
            _ => "<th>",
        };
        html += &format!("<button>{}</button></th>", escape(name).replace('_', " "));
    }
    html += "</tr></thead>\n<tbody>\n";
    html.extend(ranked.iter().map(|one| table_row(one, ids, has_bands)));
    html + "</tbody>"
}

fn table_row(standing: &Standing, ids: &[&str], has_bands: bool) -> String {
    let result = &standing.result;
    let (name, anchor) = (escape(&result.submission), anchor(&[&result.submission]));
    let twin = if standing.twins.is_empty() {
        ""
    } else {
        " ≡"
    };
    let (verdict, [points, pending, max]) = (result.verdict().word(), result.totals());
    let mut html = format!(r##"<tr><th><a href="#{anchor}">{name}</a>{twin}</th>"##);
    html += &format!(r#"<td class="{verdict}">{verdict}</td>"#);
    html += &match result.verdict() {
        // What was not graded has no points, and a 0 would read as a score.
        Verdict::Error => "<td>–</td><td>–</td>".into(),
        _ => format!("<td><b>{points}</b> of {max}</td><td>{pending}</td>"),
    };
    if has_bands {
        html += &format!(r#"<td class="band">{}</td>"#, escape(&bands::names(result)));
    }
    html.extend(ids.iter().map(|id| cell(standing, id)));
    html + &format!("<td>{}</td></tr>\n", result.findings.len())
}

fn cell(standing: &Standing, id: &str) -> String {
    let Some(criterion) = standing.result.criterion(id) else {
        return "<td></td>".into();
    };
    let anchor = anchor(&[&standing.result.submission, id]);
    let word = remarks::word(standing, criterion);
    let shown = remarks::outcome(standing, criterion);
    let by_person = if criterion.is_marked() { " ✎" } else { "" };
    format!(r##"<td class="{word}"><a href="#{anchor}">{shown}{by_person}</a></td>"##)
}

fn section(standing: &Standing) -> String {
    let result = &standing.result;
    let (name, anchor) = (escape(&result.submission), anchor(&[&result.submission]));
    let verdict = tag(result.verdict().word());
    let mut html = format!(r#"<section id="{anchor}"><h2>{name} {verdict}</h2>"#);
    html += &format!("<p>{}</p>\n", escape(&text::total(result)));
    html += &paragraphs("band", bands::sentence(result).as_slice());
    html += &paragraphs("remark", &remarks::on(standing));
    html += &paragraphs("quiet", &[facts(result)]);
    html += &paragraphs("quiet", &remarks::on_other_attempts(standing));
    if let Some(error) = &result.error {
        html += &format!(r#"<pre class="error">{}</pre>"#, escape(error));
    }
    html.extend(result.criteria().map(|one| details(standing, one)));
    html + &onsite(result) + "</section>\n"
}

fn facts(result: &GradeResult) -> String {
    let mut facts = format!("{} · attempt {}", result.source, result.attempt());
    for (label, value) in [
        ("files", result.digest.as_deref().map(digest::short)),
        ("commit", result.commit.as_deref().map(digest::short)),
        ("graded", result.graded_at.as_deref()),
    ] {
        facts.extend(value.map(|value| format!(" · {label} {value}")));
    }
    format!(
        "{facts} · seed {} · sandbox {}",
        result.seed,
        result.sandbox()
    )
}

/// Open when it needs a person's eye.
fn details(standing: &Standing, criterion: &Criterion) -> String {
    let anchor = anchor(&[&standing.result.submission, &criterion.id]);
    let has_failed = criterion.status == Status::Fail && !criterion.is_marked();
    let needs_an_eye = has_failed || criterion.status == Status::Review;
    let open = if needs_an_eye { " open" } else { "" };
    let summary = summary(standing, criterion);
    let mut html = format!("<details id=\"{anchor}\"{open}><summary>{summary}</summary>\n");
    for aside in beside::findings(&standing.result, &criterion.id) {
        let (word, id, seen) = (aside.word, escape(aside.id), escape(&aside.seen));
        html += &format!(r#"<p class="remark">{word} <b>{id}</b> (not scored): {seen}</p>"#);
    }
    html.extend(criterion.checks.iter().map(check));
    let repeat = escape(&criterion.repeat);
    html + &format!("<p><code class=\"quiet\">{repeat}</code></p></details>\n")
}

fn summary(standing: &Standing, criterion: &Criterion) -> String {
    let (tag, id) = (
        tag(remarks::word(standing, criterion)),
        escape(&criterion.id),
    );
    let mut points = text::points(criterion);
    if let Some(machine) = criterion.machine_status.map(Status::word) {
        points += &format!(" · ✎ marked by a person; the machine said {machine}");
    }
    let mut html = format!(r#"{tag} <b>{id}</b> <span class="quiet">{points}</span>"#);
    for (who, words) in remarks::opinions(standing, criterion) {
        let (who, words) = (escape(&who), escape(&words));
        html += &format!(r#"<span class="opinion"><b>{who}.</b> {words}</span>"#);
    }
    html
}

fn check(check: &CheckResult) -> String {
    let (status, rule) = (check.status().word(), escape(&check.rule));
    let mut html = format!(r#"<p><span class="word {status}">{status}</span> {rule}</p>"#);
    html += &paragraphs("remark", check.remark.as_slice());
    let mut parts = check.labelled();
    let place = check.place.as_ref().map(ToString::to_string);
    if check.status() == Status::Fail {
        parts.extend(place.as_deref().map(|place| ("check", place)));
    }
    html += "<dl>";
    for (label, text) in parts {
        html += &format!("<dt>{label}</dt><dd><pre>{}</pre></dd>", escape(text));
    }
    html + "</dl>"
}

fn onsite(result: &GradeResult) -> String {
    let mut items = Vec::new();
    for finding in &result.findings {
        let question = format!("<b>{}</b>", escape(&finding.question));
        let mut item = topic(&question, &finding.id, &finding.evidence);
        // Of the others we say nothing, since a search for words cannot know that they did not.
        if let Some(passage) = &finding.admitted {
            item += r#"<p class="quiet">Their notes may admit it:</p>"#;
            item += &format!("<blockquote>{}</blockquote>", escape(passage));
        }
        items.push(item);
    }
    for open in &result.undecided {
        items.push(topic("Could not tell", &open.id, &open.note));
    }
    if items.is_empty() {
        return String::new();
    }
    let items = items.join("</li><li>");
    format!("<h3>For the onsite (not scored)</h3><ol><li>{items}</li></ol>")
}

/// `lead` is HTML already.
fn topic(lead: &str, id: &str, evidence: &str) -> String {
    let (id, evidence) = (escape(id), escape(evidence));
    format!(r#"<p>{lead} <span class="quiet">{id}</span></p><pre>{evidence}</pre>"#)
}
