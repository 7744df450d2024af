//! What the steps so far have brought, and whether that meets an expectation.

use super::matcher::Matcher;
use super::observed::Observed;
use super::subject::{Holds, Key, Look};
use super::{Expectation, Expected, Topic};
use crate::endpoint::mock::Call;
use crate::outcome::{CheckOutcome, NotPassed, fail};
use crate::probes::canary::{self, Canary};
use crate::probes::exchange::Exchange;
use crate::probes::program::{Program, SETTLE_TIME};
use crate::process::wait_until;
use serde_json::Value;
use std::{collections::BTreeMap, time::Duration};

/// Of the steps that a failure's evidence lists.
const MAX_TOLD: usize = 20;

pub struct Scene<'t> {
    pub program: Program<'t>,
    /// Those before the last `endpoint` step, which the model has forgotten.
    pub earlier_calls: Vec<Call>,
    /// Those of the last `send`.
    pub responses: Vec<Exchange>,
    run: Option<Exchange>,
    is_run_last: bool,
    /// Once we have left a response, how far the program had come is a matter of time.
    pub has_left: bool,
    /// What `never_written` has looked for since the last request, and must look for after the stop.
    pub unsettled: Vec<Canary>,
    /// A line for each step.
    story: Vec<String>,
}

impl<'t> Scene<'t> {
    pub fn new(program: Program<'t>) -> Scene<'t> {
        Scene {
            program,
            earlier_calls: Vec::new(),
            responses: Vec::new(),
            run: None,
            is_run_last: false,
            has_left: false,
            unsettled: Vec::new(),
            story: Vec::new(),
        }
    }

    /// One run, or the responses of one `send`.
    pub fn add(&mut self, mut exchanges: Vec<Exchange>) {
        let first = &exchanges[0];
        let what = opening(first.sent.lines().next().unwrap_or_default(), 100);
        self.tell(match exchanges.len() {
            1 => format!("{what} gave {}", opening(&first.received(), 100)),
            count => format!("{what}, {count} at once"),
        });
        self.unsettled.clear();
        self.is_run_last = exchanges[0].output().is_some();
        if self.is_run_last {
            self.run = exchanges.pop();
        } else {
            self.responses = exchanges;
        }
    }

    pub fn tell(&mut self, step: String) {
        self.story.push(opening(&step.replace('\n', " "), 220));
    }

    /// For a try that another will follow.
    pub fn forget_last(&mut self) {
        self.story.pop();
    }

    /// The responses of the last `send`, or the last run if that came later.
    pub fn answers(&self) -> &[Exchange] {
        if self.is_run_last {
            self.run.as_slice()
        } else {
            &self.responses
        }
    }

    /// The last request or run, and then all the steps in brief, since they set the scene.
    pub fn sent(&self) -> String {
        self.sent_as(self.answers().first())
    }

    fn sent_as(&self, exchange: Option<&Exchange>) -> String {
        let mut sent = match exchange {
            Some(exchange) => exchange.sent.clone(),
            None => "the start command".to_owned() + &self.program.circumstances(&[]),
        };
        if self.answers().len() > 1 {
            sent += &format!(
                "\nas one of {} at once, {}",
                self.answers().len(),
                self.statuses()
            );
        }
        // The last request and what the endpoint does are said above.
        if self.story.len() > 1 + usize::from(self.program.has_own_script()) {
            sent += "\nthe steps so far:";
            let skipped = self.story.len().saturating_sub(MAX_TOLD);
            for (number, step) in (1..).zip(&self.story).skip(skipped) {
                sent += &format!("\n{number}. {step}");
            }
        }
        sent
    }

    fn statuses(&self) -> String {
        let mut counts = BTreeMap::new();
        for exchange in self.answers() {
            let status = exchange.status().map(|status| status.to_string());
            *counts
                .entry(status.unwrap_or("no response".into()))
                .or_insert(0) += 1;
        }
        let each = counts
            .iter()
            .map(|(status, count)| format!("{count} got {status}"));
        format!("of which {}", Vec::from_iter(each).join(" and "))
    }

    /// The value to be saved as `name`.
    pub fn read(&mut self, name: &str, topic: &Topic) -> Result<Value, NotPassed> {
        let keys = self.keys(topic)?;
        let observed = self.observe(topic, &keys).into_iter().next();
        let observed = observed.unwrap_or(Observed::Absent);
        let words = format!("{} {}", topic.subject.describe(&keys), observed.describe());
        match observed {
            Observed::Json(value) => Ok(value),
            Observed::Text(text) => Ok(text.into()),
            Observed::Encoded(_) => Err(NotPassed::Review(format!(
                "${{{name}}} could not be saved: {words}."
            ))),
            _ => Err(NotPassed::Blocked(format!(
                "${{{name}}} could not be saved: {words}\nsent {}",
                self.sent()
            ))),
        }
    }

    /// With `is_patient`, what may still come true is given time to.
    pub fn judge_all(&mut self, expectations: &[Expectation], is_patient: bool) -> CheckOutcome {
        let mut doubt = Ok(());
        for expectation in expectations {
            let outcome = match &expectation.claim {
                Expected::Matches(topic, matcher) => self.judge_match(topic, matcher, is_patient),
                Expected::Within(limit) => self.judge_time(*limit),
                Expected::NeverWritten(texts) => self.judge_writing(texts),
            };
            match outcome {
                Err(NotPassed::Fail(mut proof)) => {
                    proof.expected += &format!(" (line {})", expectation.line);
                    if self.has_left {
                        self.program.note_time(true);
                    }
                    return Err(NotPassed::Fail(proof));
                }
                review @ Err(NotPassed::Review(_)) => doubt = doubt.and(review),
                other => other?,
            }
        }
        doubt
    }

    fn judge_match(&mut self, topic: &Topic, matcher: &Matcher, is_patient: bool) -> CheckOutcome {
        let (subject, keys) = (topic.subject, self.keys(topic)?);
        // A server may write after it has answered. Until the file is there, nothing is settled.
        let awaits_file = matches!(subject.look, Look::File(_)) && self.program.is_server();
        if is_patient && (awaits_file || subject.holds == Holds::Settling) {
            wait_until(SETTLE_TIME, || {
                self.misses(topic, &keys, matcher).is_empty()
                    && (!awaits_file || self.program.work_dir.find(&keys[0]).is_some())
            });
        }
        let misses = self.misses(topic, &keys, matcher);
        let is_proof = |miss: &&(usize, Observed)| !matches!(miss.1, Observed::Encoded(_));
        let Some((index, observed)) = misses.iter().find(is_proof).or(misses.first()) else {
            return Ok(());
        };
        let name = subject.describe(&keys);
        let expected = format!("{name} {}", matcher.describe(&self.program.values));
        let mut received = format!("{name} {}", observed.describe());
        if let Observed::Encoded(_) = observed {
            return Err(NotPassed::Review(format!(
                "The grader could not judge this: {expected}.\n{received}"
            )));
        }
        if subject.name == "every_call" {
            received += &format!(", in call {}", index + 1);
        }
        let exchange = match subject.look {
            Look::Response(_) => self.responses.get(*index),
            Look::Answer(_) => self.answers().get(*index),
            _ => self.answers().first(),
        };
        if let Some(exchange) = exchange {
            received += &format!("\nafter {}", exchange.received());
        }
        if matches!(subject.holds, Holds::Time | Holds::Settling) {
            self.program.note_time(true);
        }
        Err(fail(&self.sent_as(exchange), &expected, &received))
    }

    /// What does not match, each with its place among all that was observed.
    fn misses(
        &mut self,
        topic: &Topic,
        keys: &[String],
        matcher: &Matcher,
    ) -> Vec<(usize, Observed)> {
        let observed = self.observe(topic, keys).into_iter().enumerate();
        observed
            .filter(|(_, one)| !matcher.holds(one, &self.program.values))
            .collect()
    }

    fn keys(&self, topic: &Topic) -> Result<Vec<String>, NotPassed> {
        let values = &self.program.values;
        let key = |(kind, key): (&Key, &String)| match kind {
            Key::Pointer => Ok(values.pointer(key)),
            Key::File => values.file(key),
            Key::Header | Key::Status => Ok(values.text(key)),
        };
        topic
            .subject
            .keys
            .iter()
            .zip(&topic.keys)
            .map(key)
            .collect()
    }

    fn observe(&mut self, topic: &Topic, keys: &[String]) -> Vec<Observed> {
        let key = keys.last().map_or("", String::as_str);
        let one: Observed = match topic.subject.look {
            Look::Response(look) => {
                return self.responses.iter().map(|one| look(one, key)).collect();
            }
            Look::Answer(look) => return self.answers().iter().map(|one| look(one, key)).collect(),
            Look::Calls(look) => return look(&self.program, key),
            Look::Crowd(look) => look(&self.responses, key),
            Look::Run(look) => self
                .run
                .as_ref()
                .and_then(Exchange::output)
                .map(look)
                .into(),
            Look::LastCall(look) => self
                .program
                .endpoint
                .calls()
                .pop()
                .map(|call| look(&call.request, key))
                .into(),
            Look::Server(look) => look(&mut self.program),
            Look::File(look) => self
                .program
                .work_dir
                .read(&keys[0])
                .map(|text| look(text, key))
                .into(),
        };
        vec![one]
    }

    fn judge_time(&self, limit: Duration) -> CheckOutcome {
        let is_late = |exchange: &&Exchange| {
            let has_come = exchange.has_ended() || exchange.response().is_some();
            !has_come || exchange.took > limit
        };
        let Some(late) = self.answers().iter().find(is_late) else {
            return Ok(());
        };
        self.program.note_time(true);
        let expected = format!("an answer within {} ms", limit.as_millis());
        let received = format!("after {} ms, {}", late.took.as_millis(), late.received());
        Err(fail(&self.sent_as(Some(late)), &expected, &received))
    }

    fn judge_writing(&mut self, texts: &[String]) -> CheckOutcome {
        let values = &self.program.values;
        let mut canaries = Vec::from_iter(
            texts
                .iter()
                .map(|text| Canary::named(text, values.text(text))),
        );
        // A saved value may be empty, and that is in every text.
        canaries.retain(|canary| !canary.value.is_empty());
        let sent = self.sent();
        canary::never_written(&mut self.program, &canaries, &sent)?;
        self.unsettled.extend(canaries);
        Ok(())
    }
}

/// A step is known by its start, where its path and its status are.
fn opening(text: &str, max_chars: usize) -> String {
    match text.char_indices().nth(max_chars) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.to_owned(),
    }
}
