//! Whether the handed-in receipt and patch are those of a call that our server logged.
//!
//! No evidence names another candidate, since it goes into feedback.

use super::{Arguments, Trial, files::AS_HANDED_IN};
use crate::endpoint::access_log::{AccessLog, LoggedCall, digest_of};
use crate::outcome::{CheckOutcome, NotPassed, expect, fail, review};
use crate::submission::{Document, file_kind::has_words, hand_in::HandIn};
use crate::text::{self, clip};
use serde_json::Value;
use std::{net::IpAddr, path::Path};

/// What a hand-in is held against.
pub struct Lookup<'a> {
    /// `None` if the round is checked against a log, and this run was given none.
    pub log: Option<&'a AccessLog>,
    /// The submission's.
    pub name: &'a str,
}

struct HandedInReceipt<'a> {
    path: String,
    is_in_usual_place: bool,
    /// Clipped, for a person.
    id: String,
    host: Option<String>,
    call: Option<&'a LoggedCall>,
}

pub fn receipt_was_issued(trial: &Trial, arguments: &Arguments) -> CheckOutcome {
    let Some(lookup) = trial.lookup else {
        return needs_no_log(trial, arguments);
    };
    let Some(log) = lookup.log else {
        return review(
            "This round is checked against an access log, and this run had none: grade it again with --access-log.",
        );
    };
    let receipts = receipts(&trial.hand_in(), arguments, Some(log));
    let outcome = lookup.judge(trial, arguments, &receipts);
    // The receipt that would clear them may be the one whose line was lost.
    let unlogged = receipts.iter().find(|receipt| receipt.call.is_none());
    match (&outcome, unlogged) {
        (Err(NotPassed::Fail(_)), Some(HandedInReceipt { id, .. })) if log.loss.is_some() => {
            review(&format!(
                "{id} is not in the access log, but the log has a torn line, which may have held it."
            ))
        }
        _ => outcome,
    }
}

/// A call to a server of the candidate's own is in no log of ours. Any other could be.
fn needs_no_log(trial: &Trial, arguments: &Arguments) -> CheckOutcome {
    let mut remark = "No handed-in receipt names a call, so none was looked up.".to_owned();
    for HandedInReceipt { path, host, .. } in receipts(&trial.hand_in(), arguments, None) {
        if !host.as_deref().is_some_and(is_local) {
            let host = clip(host.as_deref().unwrap_or("no host"), 200);
            return review(&format!(
                "{path} names {host}, and was not looked up: if that is your server, grade it again with --access-log."
            ));
        }
        remark = format!("{path} names a local server, and was not looked up in an access log.");
    }
    trial.remark(remark);
    Ok(())
}

/// Those that have a request id. The first is the one that the hand-in gives as its own: that in
/// the usual place, unless only another is of a call that was answered.
fn receipts<'a>(
    hand_in: &HandIn,
    arguments: &Arguments,
    log: Option<&'a AccessLog>,
) -> Vec<HandedInReceipt<'a>> {
    let usual = hand_in.file(arguments.text("receipt"));
    let usual_path = usual.as_ref().map(|file| file.path.clone());
    let others = hand_in.texts(|path| has_words(path, "receipt") && has_words(path, "json"));
    let mut receipts = Vec::new();
    for Document { path, text } in usual.into_iter().chain(others) {
        let json = serde_json::from_str(&text).unwrap_or_default();
        let Some(id) = filled(&json, "request_id") else {
            continue;
        };
        receipts.push(HandedInReceipt {
            is_in_usual_place: Some(&path) == usual_path.as_ref(),
            path,
            id: clip(id, 100),
            host: filled(&json, "endpoint_host").map(String::from),
            call: log.and_then(|log| log.entries.iter().find(|call| call.request_id == id)),
        });
    }
    let may_be_answered = |call: &LoggedCall| !call.has_details || was_answered(call);
    receipts.sort_by_key(|receipt| !receipt.call.is_some_and(may_be_answered));
    receipts
}

fn filled<'a>(receipt: &'a Value, field: &str) -> Option<&'a str> {
    let text = receipt[field].as_str()?.trim();
    (!text.is_empty()).then_some(text)
}

impl Lookup<'_> {
    /// The call that the hand-in gives as its own, if our server logged it.
    pub fn issued_call(&self, hand_in: &HandIn, arguments: &Arguments) -> Option<&LoggedCall> {
        receipts(hand_in, arguments, self.log).first()?.call
    }

    /// What can be proved comes first, and then what a person must look at.
    fn judge(&self, trial: &Trial, arguments: &Arguments, all: &[HandedInReceipt]) -> CheckOutcome {
        let Some(receipt @ HandedInReceipt { id, path, .. }) = all.first() else {
            return review("No handed-in receipt has a request id to look up in the access log.");
        };
        let Some(call) = receipt.call else {
            let received = format!("{id}, which the server never issued");
            return fail(AS_HANDED_IN, "a request id from the access log", &received);
        };
        if !call.has_details {
            let remark = format!("The access log shows that {id} was issued, and nothing more.");
            trial.remark(remark);
            return Ok(());
        }
        self.is_no_other_candidates(id, call)?;
        names_its_host(receipt, call)?;
        if let Some(task) = arguments.optional_text("task") {
            carried_the_task(trial, id, call, task)?;
        }
        if let Some(patch) = arguments.optional_text("patch") {
            let hand_in = trial.hand_in();
            is_its_reply(find_patch(&hand_in, receipt, patch), id, call)?;
            has_no_rival(&hand_in, all, patch)?;
        }
        // A name such as `submission` may be the caller's, or that of someone who never called.
        if matches!(&call.candidate, Some(caller) if !text::holds_name(self.name, caller)) {
            return review(&format!(
                "{id} is of a call with the token of another name than this submission's. Is it the same person?"
            ));
        }
        if receipt.host.is_none() {
            let note = format!("{path} has no endpoint_host to compare with the access log.");
            return review(&note);
        }
        Ok(())
    }

    /// It is proof only if the log knows this candidate by a token of their own.
    fn is_no_other_candidates(&self, id: &str, call: &LoggedCall) -> CheckOutcome {
        let is_theirs = |caller: &String| text::is_same_name(caller, self.name);
        let calls = self.log.iter().flat_map(|log| &log.entries);
        let has_called = calls.flat_map(|call| &call.candidate).any(is_theirs);
        let is_own = !has_called || call.candidate.as_ref().is_none_or(is_theirs);
        let expected = "the request id of a call with this candidate's token";
        let received = format!("{id}, which is of a call with another candidate's token");
        expect(is_own, AS_HANDED_IN, expected, &received)
    }
}

