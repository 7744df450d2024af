//! Whether the receipt and the patch that were handed in are those of a call that our server logged.
//!
//! No evidence names another candidate, since it goes into feedback.

use super::{arguments::Arguments, trial::Trial};
use crate::endpoint::access_log::{CallDetails, LoggedCall, digest_of};
use crate::outcome::{AS_HANDED_IN, CheckOutcome, NotPassed, expect, fail};
use crate::submission::file_kind;
use crate::submission::hand_in::{Document, HandIn};
use crate::text::{self, clip};
use serde_json::Value;
use std::path::Path;

/// What a hand-in is held against.
pub struct Lookup<'a> {
    /// `None` if the round is checked against a log, and this run was given none.
    pub calls: Option<&'a [LoggedCall]>,
    /// The submission's.
    pub name: &'a str,
    pub starter: Vec<Document>,
}

struct HandedInReceipt<'a> {
    path: String,
    id: String,
    host: Option<String>,
    call: Option<&'a LoggedCall>,
}

/// With no access log there is nothing to look up, and it passes.
pub fn receipt_was_issued(trial: &Trial, arguments: &Arguments) -> CheckOutcome {
    let Some(lookup) = trial.lookup else {
        return Ok(());
    };
    if lookup.calls.is_none() {
        return review("This round is checked against an access log, and this run had none: grade it again with --access-log.".into());
    }
    let hand_in = trial.hand_in();
    let Some(receipt) = lookup.receipt(&hand_in, arguments) else {
        return review(
            "No handed-in receipt has a request id to look up in the access log.".into(),
        );
    };
    let id = clip(&receipt.id, 100);
    let Some(call) = receipt.call else {
        let received = format!("{id}, which the server never issued");
        return Err(fail(
            AS_HANDED_IN,
            "a request id from the access log",
            &received,
        ));
    };
    let Some(call) = &call.details else {
        return Ok(());
    };
    lookup.is_their_call(&id, call)?;
    names_its_host(&receipt, call)?;
    lookup.carried_the_task(&id, call, arguments)?;
    if let Some(usual) = arguments.optional_text("patch") {
        is_its_reply(patch(&hand_in, &receipt, usual), &id, call)?;
    }
    lookup.has_no_rival(&hand_in, arguments)?;
    if receipt.host.is_none() {
        return review(format!(
            "{} has no endpoint_host to compare with the access log.",
            receipt.path
        ));
    }
    Ok(())
}

impl Lookup<'_> {
    /// The call that the hand-in gives as its own, if our server logged it.
    pub fn issued_call(&self, hand_in: &HandIn, arguments: &Arguments) -> Option<&LoggedCall> {
        self.receipt(hand_in, arguments)?.call
    }

    /// The one in the usual place, unless only another is of a call that was answered.
    fn receipt(&self, hand_in: &HandIn, arguments: &Arguments) -> Option<HandedInReceipt<'_>> {
        let is_receipt = |file: &Document| {
            file_kind::has_words(&file.path, "receipt") && file.path.ends_with(".json")
        };
        let usual = hand_in.file(arguments.text("receipt"));
        let files = usual.into_iter().chain(hand_in.texts().filter(is_receipt));
        let receipts = files.filter_map(|file| self.read(file));
        receipts.min_by_key(|receipt| {
            !receipt
                .call
                .is_some_and(|call| call.details.as_ref().is_none_or(was_answered))
        })
    }

    fn read(&self, file: Document) -> Option<HandedInReceipt<'_>> {
        let receipt: Value = serde_json::from_str(&file.text).ok()?;
        let field = |name: &str| {
            receipt[name]
                .as_str()
                .map(str::trim)
                .filter(|text| !text.is_empty())
        };
        let id = field("request_id")?;
        Some(HandedInReceipt {
            path: file.path,
            id: id.to_owned(),
            host: field("endpoint_host").map(String::from),
            call: self.calls?.iter().find(|call| call.request_id == id),
        })
    }

    /// A submission whose name has no candidate's in it may be anyone's.
    fn is_their_call(&self, id: &str, call: &CallDetails) -> CheckOutcome {
        let Some(caller) = call
            .candidate
            .as_ref()
            .filter(|caller| !text::is_same_name(caller, self.name))
        else {
            return Ok(());
        };
        let details = self
            .calls
            .into_iter()
            .flatten()
            .flat_map(|call| &call.details);
        let mut candidates = details.flat_map(|call| &call.candidate);
        expect(
            !candidates
                .clone()
                .any(|name| text::is_same_name(name, self.name)),
            AS_HANDED_IN,
            "the request id of a call with this candidate's token",
            &format!("{id}, which is of a call with another candidate's token"),
        )?;
        if !text::holds_name(self.name, caller)
            && candidates.any(|name| text::holds_name(self.name, name))
        {
            return review(format!(
                "The submission seems to be named after one candidate, and {id} is of a call with another's token."
            ));
        }
        Ok(())
    }

    /// A true run in another folder does not vouch for a patch in the usual place.
    fn has_no_rival(&self, hand_in: &HandIn, arguments: &Arguments) -> CheckOutcome {
        let usual = hand_in
            .file(arguments.text("receipt"))
            .and_then(|file| self.read(file));
        let rival = usual.filter(|usual| usual.call.is_none());
        match rival.zip(arguments.optional_text("patch")) {
            Some((rival, patch)) if beside(hand_in, &rival, patch).is_some() => review(format!(
                "{} has a patch beside it, and an id that the server never issued. Another receipt is of a logged call.",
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
    let is_patch = |file: &Document| file.path.ends_with(".diff") || file.path.ends_with(".patch");
    beside(hand_in, receipt, usual)
        .or_else(|| hand_in.file(usual))
        .or_else(|| hand_in.texts().find(is_patch))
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
