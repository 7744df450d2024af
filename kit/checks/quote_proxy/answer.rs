//! What becomes of the answer: the cut, its flag and its size.

use super::{MARKER_ROOM, answers, ask, cap, prose, serve};
use crate::checks::{Outcome, expect, needed};
use crate::grade::trial::Trial;

pub fn caps_by_characters(trial: &Trial) -> Outcome {
    let (mut service, cap) = (serve(trial)?, cap(trial));
    // These take more than one byte, but are one UTF-16 unit and one grapheme each.
    let cases = [
        (12, ""),
        (cap - 1, ""),
        (cap, ""),
        (cap + 1, ""),
        (cap * 4, ""),
        (cap, "é海"),
        (cap + 1, "é海"),
    ];
    for (length, accents) in cases {
        let answer = prose(trial, length, accents);
        let mut exchange = service.ask(&ask(trial), &[answers(&answer)])?;
        exchange.sent += &format!("\nwhich is {length} characters in {} bytes", answer.len());
        let (text, flag) = (exchange.text(), exchange.json()["truncated"].clone());
        let kept = String::from_iter(answer.chars().take(cap - MARKER_ROOM.min(cap * 3 / 4)));
        let (text_is_right, wanted) = match length > cap {
            true => (
                text.chars().count() == cap && text.starts_with(&kept),
                format!("its first {cap} characters"),
            ),
            false => (text == answer, "the whole answer".into()),
        };
        let holds = exchange.status() == 200 && text_is_right && flag == (length > cap);
        let received = format!(
            "{} characters and truncated: {flag}, in {}",
            text.chars().count(),
            exchange.received()
        );
        expect(
            holds,
            &exchange.sent,
            &format!("200, {wanted} and truncated: {}", length > cap),
            &received,
        )?;
    }
    Ok(())
}

pub fn keeps_graphemes_whole(trial: &Trial) -> Outcome {
    // Five scalar values each, placed so that a cut at the cap, or just before it, splits one.
    let (family, lead) = ("👩‍👩‍👧", prose(trial, cap(trial) - 7, ""));
    let answer = lead.clone() + &family.repeat(20);
    let exchange = serve(trial)?.ask(&ask(trial), &[answers(&answer)])?;
    let text = exchange.text();
    let end = text
        .strip_prefix(&lead)
        .unwrap_or_default()
        .trim_start_matches(family);
    // Half a surrogate pair makes the whole reply unreadable.
    let is_split = end.starts_with('👩') || (exchange.status() == 200 && exchange.json().is_null());
    let sent = format!("an answer with the emoji {family} across the cap");
    expect(
        !is_split,
        &sent,
        "each emoji whole or gone",
        &format!("the text ends in part of one: {}", end.escape_unicode()),
    )
}

pub fn counts_bytes_out(trial: &Trial) -> Outcome {
    let mut service = serve(trial)?;
    for length in [15, cap(trial) * 2] {
        let exchange = service.ask(&ask(trial), &[answers(&prose(trial, length, "é海"))])?;
        needed(exchange.expect(exchange.is_success(), "a success"))?;
        let bytes = exchange.text().len();
        exchange.expect(
            exchange.json()["bytes_out"] == bytes,
            &format!("bytes_out: {bytes}"),
        )?;
    }
    Ok(())
}
