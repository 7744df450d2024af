//! What the steps so far have brought, and whether that meets an expectation.

use super::subject::{self, Holds, Look};
use super::{Expectation, Topic, matcher::Matcher, observed::Observed, observed::in_json};
use crate::outcome::{CheckOutcome, NotPassed, fail, review};
use crate::probes::canary::{self, Canary};
use crate::probes::{Exchange, Program, exchange::tally, exercise::Shape, program::SETTLE_TIME};
use crate::{endpoint::mock::Call, process::wait_until, text::clip};
use serde_json::{Value, json};

/// Of the steps that a failure's evidence lists.
const MAX_TOLD: usize = 20;

pub struct Scene<'t> {
    pub program: Program<'t>,
    /// For each `endpoint` step, the calls before it, which the model has forgotten.
    pub earlier_calls: Vec<Vec<Call>>,
    /// How many more there were, which it had no room to record.
    pub unrecorded_calls: usize,
    /// Those of the last `send`.
    pub responses: Vec<Exchange>,
    run: Option<Exchange>,
    is_run_last: bool,
    /// Once we have left a response, how far the program had come is a matter of time.
    pub has_left: bool,
    /// What `never_written` has sought since the last request, and must seek after the stop.
    pub unsettled: Vec<Canary>,
    /// A line for each step.
    pub story: Vec<String>,
}

