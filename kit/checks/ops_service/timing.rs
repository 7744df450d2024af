//! Deadlines and retries, as the endpoint and the caller see them.

use super::{answers, ask, come_back_in, gets_through, serve, still_answers};
use crate::checks::common::refusal;
use crate::checks::{Outcome, expect};
use crate::endpoint::script;
use crate::endpoint::stub::Play;
use crate::grade::service::Service;
use crate::grade::trial::Trial;
use std::time::Duration;

const BUDGET_MS: u64 = 1500;
const MIN_BACKOFF: Duration = Duration::from_millis(50);

fn gaps(service: &Service) -> Vec<Duration> {
    service
        .model
        .arrivals()
        .windows(2)
        .map(|pair| pair[1].at - pair[0].at)
        .collect()
}

/// So many attempts are allowed that only the budget can end the request. A miss is tried once
/// more: a busy machine may cause one, and a real fault causes both.
pub fn ends_in_time(trial: &Trial, plays: &[Play]) -> Outcome {
    let limit = Duration::from_millis(BUDGET_MS + 1000);
    let attempt = || {
        let mut service = serve(
            trial,
            &[
                ("REQUEST_BUDGET_MS", &BUDGET_MS.to_string()),
                ("MAX_ATTEMPTS", "100"),
            ],
        )?;
        let mut exchange = service.ask(&ask(trial).within(limit), plays)?;
        exchange.sent += &format!("\nwith REQUEST_BUDGET_MS={BUDGET_MS} and MAX_ATTEMPTS=100");
        exchange.expect(
            exchange.reply.is_ok() && !exchange.is_success(),
            "an HTTP error within 2.5 s",
        )
    };
    attempt().or_else(|_| attempt())
}

pub fn shares_one_budget(trial: &Trial) -> Outcome {
    let late = Duration::from_millis(BUDGET_MS - 200);
    ends_in_time(
        trial,
        &[
            Play::Late(late, script::error(429, "slow down")),
            Play::Hang,
        ],
    )
}

/// Twice, since a busy machine can stretch a gap and never shortens one.
pub fn retries_with_backoff(trial: &Trial) -> Outcome {
    let mut service = serve(trial, &[])?;
    for _ in 0..2 {
        let exchange = gets_through(
            trial,
            &mut service,
            &[refusal(429, "slow down"), refusal(429, "slow down")],
        )?;
        let shortest = gaps(&service).into_iter().min().unwrap_or_default();
        let received = format!("two calls were {} ms apart", shortest.as_millis());
        expect(
            shortest >= MIN_BACKOFF,
            &exchange.sent,
            "at least 50 ms between calls",
            &received,
        )?;
    }
    Ok(())
}

pub fn stops_at_max_attempts(trial: &Trial) -> Outcome {
    for (settings, attempts) in [(&[("MAX_ATTEMPTS", "2")][..], 2), (&[], 3)] {
        let mut service = serve(trial, settings)?;
        let mut exchange = service.ask(&ask(trial), &[refusal(429, "slow down")])?;
        exchange.sent += &format!(
            "\nwith MAX_ATTEMPTS {}",
            settings.first().map_or("unset", |setting| setting.1)
        );
        let calls = service.model.arrivals().len();
        expect(
            calls == attempts,
            &exchange.sent,
            &format!("{attempts} calls to the endpoint"),
            &format!("{calls} calls"),
        )?;
        exchange.expect(
            matches!(exchange.status(), 429 | 502..=504),
            "429, 502, 503 or 504",
        )?;
        still_answers(&service, &exchange.sent)?;
    }
    Ok(())
}

pub fn leaves_a_400_alone(trial: &Trial) -> Outcome {
    let mut service = serve(trial, &[])?;
    let exchange = service.ask(&ask(trial), &[refusal(400, "bad request")])?;
    let calls = service.model.arrivals().len();
    expect(
        calls <= 1,
        &exchange.sent,
        "one call",
        &format!("{calls} calls"),
    )
}

pub fn honours_retry_after(trial: &Trial) -> Outcome {
    let mut service = serve(trial, &[])?;
    let exchange = service.ask(&ask(trial), &[come_back_in("2"), answers("An answer.")])?;
    let early = gaps(&service)
        .into_iter()
        .find(|gap| *gap < Duration::from_millis(1900));
    let received = format!(
        "the next call came after {} ms",
        early.unwrap_or_default().as_millis()
    );
    expect(
        early.is_none(),
        &exchange.sent,
        "no call for 2 s",
        &received,
    )
}
