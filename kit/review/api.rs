//! What the marking page can ask for and do. Each request reads the round afresh, under its lock,
//! so other tabs, reviewers and commands may work in it at the same time.

use super::{Desk, Refused, replies};
use crate::render::{self, feedback, sheet};
use crate::round::marking::{self, MarkChange};
use crate::round::{Attempt, Record, privacy};
use crate::{http::percent_decoded, json::JsonObject};
use serde_json::{Value, json};
use std::sync::Arc;

pub fn answer(desk: &Desk, method: &str, path: &str, body: &Value) -> Result<Value, Refused> {
    let record = &mut desk.round.open().map_err(|cause| desk.trouble(cause))?;
    let path = Vec::from_iter(path.split('/'));
    let (attempt, part) = match (method, &path[..]) {
        ("GET", ["round"]) => return Ok(replies::round(desk, record, Some(&desk.by))),
        ("GET", ["round", "everyone"]) => return Ok(replies::round(desk, record, None)),
        (_, ["submissions", id, number, part @ ..]) => (find(desk, record, id, number)?, part),
        _ => return Err((404, "There is no such page.".into())),
    };
    match (method, part) {
        ("GET", []) => Ok(replies::submission(desk, record, &attempt)),
        ("GET", [part @ ("files" | "sheet" | "feedback")]) => show(desk, record, &attempt, part),
        ("POST", ["marks"]) => mark(desk, record, &attempt, body),
        _ => Err((404, "There is no such page.".into())),
    }
}

fn show(desk: &Desk, record: &Record, attempt: &Attempt, part: &str) -> Result<Value, Refused> {
    let texts = record.texts_of(attempt);
    let texts = texts.map_err(|cause| desk.trouble(cause.into()))?;
    if part == "files" {
        return Ok(texts.to_json());
    }
    let mut standing = desk.standing(record, attempt, None);
    if part == "sheet" {
        return Ok(json!({"markdown": sheet::document(&standing, &texts), "warning": null}));
    }
    privacy::hide_paths(&mut standing, record);
    let markdown = feedback::document(&standing, &texts, record).map_err(|cause| (400, cause))?;
    Ok(json!({"markdown": markdown, "warning": feedback::warning(&standing)}))
}

/// Answers only once the mark is on disk.
fn mark(desk: &Desk, record: &mut Record, to: &Attempt, body: &Value) -> Result<Value, Refused> {
    let shown = replies::submission(desk, record, to);
    let mut rows = shown["criteria"].as_array().into_iter().flatten();
    let row = rows.find(|row| row["id"] == body["id"]);
    let Some(row) = row.filter(|_| body["digest"] == to.key) else {
        let cause = "The round no longer has the files or the row that the page showed.";
        return Err((409, cause.into()));
    };
    if is_stale(body, row) {
        return Err((409, "This row has changed since the page showed it.".into()));
    }
    let mut change = read_change(&desk.by, JsonObject(body)).map_err(|cause| (400, cause))?;
    // Taking back twice must not take back the mark before it.
    change.value.take_if(|value| *value == row["mine"]["mark"]);
    let id = row["id"].as_str().unwrap_or_default();
    marking::apply(record, to, id, change).map_err(|cause| (400, cause))?;
    let saved = record.save_marks(Some(&desk.by));
    saved.map_err(|cause| desk.trouble(cause))?;
    let mut reply = replies::submission(desk, record, to);
    if let Err(cause) = record.publish(render::reports(record)) {
        let (_, cause) = desk.trouble(cause);
        reply["warning"] =
            format!("Your marks are saved, but the report is out of date: {cause}").into();
    }
    Ok(reply)
}

fn read_change(by: &str, body: JsonObject) -> Result<MarkChange, String> {
    Ok(MarkChange {
        by: by.into(),
        value: body.0.get("mark").cloned(),
        is_final: body.optional("final", JsonObject::flag)?,
        comment: body.optional("comment", JsonObject::text)?,
        to_candidate: body.optional("to_candidate", JsonObject::text)?,
    })
}

/// Whether it would alter something that the reviewer saw otherwise than `row` now has it.
fn is_stale(body: &Value, row: &Value) -> bool {
    let (mine, seen) = (&row["mine"], &body["seen"]);
    for field in ["comment", "to_candidate"] {
        let now = mine[field].as_str().unwrap_or_default();
        let alters_text = body[field].is_string() && body[field] != now;
        if alters_text && seen[field] != now {
            return true;
        }
    }
    let alters_mark = body.get("mark").is_some_and(|mark| *mark != mine["mark"]);
    let is_final = mine["final"] == true;
    let alters_final = body["final"] == !is_final;
    (alters_mark || alters_final) && seen["state"] != row["state"]
}

fn find(desk: &Desk, record: &Record, id: &str, number: &str) -> Result<Arc<Attempt>, Refused> {
    let id = percent_decoded(id);
    let mut names = record.counting().map(|one| &one.result.submission);
    let name = names.find(|name| desk.shown(name) == id);
    let found = name.and_then(|name| record.attempt(name, number.parse().ok()?));
    let gone = "The round no longer has this submission.";
    found.cloned().ok_or((404, gone.into()))
}
