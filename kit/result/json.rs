//! A result as JSON, version 1, and back. Only this file knows the names of its fields.

use super::{Band, CheckPlace, CheckResult, Criterion, Evidence, Finding, GradeResult};
use super::{IssuedCall, StartedWith, Status, Undecided};
use crate::json::{JsonObject, canonical, without_nulls};
use crate::outcome::Proof;
use serde_json::{Value, json};

impl GradeResult {
    pub fn to_json(&self) -> Value {
        let [points, pending, max_points] = self.totals();
        let mut result = without_nulls(json!({
            "version": 1,
            "packet": self.packet,
            "submission": self.submission,
            "source": self.source,
            "seed": self.seed,
            "sandbox": self.sandbox(),
            "start": self.start.as_ref().map(write_start),
            "error": self.error,
            "verdict": self.verdict().word(),
            "points": points,
            "pending": pending,
            "max_points": max_points,
            "notes": self.notes,
            "order": self.order,
            "rows": Value::from_iter(self.rows.iter().map(write_criterion)),
            "gates": Value::from_iter(self.gates.iter().map(write_criterion)),
            "findings": Value::from_iter(self.findings.iter().map(write_finding)),
            "undecided": Value::from_iter(self.undecided.iter().map(write_undecided)),
            "digest": self.digest,
            "commit": self.commit,
            "notes_digest": self.notes_digest,
            "attempt": self.attempt,
            "graded_at": self.graded_at,
            "checks_digest": self.checks_digest,
            "rubric": self.rubric,
            "flags": self.flags,
            "call": self.call.as_ref().map(write_call),
        }));
        result["only"] = json!(self.only);
        if !self.bands.is_empty() {
            result["bands"] = self.bands.iter().map(write_band).collect();
            let possible = self.possible_bands().into_iter();
            result["possible_bands"] = possible.map(|band| band.name.as_str()).collect();
        }
        result
    }

    /// The verdict and the totals are not read, since they follow from the rows and gates.
    pub fn from_json(result: &Value) -> Result<GradeResult, String> {
        let result = JsonObject(result);
        let order = result.texts("order")?;
        let start = result.optional("start", JsonObject::object)?;
        let call = result.optional("call", JsonObject::object)?;
        let flags = serde_json::from_value::<Option<_>>(result.0["flags"].clone());
        // These two become parts of a file's name.
        if result.text("submission")?.contains('/') {
            return Err("its submission has a / in its name".into());
        }
        let digest = result.or_default("digest", JsonObject::text)?;
        if !digest.bytes().all(|digit| digit.is_ascii_hexdigit()) {
            return Err("digest must be hexadecimal".into());
        }
        Ok(GradeResult {
            packet: result.text("packet")?,
            submission: result.text("submission")?,
            source: result.text("source")?,
            digest: result.optional("digest", JsonObject::text)?,
            commit: result.optional("commit", JsonObject::text)?,
            notes_digest: result.optional("notes_digest", JsonObject::text)?,
            attempt: result.optional("attempt", JsonObject::whole_number)?,
            graded_at: result.optional("graded_at", JsonObject::text)?,
            checks_digest: result.optional("checks_digest", JsonObject::text)?,
            rubric: result.optional("rubric", JsonObject::text)?,
            call: call.map(read_call).transpose()?,
            flags: flags.or(Err("flags must hold texts"))?.unwrap_or_default(),
            seed: result.whole_number("seed")?,
            only: result.optional("only", JsonObject::text)?,
            is_sandboxed: result.text("sandbox")? != "none",
            start: start.map(read_start).transpose()?,
            error: result.optional("error", JsonObject::text)?,
            max_points: result.number("max_points")?,
            bands: result.or_default("bands", |result, name| result.list(name, read_band))?,
            notes: result.text("notes")?,
            rows: read_criteria(result, "rows", &order)?,
            gates: read_criteria(result, "gates", &order)?,
            findings: result.list("findings", read_finding)?,
            undecided: result.list("undecided", read_undecided)?,
            order,
        })
    }
}

/// Points as they are shown and stored: whole numbers without a point, and no dust from adding
/// tenths.
pub fn number(points: f64) -> Value {
    canonical(&json!((points * 1e6).round() / 1e6))
}

fn write_call(call: &IssuedCall) -> Value {
    json!({"request_id": call.request_id, "candidate": call.candidate, "check": call.check})
}

fn read_call(call: JsonObject) -> Result<IssuedCall, String> {
    Ok(IssuedCall {
        request_id: call.text("request_id")?,
        candidate: call.optional("candidate", JsonObject::text)?,
        check: call.text("check")?,
    })
}

