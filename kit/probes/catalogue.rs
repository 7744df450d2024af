//! Every probe that a check can `use`. docs/probes.md says what each does, and what it cannot see.

use super::exercise::{Parameter, Required::*, Shape::*};
use super::{Arguments, Trial, answer, credentials, crowd, fallback, files, health, history};
use super::{lifecycle, logged_call, patch_client, receipt, scope, secrets, structured, upstream};
use super::{scorecard::handed_in, scorecard::harness};
use crate::outcome::CheckOutcome;

pub struct Probe {
    pub name: &'static str,
    pub looks_at: Target,
    /// It never passes. It gathers evidence for a person, and fails only on proof.
    pub is_for_a_person: bool,
    pub parameters: &'static [Parameter],
    pub run: RunProbe,
}

type RunProbe = fn(&Trial, &Arguments) -> CheckOutcome;

#[derive(Clone, Copy, PartialEq)]
pub enum Target {
    /// The files as they were handed in. Nothing is run.
    Files,
    /// The same, beside `--access-log`.
    FilesAndAccessLog,
    /// A server or a command.
    Program,
    /// The same, and the exercise's `answer` in what it says.
    Answer,
    Server,
    Command,
}

const CAP: Parameter = ("cap", Number(20, 100_000), Always);
const EXCEPT: Parameter = ("except", Texts, Never);
const FILE: Parameter = ("file", File, Always);
const PATCH: Parameter = ("patch", File, Always);
const PATH: Parameter = ("path", Route, Always);
const QUESTION: Parameter = ("question", Text, Always);
const RECEIPT: Parameter = ("receipt", File, Always);
const VARIABLE: Parameter = ("variable", Variable, Always);

