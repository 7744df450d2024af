//! Whether the receipt and the patch that were handed in are those of a call that our server logged.
//!
//! No evidence names another candidate, since it goes into feedback.

use super::{arguments::Arguments, trial::Trial};
use crate::endpoint::access_log::{AccessLog, CallDetails, LoggedCall, digest_of};
use crate::outcome::{AS_HANDED_IN, CheckOutcome, NotPassed, expect, fail};
use crate::submission::file_kind;
use crate::submission::hand_in::{Document, HandIn};
use crate::text::{self, clip};
use serde_json::Value;
use std::{net::IpAddr, path::Path};

/// What a hand-in is held against.
pub struct Lookup<'a> {
    /// `None` if the round is checked against a log, and this run was given none.
    pub log: Option<&'a AccessLog>,
    /// The submission's.
    pub name: &'a str,
    pub starter: Vec<Document>,
}

struct HandedInReceipt {
    path: String,
    id: String,
    host: Option<String>,
}

pub fn receipt_was_issued(trial: &Trial, arguments: &Arguments) -> CheckOutcome {
    let Some(lookup) = trial.lookup else {
        return needs_no_log(trial, arguments);
    };
    let Some(log) = lookup.log else {
        return review("This round is checked against an access log, and this run had none: grade it again with --access-log.".into());
    };
    let outcome = is_of_a_logged_call(trial, arguments, lookup);
    // The receipt that would clear them may be the one whose line was lost.
    if log.loss.is_some() && matches!(outcome, Err(NotPassed::Fail(_))) {
        let receipts = receipts(&trial.hand_in(), arguments);
        if let Some(receipt) = receipts.iter().find(|one| lookup.call_of(one).is_none()) {
            return review(format!(
                "{} is not in the access log, but the log has a torn line, which may have held it.",
                clip(&receipt.id, 100)
            ));
        }
    }
    outcome
}

fn is_of_a_logged_call(trial: &Trial, arguments: &Arguments, lookup: &Lookup) -> CheckOutcome {
    let hand_in = trial.hand_in();
    let Some(receipt) = lookup.receipt(&hand_in, arguments) else {
        return review(
            "No handed-in receipt has a request id to look up in the access log.".into(),
        );
    };
    let id = clip(&receipt.id, 100);
    let Some(call) = lookup.call_of(&receipt) else {
        let received = format!("{id}, which the server never issued");
        return Err(fail(
            AS_HANDED_IN,
            "a request id from the access log",
            &received,
        ));
    };
    let Some(call) = &call.details else {
        trial.remark(format!(
            "The access log shows that {id} was issued, and nothing more."
        ));
        return Ok(());
    };
    lookup.is_no_other_candidates(&id, call)?;
    names_its_host(&receipt, call)?;
    lookup.carried_the_task(&id, call, arguments)?;
    if let Some(usual) = arguments.optional_text("patch") {
        is_its_reply(patch(&hand_in, &receipt, usual), &id, call)?;
    }
    lookup.has_no_rival(&hand_in, arguments)?;
    lookup.has_their_name(&id, call)?;
    if receipt.host.is_none() {
        return review(format!(
            "{} has no endpoint_host to compare with the access log.",
            receipt.path
        ));
    }
    Ok(())
}

/// A call to a server of the candidate's own is in no log of ours. Any other could be.
fn needs_no_log(trial: &Trial, arguments: &Arguments) -> CheckOutcome {
    let hand_in = trial.hand_in();
    let mut remark = "No handed-in receipt names a call, so none was looked up.".to_owned();
    for receipt in receipts(&hand_in, arguments) {
        let (path, host) = (&receipt.path, receipt.host.as_deref());
        if !host.is_some_and(is_local) {
            return review(format!(
                "{path} names {}, and was not looked up: if that is your server, grade it again with --access-log.",
                clip(host.unwrap_or("no host"), 200)
            ));
        }
        remark = format!("{path} names a local server, and was not looked up in an access log.");
    }
    trial.remark(remark);
    Ok(())
}

fn is_local(written: &str) -> bool {
    let (name, _) = host_and_port(written);
    match written.parse().or(name.parse::<IpAddr>()) {
        Ok(address) => address.is_loopback() || address.is_unspecified(),
        Err(_) => name.rsplit('.').next() == Some("localhost"),
    }
}

/// Those that have a request id, with the one in the usual place first.
fn receipts(hand_in: &HandIn, arguments: &Arguments) -> Vec<HandedInReceipt> {
    let is_receipt =
        |path: &str| file_kind::has_words(path, "receipt") && file_kind::has_words(path, "json");
    let usual = hand_in.file(arguments.text("receipt"));
    let files = usual.into_iter().chain(hand_in.texts(is_receipt));
    files.filter_map(read).collect()
}

fn read(file: Document) -> Option<HandedInReceipt> {
    let receipt: Value = serde_json::from_str(&file.text).ok()?;
    let field = |name: &str| {
        let text = receipt[name].as_str()?.trim();
        (!text.is_empty()).then(|| text.to_owned())
    };
    Some(HandedInReceipt {
        path: file.path,
        id: field("request_id")?,
        host: field("endpoint_host"),
    })
}

