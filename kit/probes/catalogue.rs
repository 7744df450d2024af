//! Every probe that a check can `use`. docs/probes.md says what each does, and what it cannot see.

use super::arguments::{Parameter, Required, Shape, optional, required};
use super::{Judge, Probe, Target};
use super::{answer, boot, credentials, crowd, extras, fallback, files, health};
use super::{logged_call, patch_client};
use super::{receipt, scope, scorecard, secrets, shutdown, structured, upstream};

const CAP: Parameter = required("cap", Shape::Number(20, 100_000));
const FILE: Parameter = required("file", Shape::File);
const PATCH: Parameter = required("patch", Shape::File);
const RECEIPT: Parameter = required("receipt", Shape::File);
/// A command has no caller to bring it a secret.
const OWN_SECRET: Parameter = Parameter {
    name: "variable",
    shape: Shape::Variable,
    required: Required::ForACommand,
};
const QUESTION: Parameter = required("question", Shape::Text);

pub const CATALOGUE: &[Probe] = &[
    Probe {
        name: "relays_answer",
        looks_at: Target::Answer,
        judge: Judge::Machine,
        parameters: &[],
        run: fallback::relays_answer,
    },
    Probe {
        name: "no_fallback",
        looks_at: Target::Answer,
        judge: Judge::Machine,
        parameters: &[
            optional("failures", Shape::Choices(&fallback::FAILURES)),
            optional("without", Shape::Variable),
        ],
        run: fallback::no_fallback,
    },
    Probe {
        name: "refuses_to_boot",
        looks_at: Target::Program,
        judge: Judge::Machine,
        parameters: &[
            required("variable", Shape::Variable),
            optional("exit", Shape::Number(1, 255)),
        ],
        run: boot::refuses_to_boot,
    },
    Probe {
        name: "caps_text",
        looks_at: Target::Answer,
        judge: Judge::Machine,
        parameters: &[
            CAP,
            optional("flag", Shape::Pointer),
            optional("status", Shape::Number(200, 299)),
        ],
        run: answer::caps_text,
    },
    Probe {
        name: "keeps_graphemes",
        looks_at: Target::Answer,
        judge: Judge::Machine,
        parameters: &[CAP],
        run: answer::keeps_graphemes,
    },
    Probe {
        name: "counts_bytes",
        looks_at: Target::Answer,
        judge: Judge::Machine,
        parameters: &[CAP, required("field", Shape::Pointer)],
        run: answer::counts_bytes,
    },
    Probe {
        name: "replaced_by_rename",
        looks_at: Target::Program,
        judge: Judge::Machine,
        parameters: &[FILE],
        run: receipt::replaced_by_rename,
    },
    Probe {
        name: "rewritten_after_failure",
        looks_at: Target::Program,
        judge: Judge::Machine,
        parameters: &[FILE],
        run: receipt::rewritten_after_failure,
    },
    Probe {
        name: "keeps_secrets",
        looks_at: Target::Program,
        judge: Judge::Machine,
        parameters: &[OWN_SECRET, optional("answers", Shape::Script)],
        run: secrets::keeps_secrets,
    },
    Probe {
        name: "follows_no_redirect",
        looks_at: Target::Program,
        judge: Judge::Machine,
        parameters: &[],
        run: upstream::follows_no_redirect,
    },
    Probe {
        name: "ends_a_stall",
        looks_at: Target::Program,
        judge: Judge::Machine,
        parameters: &[],
        run: upstream::ends_a_stall,
    },
    Probe {
        name: "logs_tell_failures_apart",
        looks_at: Target::Program,
        judge: Judge::Machine,
        parameters: &[],
        run: structured::logs_tell_failures_apart,
    },
    Probe {
        name: "no_credentials_in_git",
        looks_at: Target::Program,
        judge: Judge::Machine,
        parameters: &[],
        run: credentials::none_in_git_history,
    },
    Probe {
        name: "serves_a_crowd",
        looks_at: Target::Server,
        judge: Judge::Machine,
        parameters: &[],
        run: crowd::serves_a_crowd,
    },
    Probe {
        name: "measures_a_crowd",
        looks_at: Target::Server,
        judge: Judge::Person,
        parameters: &[],
        run: crowd::measures_a_crowd,
    },
    Probe {
        name: "stays_in_scope",
        looks_at: Target::Server,
        judge: Judge::Person,
        parameters: &[optional("fields", Shape::Texts)],
        run: scope::stays_in_scope,
    },
    Probe {
        name: "no_other_route",
        looks_at: Target::Server,
        judge: Judge::Machine,
        parameters: &[optional("except", Shape::Texts)],
        run: extras::has_no_other_route,
    },
    Probe {
        name: "no_debug_header",
        looks_at: Target::Server,
        judge: Judge::Machine,
        parameters: &[],
        run: extras::has_no_debug_header,
    },
    Probe {
        name: "counts_tokens",
        looks_at: Target::Server,
        judge: Judge::Machine,
        parameters: &[
            required("path", Shape::Route),
            required("uptime", Shape::Pointer),
            required("tokens", Shape::Pointer),
        ],
        run: health::counts_tokens,
    },
    Probe {
        name: "survives_a_hang_up",
        looks_at: Target::Server,
        judge: Judge::Machine,
        parameters: &[required("path", Shape::Route)],
        run: health::survives_a_hang_up,
    },
    Probe {
        name: "ends_on_sigterm",
        looks_at: Target::Server,
        judge: Judge::Machine,
        parameters: &[],
        run: shutdown::ends_on_sigterm,
    },
    Probe {
        name: "listens_on_loopback",
        looks_at: Target::Server,
        judge: Judge::Machine,
        parameters: &[],
        run: boot::listens_on_loopback,
    },
    Probe {
        name: "handed_in",
        looks_at: Target::Files,
        judge: Judge::Machine,
        parameters: &[FILE],
        run: files::handed_in,
    },
    Probe {
        name: "has_code",
        looks_at: Target::Files,
        judge: Judge::Machine,
        parameters: &[],
        run: files::has_code,
    },
    Probe {
        name: "no_credentials",
        looks_at: Target::Files,
        judge: Judge::Machine,
        parameters: &[],
        run: credentials::none_in_the_tree,
    },
    Probe {
        name: "names_no_paid_host",
        looks_at: Target::Files,
        judge: Judge::Machine,
        parameters: &[],
        run: files::names_no_paid_host,
    },
    Probe {
        name: "no_live_url",
        looks_at: Target::Files,
        judge: Judge::Machine,
        parameters: &[QUESTION],
        run: files::no_live_url,
    },
    Probe {
        name: "document",
        looks_at: Target::Files,
        judge: Judge::Person,
        parameters: &[FILE, QUESTION],
        run: files::document,
    },
    Probe {
        name: "shows_files",
        looks_at: Target::Files,
        judge: Judge::Person,
        parameters: &[
            QUESTION,
            required("named", Shape::Texts),
            optional("except", Shape::Texts),
            optional("beside", Shape::File),
            optional("or_else", Shape::File),
        ],
        run: files::shows_files,
    },
    Probe {
        name: "asks_a_person",
        looks_at: Target::Files,
        judge: Judge::Person,
        parameters: &[QUESTION],
        run: files::asks_a_person,
    },
    // The probes below each belong to one kind of exercise.
    Probe {
        name: "patch_is_from_server",
        looks_at: Target::Command,
        judge: Judge::Machine,
        parameters: &[PATCH, RECEIPT],
        run: patch_client::is_from_server,
    },
    Probe {
        name: "patch_contract",
        looks_at: Target::Command,
        judge: Judge::Machine,
        parameters: &[
            PATCH,
            RECEIPT,
            required("task", Shape::File),
            required("route", Shape::Route),
            required("token", Shape::Variable),
        ],
        run: patch_client::keeps_the_contract,
    },
    Probe {
        name: "patch_receipt_was_issued",
        looks_at: Target::FilesAndAccessLog,
        judge: Judge::Machine,
        parameters: &[
            RECEIPT,
            optional("patch", Shape::File),
            optional("task", Shape::File),
        ],
        run: logged_call::receipt_was_issued,
    },
    Probe {
        name: "scorecard_is_written",
        looks_at: Target::Command,
        judge: Judge::Machine,
        parameters: &[FILE],
        run: scorecard::is_written,
    },
    Probe {
        name: "scorecard_asks_once",
        looks_at: Target::Command,
        judge: Judge::Machine,
        parameters: &[FILE],
        run: scorecard::asks_each_task_once,
    },
    Probe {
        name: "scorecard_matches_replies",
        looks_at: Target::Command,
        judge: Judge::Machine,
        parameters: &[FILE],
        run: scorecard::rows_match_the_replies,
    },
    Probe {
        name: "scorecard_invents_nothing",
        looks_at: Target::Command,
        judge: Judge::Machine,
        parameters: &[FILE],
        run: scorecard::invents_no_provider_field,
    },
    Probe {
        name: "scorecard_catches_claims",
        looks_at: Target::Command,
        judge: Judge::Machine,
        parameters: &[FILE],
        run: scorecard::catches_planted_claims,
    },
    Probe {
        name: "scorecard_has_fixtures",
        looks_at: Target::Files,
        judge: Judge::Machine,
        parameters: &[],
        run: scorecard::handed_in::has_six_tasks,
    },
    Probe {
        name: "scorecard_figures",
        looks_at: Target::Files,
        judge: Judge::Machine,
        parameters: &[FILE],
        run: scorecard::handed_in::shows_unsourced_figures,
    },
    Probe {
        name: "scorecard_as_handed_in",
        looks_at: Target::Files,
        judge: Judge::Person,
        parameters: &[FILE],
        run: scorecard::evidence::shows_the_scorecard,
    },
    Probe {
        name: "scorecard_is_sourced",
        looks_at: Target::Files,
        judge: Judge::Machine,
        parameters: &[FILE],
        run: scorecard::evidence::claims_have_a_source,
    },
    Probe {
        name: "scorecard_matches_fixtures",
        looks_at: Target::Files,
        judge: Judge::Machine,
        parameters: &[FILE],
        run: scorecard::evidence::is_of_the_fixtures,
    },
];