pub const CATALOGUE: &[Probe] = &[
    of_answer("relays_answer", fallback::relays_answer),
    of_answer("no_fallback", fallback::no_fallback).with(&[
        ("failures", Choices(&fallback::FAILURES), Never),
        ("without", Variable, Never),
    ]),
    of_program("refuses_to_boot", lifecycle::refuses_to_boot)
        .with(&[VARIABLE, ("exit", Number(1, 255), Never)]),
    of_answer("caps_text", answer::caps_text).with(&[
        CAP,
        ("flag", Pointer, Never),
        ("status", Number(200, 299), Never),
    ]),
    of_answer("keeps_graphemes", answer::keeps_graphemes).with(&[CAP]),
    of_answer("counts_bytes", answer::counts_bytes).with(&[CAP, ("field", Pointer, Always)]),
    of_program("replaced_by_rename", receipt::replaced_by_rename).with(&[FILE]),
    of_program("rewritten_after_failure", receipt::rewritten_after_failure).with(&[FILE]),
    of_program("keeps_secrets", secrets::keeps_secrets).with(&[
        // A command has no caller to bring it a secret.
        ("variable", Variable, ForACommand),
        ("answers", Script, Never),
    ]),
    of_program("follows_no_redirect", upstream::follows_no_redirect),
    of_program("ends_a_stall", upstream::ends_a_stall),
    of_server("shares_one_budget", upstream::shares_one_budget).with(&[VARIABLE]),
    of_program("logs_tell_failures_apart", structured::tell_failures_apart),
    of_program("no_credentials_in_git", history::has_no_credentials),
    of_server("serves_a_crowd", crowd::serves_a_crowd),
    of_server("measures_a_crowd", crowd::measures_a_crowd).for_a_person(),
    of_server("stays_in_scope", scope::stays_in_scope)
        .with(&[("fields", Texts, Never)])
        .for_a_person(),
    of_server("no_other_route", scope::no_other_route).with(&[EXCEPT]),
    of_server("no_debug_header", scope::no_debug_header),
    of_server("counts_tokens", health::counts_tokens).with(&[
        PATH,
        ("uptime", Pointer, Always),
        ("tokens", Pointer, Always),
    ]),
    of_server("survives_a_hang_up", health::survives_a_hang_up).with(&[PATH]),
    of_server("ends_on_sigterm", lifecycle::ends_on_sigterm),
    of_server("listens_on_loopback", lifecycle::listens_on_loopback),
    of_files("handed_in", files::handed_in).with(&[FILE]),
    of_files("has_code", files::has_code),
    of_files("no_credentials", credentials::none_in_the_tree),
    of_files("names_no_paid_host", files::names_no_paid_host),
    of_files("no_live_url", files::no_live_url).with(&[QUESTION]),
    of_files("document", files::document)
        .with(&[FILE, QUESTION])
        .for_a_person(),
    of_files("shows_files", files::shows_files)
        .with(&[
            QUESTION,
            ("named", Texts, Always),
            EXCEPT,
            ("beside", File, Never),
            ("or_else", File, Never),
        ])
        .for_a_person(),
    of_files("asks_a_person", files::asks_a_person)
        .with(&[QUESTION])
        .for_a_person(),
    // The probes below each belong to one kind of exercise.
    of_command("patch_is_from_server", patch_client::is_from_server).with(&[PATCH, RECEIPT]),
    of_command("patch_contract", patch_client::keeps_the_contract).with(&[
        PATCH,
        RECEIPT,
        ("task", File, Always),
        ("route", Route, Always),
        ("token", Variable, Always),
    ]),
    of_access_log("patch_receipt_was_issued", logged_call::receipt_was_issued).with(&[
        RECEIPT,
        ("patch", File, Never),
        ("task", File, Never),
    ]),
    of_command("scorecard_is_written", harness::is_written).with(&[FILE]),
    of_command("scorecard_asks_once", harness::asks_once).with(&[FILE]),
    of_command("scorecard_matches_replies", harness::matches_replies).with(&[FILE]),
    of_command("scorecard_invents_nothing", harness::invents_nothing).with(&[FILE]),
    of_command("scorecard_catches_claims", harness::catches_claims).with(&[FILE]),
    of_files("scorecard_has_fixtures", handed_in::has_fixtures),
    of_files("scorecard_figures", handed_in::shows_figures).with(&[FILE]),
    of_files("scorecard_as_handed_in", handed_in::shows_scorecard)
        .with(&[FILE])
        .for_a_person(),
    of_files("scorecard_is_sourced", handed_in::is_sourced).with(&[FILE]),
    of_files("scorecard_matches_fixtures", handed_in::matches_fixtures).with(&[FILE]),
];

const fn of_files(name: &'static str, run: RunProbe) -> Probe {
    Probe::new(name, Target::Files, run)
}

const fn of_access_log(name: &'static str, run: RunProbe) -> Probe {
    Probe::new(name, Target::FilesAndAccessLog, run)
}

const fn of_program(name: &'static str, run: RunProbe) -> Probe {
    Probe::new(name, Target::Program, run)
}

const fn of_answer(name: &'static str, run: RunProbe) -> Probe {
    Probe::new(name, Target::Answer, run)
}

const fn of_server(name: &'static str, run: RunProbe) -> Probe {
    Probe::new(name, Target::Server, run)
}

const fn of_command(name: &'static str, run: RunProbe) -> Probe {
    Probe::new(name, Target::Command, run)
}

impl Probe {
    const fn new(name: &'static str, looks_at: Target, run: RunProbe) -> Probe {
        Probe {
            name,
            looks_at,
            is_for_a_person: false,
            parameters: &[],
            run,
        }
    }

    const fn with(self, parameters: &'static [Parameter]) -> Probe {
        Probe { parameters, ..self }
    }

    const fn for_a_person(mut self) -> Probe {
        self.is_for_a_person = true;
        self
    }

    pub fn runs_nothing(&self) -> bool {
        matches!(self.looks_at, Target::Files | Target::FilesAndAccessLog)
    }
}