impl Lookup<'_> {
    /// The call that the hand-in gives as its own, if our server logged it.
    pub fn issued_call(&self, hand_in: &HandIn, arguments: &Arguments) -> Option<&LoggedCall> {
        self.call_of(&self.receipt(hand_in, arguments)?)
    }

    /// The one in the usual place, unless only another is of a call that was answered.
    fn receipt(&self, hand_in: &HandIn, arguments: &Arguments) -> Option<HandedInReceipt> {
        let receipts = receipts(hand_in, arguments).into_iter();
        receipts.min_by_key(|receipt| {
            let call = self.call_of(receipt);
            !call.is_some_and(|call| call.details.as_ref().is_none_or(was_answered))
        })
    }

    fn call_of(&self, receipt: &HandedInReceipt) -> Option<&LoggedCall> {
        let mut calls = self.log?.entries.iter();
        calls.find(|call| call.request_id == receipt.id)
    }

    /// It is proof only if the log knows this candidate by a token of their own.
    fn is_no_other_candidates(&self, id: &str, call: &CallDetails) -> CheckOutcome {
        let is_theirs = |caller: &String| text::is_same_name(caller, self.name);
        let calls = self.log.iter().flat_map(|log| &log.entries);
        let details = calls.flat_map(|call| &call.details);
        let has_called = details.flat_map(|call| &call.candidate).any(is_theirs);
        expect(
            !has_called || call.candidate.as_ref().is_none_or(is_theirs),
            AS_HANDED_IN,
            "the request id of a call with this candidate's token",
            &format!("{id}, which is of a call with another candidate's token"),
        )
    }

    /// A name such as `submission` may be the caller's, or that of someone who never called.
    fn has_their_name(&self, id: &str, call: &CallDetails) -> CheckOutcome {
        match &call.candidate {
            Some(caller) if !text::holds_name(self.name, caller) => review(format!(
                "{id} is of a call with the token of another name than this submission's. Is it the same person?"
            )),
            _ => Ok(()),
        }
    }

    /// A true run in another folder does not vouch for a patch in the usual place.
    fn has_no_rival(&self, hand_in: &HandIn, arguments: &Arguments) -> CheckOutcome {
        let usual = hand_in.file(arguments.text("receipt")).and_then(read);
        let rival = usual.filter(|usual| self.call_of(usual).is_none());
        match rival.zip(arguments.optional_text("patch")) {
            Some((rival, patch)) if beside(hand_in, &rival, patch).is_some() => review(format!(
                "{} has a patch beside it, and an id that is not in the access log. Another receipt is of a logged call.",
                rival.path
            )),
            _ => Ok(()),
        }
    }

    fn carried_the_task(
        &self,
        id: &str,
        call: &CallDetails,
        arguments: &Arguments,
    ) -> CheckOutcome {
        let Some(path) = arguments.optional_text("task") else {
            return Ok(());
        };
        let task = self.starter.iter().find(|file| file.path == path);
        let task = task.ok_or(NotPassed::Trouble(format!(
            "the packet has no starter/{path} to compare with the access log"
        )))?;
        expect(
            call.task_digest == Some(digest_of(&task.text)),
            AS_HANDED_IN,
            &format!("the request id of a call that carried the {path} that we handed out"),
            &format!("{id}, whose call carried another text"),
        )
    }
}

fn names_its_host(receipt: &HandedInReceipt, call: &CallDetails) -> CheckOutcome {
    let (Some(named), Some(called)) = (&receipt.host, &call.host) else {
        return Ok(());
    };
    let ((name, port), (called_name, called_port)) = (host_and_port(named), host_and_port(called));
    expect(
        name == called_name && (port == called_port || port.is_none() || called_port.is_none()),
        AS_HANDED_IN,
        &format!("endpoint_host: {called}, as the access log has it (the port is optional)"),
        &format!("{} names {}", receipt.path, clip(named, 200)),
    )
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
fn patch(hand_in: &HandIn, receipt: &HandedInReceipt, usual: &str) -> Option<Document> {
    let is_patch = |path: &str| path.ends_with(".diff") || path.ends_with(".patch");
    beside(hand_in, receipt, usual)
        .or_else(|| hand_in.file(usual))
        .or_else(|| hand_in.texts(is_patch).next())
}

fn beside(hand_in: &HandIn, receipt: &HandedInReceipt, patch: &str) -> Option<Document> {
    let path = Path::new(&receipt.path).with_file_name(Path::new(patch).file_name()?);
    hand_in.file(&path.to_string_lossy())
}

fn is_its_reply(patch: Option<Document>, id: &str, call: &CallDetails) -> CheckOutcome {
    let Some(Document { path, text }) = patch else {
        let outcome = if was_answered(call) {
            "was answered"
        } else {
            "failed"
        };
        return review(format!(
            "The call {id} is in the access log and {outcome}, and no patch was handed in."
        ));
    };
    let digest = Some(digest_of(&text));
    let is_reply =
        was_answered(call) && (digest == call.reply_digest || digest == call.diff_digest);
    if !is_reply && call.diff_digest.is_some() {
        return review(format!(
            "The reply to {id} had words around its diff, and {path} is neither the whole reply nor the part \
            that we take for the diff. The client may have taken another part."
        ));
    }
    let received = match was_answered(call) {
        true => format!("{path}, which is another text"),
        false => format!("{path}, though that call failed"),
    };
    expect(
        is_reply,
        AS_HANDED_IN,
        &format!("the server's reply to {id} as the patch"),
        &received,
    )
}

fn was_answered(call: &CallDetails) -> bool {
    matches!(call.status, Some(200..300)) && call.reply_digest.is_some()
}

fn review(note: String) -> CheckOutcome {
    Err(NotPassed::Review(note))
}