impl<'t> Scene<'t> {
    pub fn new(program: Program<'t>) -> Scene<'t> {
        Scene {
            program,
            earlier_calls: Vec::new(),
            unrecorded_calls: 0,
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
        let what = clip(first.sent.lines().next().unwrap_or_default(), 100);
        self.tell(&match exchanges.len() {
            1 => format!("{what} gave {}", clip(&first.received(), 100)),
            count => format!("{what}, {count} at once"),
        });
        self.unsettled.clear();
        self.is_run_last = first.output().is_some();
        if self.is_run_last {
            self.run = exchanges.pop();
        } else {
            self.responses = exchanges;
        }
    }

    pub fn tell(&mut self, step: &str) {
        self.story.push(clip(&step.replace('\n', " "), 300));
    }

    /// The responses of the last `send`, or the last run if that came later.
    pub fn answers(&self) -> &[Exchange] {
        match self.is_run_last {
            true => self.run.as_slice(),
            false => &self.responses,
        }
    }

    /// The last request or run, and then all the steps in brief, since they set the scene.
    pub fn sent(&self) -> String {
        self.sent_as(self.answers().first())
    }

    fn sent_as(&self, exchange: Option<&Exchange>) -> String {
        let mut sent = match exchange {
            Some(exchange) => exchange.sent.clone(),
            None => "the start command".to_owned() + &self.program.circumstances(),
        };
        if let crowd @ [_, _, ..] = self.answers() {
            let (count, tally) = (crowd.len(), tally(crowd));
            sent += &format!("\nas one of {count} at once, of which {tally}");
        }
        // The last request and what the endpoint does are said above.
        if self.story.len() > 1 + self.earlier_calls.len().min(1) {
            sent += "\nthe steps so far:";
            let skipped = self.story.len().saturating_sub(MAX_TOLD);
            for (number, step) in (1..).zip(&self.story).skip(skipped) {
                sent += &format!("\n{number}. {step}");
            }
        }
        sent
    }

    pub fn save(&mut self, name: &str, topic: &Topic) -> CheckOutcome {
        let topic = self.filled(topic)?;
        let observed = self.observe(&topic).into_iter().next();
        let observed = observed.unwrap_or(Observed::Absent);
        let words = format!("{} {}", topic.describe(), observed.describe());
        let cause = format!("${{{name}}} could not be saved: {words}");
        let value = match observed {
            Observed::Json(value) => value,
            Observed::Text(text) => text.into(),
            Observed::Unseen(_) => return review(&format!("{cause}.")),
            _ => return Err(NotPassed::Blocked(format!("{cause}\nsent {}", self.sent()))),
        };
        self.tell(&format!("${{{name}}} was saved as {value}"));
        self.program.values.save(name, value);
        Ok(())
    }

    /// With `is_patient`, what may still come true is given time to.
    pub fn judge_all(&mut self, expectations: &[Expectation], is_patient: bool) -> CheckOutcome {
        let mut doubt = Ok(());
        for expectation in expectations {
            let Expectation { topic, matcher, .. } = expectation;
            let outcome = match topic.subject.look {
                Look::Writing => self.judge_writing(&matcher.operand),
                _ => self.judge_match(topic, matcher, is_patient),
            };
            match outcome {
                Err(NotPassed::Fail(mut proof)) => {
                    proof.expected += &format!(" (line {})", expectation.line);
                    if self.has_left {
                        self.program.trial.note_time(true);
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
        let topic = &self.filled(topic)?;
        let Topic { subject, keys } = topic;
        // A server may write after it has answered. Until the file is there, nothing is settled.
        let awaits_file = subject.look == Look::Files && self.program.is_server();
        if is_patient && (awaits_file || subject.holds == Holds::Settling) {
            wait_until(SETTLE_TIME, || {
                self.miss(topic, matcher).is_none()
                    && (!awaits_file || self.program.work_dir.find(&keys[0]).is_some())
            });
        }
        let Some((index, observed)) = self.miss(topic, matcher) else {
            return Ok(());
        };
        let name = topic.describe();
        let expected = format!("{name} {}", matcher.describe(&self.program.values));
        let mut received = format!("{name} {}", observed.describe());
        if let Observed::Unseen(_) = observed {
            let note = format!("The grader could not judge this: {expected}.\n{received}");
            return review(&note);
        }
        if subject.look == Look::EachCall {
            received += &format!(", in call {}", index + 1);
        }
        let exchange = match subject.look {
            Look::Response => self.responses.get(index),
            Look::Answer => self.answers().get(index),
            _ => self.answers().first(),
        };
        if let Some(exchange) = exchange {
            received += &format!("\nafter {}", exchange.received());
        }
        if matches!(
            subject.holds,
            Holds::Time | Holds::Deadline | Holds::Settling
        ) {
            self.program.trial.note_time(true);
        }
        fail(&self.sent_as(exchange), &expected, &received)
    }

    /// The first thing that does not match, with its place among all that was observed. What only
    /// a person can read comes last.
    fn miss(&mut self, topic: &Topic, matcher: &Matcher) -> Option<(usize, Observed)> {
        let observed = self.observe(topic).into_iter().enumerate();
        let misses = observed.filter(|(_, one)| !matcher.holds(one, &self.program.values));
        misses.min_by_key(|(_, one)| matches!(one, Observed::Unseen(_)))
    }

    /// With the values in its keys.
    fn filled(&self, topic: &Topic) -> CheckOutcome<Topic> {
        let (values, mut keys) = (&self.program.values, Vec::new());
        for (kind, key) in topic.subject.keys.iter().zip(&topic.keys) {
            keys.push(match kind {
                Shape::Pointer => values.pointer(key),
                Shape::File => values.file(key)?,
                _ => values.text(key),
            });
        }
        Ok(Topic { keys, ..*topic })
    }

    fn observe(&mut self, topic: &Topic) -> Vec<Observed> {
        let key = topic.keys.last().map_or("", String::as_str);
        let (name, program) = (topic.subject.name, &mut self.program);
        let look = |exchange| subject::of_exchange(exchange, name, key);
        match topic.subject.look {
            Look::Response => self.responses.iter().map(look).collect(),
            Look::Answer => self.answers().iter().map(look).collect(),
            Look::Run => self.run.iter().map(look).collect(),
            Look::Crowd => vec![subject::of_crowd(&self.responses, name, key)],
            Look::Calls | Look::EachCall => subject::of_calls(&program.endpoint, name, key),
            Look::Server => vec![json!(program.has_crashed()).into()],
            Look::Files => match program.work_dir.read(&topic.keys[0]) {
                Some(text) if topic.keys.len() > 1 => vec![in_json(&text, key)],
                text => vec![text.into()],
            },
            Look::Writing => unreachable!("it is searched, and not matched"),
        }
    }

    fn judge_writing(&mut self, texts: &Value) -> CheckOutcome {
        let texts = texts.as_array().into_iter().flatten();
        let canary = |text| Canary::new(text, self.program.values.text(text));
        let mut canaries = Vec::from_iter(texts.filter_map(Value::as_str).map(canary));
        // A saved value may be empty, and that is in every text.
        canaries.retain(|canary| !canary.value.is_empty());
        let sent = self.sent();
        canary::never_written(&mut self.program, &canaries, &sent)?;
        self.unsettled.extend(canaries);
        Ok(())
    }
}
