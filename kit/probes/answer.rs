//! What becomes of the model's answer: the cut, its flag and its size.

use super::{arguments::Arguments, exchange::Exchange, program::Program, trial::Trial};
use crate::endpoint::mock::ScriptEntry;
use crate::outcome::{CheckOutcome, expect, needed};

/// The most that a marker such as "... [truncated]" may take from the cap.
const MARKER_ROOM: usize = 40;
/// These take more than one byte, but are one UTF-16 unit and one grapheme each.
const ACCENTS: &str = "é海";

pub fn caps_text(trial: &Trial, arguments: &Arguments) -> CheckOutcome {
    let cap = arguments.number("cap") as usize;
    let mut program = Program::new(trial)?;
    let cases = [
        (12, ""),
        (cap - 1, ""),
        (cap, ""),
        (cap + 1, ""),
        (cap * 4, ""),
        (cap, ACCENTS),
        (cap + 1, ACCENTS),
    ];
    for (length, accents) in cases {
        let answer = prose(trial, cap, length, accents);
        let mut exchange = program.ask(&[ScriptEntry::text(&answer)])?;
        exchange.sent += &format!("\nwhich is {length} characters in {} bytes", answer.len());
        is_capped(&exchange, &answer, arguments)?;
    }
    Ok(())
}

fn is_capped(exchange: &Exchange, answer: &str, arguments: &Arguments) -> CheckOutcome {
    let cap = arguments.number("cap") as usize;
    let is_long = answer.chars().count() > cap;
    let text = exchange.answer();
    let length = text.chars().count();
    let (mut holds, wanted) = if is_long {
        let kept = String::from_iter(answer.chars().take(cap - MARKER_ROOM.min(cap * 3 / 4)));
        (
            length == cap && text.starts_with(&kept),
            format!("its first {cap} characters"),
        )
    } else {
        (text == answer, "the whole answer".into())
    };
    let mut expected = if exchange.output().is_some() {
        holds &= exchange.has_good_status();
        format!("exit 0, {wanted}")
    } else {
        let status = arguments.optional_number("status").unwrap_or(200);
        holds &= exchange.status() == Some(status as u16);
        format!("{status}, {wanted}")
    };
    let mut received = format!("{length} characters");
    if let Some(pointer) = arguments.optional_text("flag") {
        let (name, flag) = (pointer.trim_start_matches('/'), exchange.at(pointer));
        holds &= flag == is_long;
        expected += &format!(" and {name}: {is_long}");
        received += &format!(" and {name}: {flag}");
    }
    received += &format!(", in {}", exchange.received());
    expect(holds, &exchange.sent, &expected, &received)
}

pub fn keeps_graphemes(trial: &Trial, arguments: &Arguments) -> CheckOutcome {
    // Five scalar values each, placed so that a cut at the cap, or just before it, splits one.
    let family = "👩‍👩‍👧";
    let cap = arguments.number("cap") as usize;
    let lead = prose(trial, cap, cap - 7, "");
    let answer = lead.clone() + &family.repeat(20);
    let exchange = Program::new(trial)?.ask(&[ScriptEntry::text(&answer)])?;
    let text = exchange.answer();
    let end = text
        .strip_prefix(&lead)
        .unwrap_or_default()
        .trim_start_matches(family);
    // Half a surrogate pair makes the whole of a JSON answer unreadable.
    let is_unreadable = exchange.answer_pointer.is_some()
        && exchange.has_good_status()
        && exchange.json().is_null();
    expect(
        !end.starts_with('👩') && !is_unreadable,
        &format!("an answer with the emoji {family} across the cap"),
        "each emoji whole or gone",
        &format!("the text ends in part of one: {}", end.escape_unicode()),
    )
}

pub fn counts_bytes(trial: &Trial, arguments: &Arguments) -> CheckOutcome {
    let (cap, field) = (arguments.number("cap") as usize, arguments.text("field"));
    let mut program = Program::new(trial)?;
    for length in [15, cap * 2] {
        let exchange = program.ask(&[ScriptEntry::text(&prose(trial, cap, length, ACCENTS))])?;
        needed(exchange.expect(exchange.is_success(), "a success"))?;
        let bytes = exchange.answer().len();
        let expected = format!("{}: {bytes}", field.trim_start_matches('/'));
        exchange.expect(exchange.at(field) == bytes, &expected)?;
    }
    Ok(())
}

fn prose(trial: &Trial, cap: usize, length: usize, accents: &str) -> String {
    let unspaced_from = cap.min(length).saturating_sub(MARKER_ROOM);
    trial.random.prose(length, accents, unspaced_from)
}