fn write_criterion(criterion: &Criterion) -> (&str, Value) {
    let written = json!({
        "status": criterion.status.word(),
        "checks": Value::from_iter(criterion.checks.iter().map(CheckResult::to_json)),
        "repeat": criterion.repeat,
        "points": criterion.max.and(Some(number(criterion.points))),
        "max": criterion.max.map(number),
    });
    (&criterion.id, without_nulls(written))
}

/// Each one's status follows from its checks.
fn read_criteria(
    result: JsonObject,
    kind: &str,
    order: &[String],
) -> Result<Vec<Criterion>, String> {
    let (all, mut criteria) = (result.object(kind)?, Vec::new());
    for (id, fields) in all.0.as_object().into_iter().flatten() {
        let fields = JsonObject(fields);
        let max = (kind == "rows").then(|| fields.number("max")).transpose()?;
        let (checks, repeat) = (fields.list("checks", read_check)?, fields.text("repeat")?);
        criteria.push(Criterion::judged(id, max, checks, repeat));
    }
    criteria.sort_by_key(|criterion| order.iter().position(|id| *id == criterion.id));
    Ok(criteria)
}

impl CheckResult {
    pub fn to_json(&self) -> Value {
        let mut written = json!({
            "status": self.status().word(),
            "rule": self.rule,
            "remark": self.remark,
            "documents": (!self.documents.is_empty()).then_some(&self.documents),
            "name": self.name(),
            "line": self.place.as_ref().map(|place| place.line),
            "hidden": self.is_hidden().then_some(true),
        });
        for (label, text) in self.labelled() {
            written[label] = json!(text);
        }
        without_nulls(written)
    }
}

fn read_check(check: JsonObject) -> Result<CheckResult, String> {
    let evidence = match Status::from_json(check, "status")? {
        Status::Pass => Evidence::Pass,
        Status::Fail => Evidence::Fail(Proof {
            sent: check.text("sent")?,
            expected: check.text("expected")?,
            received: check.text("received")?,
        }),
        Status::Review => Evidence::Review(check.text("note")?),
        Status::Blocked => Evidence::Blocked(check.text("note")?),
    };
    let name = check.optional("name", JsonObject::text)?;
    let line = check.optional("line", JsonObject::whole_number)?;
    let is_hidden = check.or_default("hidden", JsonObject::flag)?;
    Ok(CheckResult {
        rule: check.text("rule")?,
        place: name.zip(line).map(|(name, line)| CheckPlace {
            name,
            line,
            is_hidden,
        }),
        evidence,
        remark: check.optional("remark", JsonObject::text)?,
        documents: check.or_default("documents", JsonObject::texts)?,
    })
}

impl Status {
    pub fn from_json(fields: JsonObject, name: &str) -> Result<Status, String> {
        let word = fields.text(name)?;
        let all = [Status::Pass, Status::Fail, Status::Review, Status::Blocked];
        let status = all.into_iter().find(|status| status.word() == word);
        status.ok_or(format!("{name} must be pass, fail, review or blocked"))
    }
}

fn write_start(start: &StartedWith) -> Value {
    let written =
        json!({"command": start.command, "folder": start.folder, "runtime": start.runtime});
    without_nulls(written)
}

fn read_start(start: JsonObject) -> Result<StartedWith, String> {
    Ok(StartedWith {
        command: start.text("command")?,
        folder: start.text("folder")?,
        runtime: start.optional("runtime", JsonObject::text)?,
    })
}

fn write_band(band: &Band) -> Value {
    json!({"name": band.name, "from": number(band.from)})
}

fn read_band(band: JsonObject) -> Result<Band, String> {
    Ok(Band {
        name: band.text("name")?,
        from: band.number("from")?,
    })
}

fn write_finding(finding: &Finding) -> Value {
    let mut written = without_nulls(json!({
        "id": finding.id,
        "evidence": finding.evidence,
        "received": finding.received,
        "question": finding.question,
    }));
    written["admitted"] = json!(finding.admitted);
    written
}

fn read_finding(finding: JsonObject) -> Result<Finding, String> {
    Ok(Finding {
        id: finding.text("id")?,
        evidence: finding.text("evidence")?,
        received: finding.optional("received", JsonObject::text)?,
        question: finding.text("question")?,
        admitted: finding.optional("admitted", JsonObject::text)?,
    })
}

fn write_undecided(undecided: &Undecided) -> Value {
    json!({"id": undecided.id, "note": undecided.note})
}

fn read_undecided(undecided: JsonObject) -> Result<Undecided, String> {
    Ok(Undecided {
        id: undecided.text("id")?,
        note: undecided.text("note")?,
    })
}