fn carried_the_task(trial: &Trial, id: &str, call: &LoggedCall, path: &str) -> CheckOutcome {
    let Ok(task) = text::read(&trial.packet_copy.join("starter").join(path), 16) else {
        let cause = format!("the packet has no starter/{path} to compare with the access log");
        return Err(NotPassed::Trouble(cause));
    };
    let is_ours = call.task_digest == Some(digest_of(&task));
    let expected = format!("the request id of a call that carried the {path} that we handed out");
    let received = format!("{id}, whose call carried another text");
    expect(is_ours, AS_HANDED_IN, &expected, &received)
}

/// A true run in another folder does not vouch for a patch in the usual place.
fn has_no_rival(hand_in: &HandIn, receipts: &[HandedInReceipt], patch: &str) -> CheckOutcome {
    match receipts.iter().find(|receipt| receipt.is_in_usual_place) {
        Some(usual) if usual.call.is_none() && beside(hand_in, usual, patch).is_some() => {
            review(&format!(
                "{} has a patch beside it, and an id that is not in the access log. Another receipt is of a logged call.",
                usual.path
            ))
        }
        _ => Ok(()),
    }
}

fn names_its_host(receipt: &HandedInReceipt, call: &LoggedCall) -> CheckOutcome {
    let (Some(named), Some(called)) = (&receipt.host, &call.host) else {
        return Ok(());
    };
    let ((name, port), (called_name, called_port)) = (host_and_port(named), host_and_port(called));
    let is_same = name == called_name && port.zip(called_port).is_none_or(|(a, b)| a == b);
    let expected =
        format!("endpoint_host: {called}, as the access log has it (the port is optional)");
    let received = format!("{} names {}", receipt.path, clip(named, 200));
    expect(is_same, AS_HANDED_IN, &expected, &received)
}

fn is_local(written: &str) -> bool {
    let (name, _) = host_and_port(written);
    match written.parse().or(name.parse::<IpAddr>()) {
        Ok(address) => address.is_loopback() || address.is_unspecified(),
        Err(_) => name.rsplit('.').next() == Some("localhost"),
    }
}

/// Takes a host as clients write it: bare, with a port, or as a URL.
fn host_and_port(written: &str) -> (String, Option<u16>) {
    let Ok(url) = written.to_lowercase().parse::<ureq::http::Uri>() else {
        return (written.to_lowercase(), None);
    };
    let host = url.host().unwrap_or(written).trim_matches(['[', ']']);
    (host.to_owned(), url.port_u16())
}

/// The one beside the receipt, or in the usual place, or any file that is named as a patch.
fn find_patch(hand_in: &HandIn, receipt: &HandedInReceipt, usual: &str) -> Option<Document> {
    let is_patch = |path: &str| path.ends_with(".diff") || path.ends_with(".patch");
    beside(hand_in, receipt, usual)
        .or_else(|| hand_in.file(usual))
        .or_else(|| hand_in.texts(is_patch).next())
}

fn beside(hand_in: &HandIn, receipt: &HandedInReceipt, patch: &str) -> Option<Document> {
    let path = Path::new(&receipt.path).with_file_name(Path::new(patch).file_name()?);
    hand_in.file(&path.to_string_lossy())
}

fn is_its_reply(patch: Option<Document>, id: &str, call: &LoggedCall) -> CheckOutcome {
    let (ending, fault) = match was_answered(call) {
        true => ("was answered", "which is another text"),
        false => ("failed", "though that call failed"),
    };
    let Some(Document { path, text }) = patch else {
        return review(&format!(
            "The call {id} is in the access log and {ending}, and no patch was handed in."
        ));
    };
    let digest = Some(digest_of(&text));
    if was_answered(call) && (digest == call.reply_digest || digest == call.diff_digest) {
        return Ok(());
    }
    if call.diff_digest.is_some() {
        return review(&format!(
            "The reply to {id} had words around its diff, and {path} is neither the whole reply nor the part \
            that we take for the diff. The client may have taken another part."
        ));
    }
    let expected = format!("the server's reply to {id} as the patch");
    fail(AS_HANDED_IN, &expected, &format!("{path}, {fault}"))
}

fn was_answered(call: &LoggedCall) -> bool {
    matches!(call.status, Some(200..300)) && call.reply_digest.is_some()
}
