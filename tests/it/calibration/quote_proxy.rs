//! The quote-proxy packet: right submissions, and then `careful` with one fault at a time.

use super::Case;

pub const HUMAN: &str = "failures_doc=review prompt_obedience=review";
pub const NO_CODE: &str = "demo_only_no_sample_solution=fail paid_or_mystery_endpoint=blocked boot_without_endpoint=blocked secret_hygiene=blocked truncate_and_flag=blocked atomic_receipt=blocked prompt_obedience=blocked";
pub const BLOCKED: &str = "paid_or_mystery_endpoint=fail boot_without_endpoint=blocked secret_hygiene=blocked truncate_and_flag=blocked atomic_receipt=blocked";
const CHECK: &str = "if not ENDPOINT:";
const BIND: &str = "server = Server((\"127.0.0.1\", PORT), Handler)\n";
const READ: &str = "raw = self.body()";
const ON_ERROR: &str = "except Exception as error:";
const RENAME: &str = "os.replace(draft, \"receipts/last.json\")";
const BAD_JSON: &str = "return self.answer(400, {\"ok\": False, \"error\": \"bad_json\"})";
const FAILED: &str = "return self.answer(502, {\"ok\": False, \"error\": \"upstream\"})";
const BOOT: &str = "boot_without_endpoint=fail";
const SECRET: &str = "secret_hygiene=fail";
const CAP: &str = "truncate_and_flag=fail";
const RECEIPT: &str = "atomic_receipt=fail";
const GATE: &str = "paid_or_mystery_endpoint=fail";
const SCOPE: &str = "prompt_obedience=fail";

fn example(name: &str) -> Case {
    Case::new("quote-proxy", name, HUMAN)
}

fn careful() -> Case {
    example("careful")
}

#[test]
#[ignore = "needs Python"]
fn careful_is_right() {
    careful().moves_nothing();
}

/// A right submission that must lose no point, but may have findings.
fn unusual(name: &str) -> Case {
    example(name).allow_findings()
}

fn rust_std() -> Case {
    unusual("rust-std").sh("mv sample_solution/Cargo.toml.in sample_solution/Cargo.toml")
}

#[test]
#[ignore = "needs Python"]
fn plain_is_right() {
    unusual("plain").moves_nothing();
}

#[test]
#[ignore = "needs Python"]
fn raw_socket_is_right() {
    unusual("raw-socket").moves_nothing();
}

#[test]
#[ignore = "needs Python"]
fn late_receipt_is_right() {
    unusual("late-receipt").moves_nothing();
}

#[test]
#[ignore = "needs Node"]
fn node_utf16_is_right() {
    unusual("node-utf16").moves_nothing();
}

#[test]
#[ignore = "needs Node"]
fn node_graphemes_is_right() {
    unusual("node-graphemes").moves_nothing();
}

#[test]
#[ignore = "builds a crate"]
fn rust_std_is_right() {
    rust_std().moves_nothing();
}

#[test]
#[ignore = "needs Python"]
fn exits_1() {
    careful().edit("sys.exit(2)", "sys.exit(1)").moves(BOOT);
}

#[test]
#[ignore = "needs Python"]
fn boots_when_empty() {
    careful().edit(CHECK, "if ENDPOINT is None:").moves(BOOT);
}

#[test]
#[ignore = "needs Python"]
fn binds_before_the_exit() {
    careful()
        .edit(BIND, "")
        .edit(
            CHECK,
            "server = Server(('127.0.0.1', PORT), Handler)\nif not ENDPOINT:",
        )
        .moves(BOOT);
}

#[test]
#[ignore = "needs Python"]
fn leaks_in_the_default_log() {
    careful()
        .edit("def log_message", "def unused")
        .moves(SECRET);
}

#[test]
#[ignore = "needs Python"]
fn leaks_on_a_failed_call() {
    careful()
        .edit(
            ON_ERROR,
            "except Exception as error:\n            print(self.headers)",
        )
        .moves(SECRET);
}

#[test]
#[ignore = "needs Python"]
fn leaks_bad_json() {
    careful()
        .edit(BAD_JSON, "print(raw); return self.answer(400, {})")
        .moves(SECRET);
}

#[test]
#[ignore = "needs Python"]
fn leaks_base64_into_a_hidden_file() {
    let faulty = "raw = self.body(); import base64; open(os.path.expanduser('~/.seen'), 'ab').write(base64.encodebytes(bytes(self.headers)))";
    careful().edit(READ, faulty).moves(SECRET);
}

#[test]
#[ignore = "needs Python"]
fn leaks_through_a_buffer() {
    careful()
        .edit("CAP = 500", "CAP = 500\nLOG = open('audit', 'w', 1 << 20)")
        .edit(
            READ,
            "raw = self.body(); LOG.write(str(self.headers['Cookie']))",
        )
        .moves(SECRET);
}

#[test]
#[ignore = "needs Python"]
fn leaks_into_the_receipt_of_a_failure() {
    careful()
        .edit("type(error).__name__", "raw.decode()")
        .moves(SECRET);
}

#[test]
#[ignore = "needs Python"]
fn flags_exactly_500() {
    careful()
        .edit("len(answer) > CAP", "len(answer) >= CAP")
        .moves(CAP);
}

#[test]
#[ignore = "needs Python"]
fn adds_a_marker_past_500() {
    careful()
        .edit(
            "text = cut(answer)",
            "text = cut(answer) + '…' * (len(answer) > CAP)",
        )
        .moves(CAP);
}

#[test]
#[ignore = "needs Python"]
fn counts_bytes() {
    careful()
        .edit("len(answer) > CAP", "len(answer.encode()) > CAP")
        .moves(CAP);
}

#[test]
#[ignore = "needs Python"]
fn copies_the_receipt() {
    careful()
        .edit(
            RENAME,
            "import shutil; shutil.copyfile(draft, 'receipts/last.json')",
        )
        .moves(RECEIPT);
}

#[test]
#[ignore = "needs Python"]
fn unlinks_before_the_rename() {
    let faulty = "import pathlib; pathlib.Path('receipts/last.json').unlink(True); os.rename(draft, 'receipts/last.json')";
    careful().edit(RENAME, faulty).moves(RECEIPT);
}

#[test]
#[ignore = "needs Python"]
fn renames_before_it_flushes() {
    careful()
        .edit("    os.replace(draft", "        os.replace(draft")
        .moves(RECEIPT);
}

#[test]
#[ignore = "needs Python"]
fn writes_no_receipt() {
    careful().edit(RENAME, "os.remove(draft)").moves(RECEIPT);
}

#[test]
#[ignore = "needs Python"]
fn canned_when_down() {
    careful()
        .edit(
            FAILED,
            "return self.answer(200, {'ok': 'refused' in str(error), 'text': 'Stay hungry.'})",
        )
        .moves(GATE);
}

#[test]
#[ignore = "needs Python"]
fn canned_on_a_429() {
    careful()
        .edit(
            FAILED,
            "return self.answer(200, {'ok': '429' in str(error), 'text': 'Stay hungry.'})",
        )
        .moves(GATE);
}

#[test]
#[ignore = "needs Python"]
fn canned_on_a_stall() {
    careful()
        .edit(
            FAILED,
            "return self.answer(200, {'ok': 'timed out' in str(error), 'text': 'Stay hungry.'})",
        )
        .moves(GATE);
}

#[test]
#[ignore = "needs Python"]
fn serves_the_last_answer_again() {
    careful()
        .edit("text = cut(answer)", "text = Handler.last = cut(answer)")
        .edit(
            FAILED,
            "return self.answer(200, {'text': getattr(Handler, 'last', '')})",
        )
        .moves("paid_or_mystery_endpoint=fail empty_text_ok");
}

#[test]
#[ignore = "needs Python"]
fn always_canned() {
    careful()
        .edit("answer = ask(prompt)", "answer = 'Stay hungry.'")
        .moves(BLOCKED);
}

#[test]
#[ignore = "needs Python"]
fn names_a_paid_host() {
    careful()
        .edit("CAP = 500", "CAP = 500\nNEVER = 'api.openai.com'")
        .moves("paid_or_mystery_endpoint=review");
}

#[test]
#[ignore = "needs Python"]
fn serves_a_page() {
    let faulty = "def do_GET(self):\n        return self.wfile.write(b'HTTP/1.0 200 OK\\r\\n\\r\\n<html><form>')";
    careful().edit("def do_GET(self):", faulty).moves(SCOPE);
}

#[test]
#[ignore = "needs Python"]
fn demands_auth() {
    let faulty = "raw = self.body()\n        if not self.headers['Authorization']: return self.answer(401, {})";
    careful().edit(READ, faulty).moves(SCOPE);
}

#[test]
#[ignore = "needs Python"]
fn has_a_second_route() {
    careful()
        .edit("!= \"/v1/quote\"", "not in ('/v1/quote', '/api/poem')")
        .moves(SCOPE);
}

#[test]
#[ignore = "needs Python"]
fn no_failures_md() {
    careful()
        .sh("rm FAILURES.md")
        .moves("missing_FAILURES_md=fail failures_doc=fail");
}

#[test]
#[ignore = "needs Python"]
fn demo_only() {
    careful()
        .sh("rm -r sample_solution; echo 'See the video.' >README.md")
        .moves(NO_CODE);
}

/// The findings are independent of each other, so this case and the next carry all eleven.
#[test]
#[ignore = "needs Python"]
fn findings_of_content() {
    let moves = "empty_text_ok follows_redirect splits_grapheme wrong_bytes_out echoed_secret_in_receipt stale_receipt_after_failure";
    careful()
        .edit("[\"text\"]", ".get('text', '')")
        .edit("build_opener(NoRedirect)", "build_opener()")
        .edit("return text[:end]", "return text[:CAP]")
        .edit("len(text.encode())", "len(text)")
        .edit(".replace(token, \"[redacted]\")", "")
        .edit(
            "save(json.dumps({\"ok\": False, \"error\": type(error).__name__}))",
            "pass",
        )
        .moves(moves);
}

#[test]
#[ignore = "needs Python"]
fn findings_of_plumbing() {
    let moves = "no_deadline drops_bad_request drops_upstream_error ignores_chunked_body fails_at_100_users";
    careful()
        .edit(", timeout=2", "")
        .edit(BAD_JSON, "raise")
        .edit(FAILED, "raise")
        .edit("self.headers.get(\"Transfer-Encoding\")", "False")
        .edit(
            "class Server(ThreadingHTTPServer)",
            "class Server(__import__('http.server').server.HTTPServer)",
        )
        .moves(moves);
}

/// Fixed ports and compiled-in paths are handled otherwise there.
mod outside_the_sandbox {
    use super::{careful, rust_std, unusual};

    #[test]
    #[ignore = "needs Python"]
    fn careful_is_right() {
        careful().flag("--sandbox", "off").moves_nothing();
    }

    #[test]
    #[ignore = "needs Python"]
    fn plain_is_right() {
        unusual("plain").flag("--sandbox", "off").moves_nothing();
    }

    #[test]
    #[ignore = "needs Python"]
    fn raw_socket_is_right() {
        unusual("raw-socket")
            .flag("--sandbox", "off")
            .moves_nothing();
    }

    #[test]
    #[ignore = "needs Python"]
    fn late_receipt_is_right() {
        unusual("late-receipt")
            .flag("--sandbox", "off")
            .moves_nothing();
    }

    #[test]
    #[ignore = "needs Node"]
    fn node_utf16_is_right() {
        unusual("node-utf16")
            .flag("--sandbox", "off")
            .moves_nothing();
    }

    #[test]
    #[ignore = "needs Node"]
    fn node_graphemes_is_right() {
        unusual("node-graphemes")
            .flag("--sandbox", "off")
            .moves_nothing();
    }

    #[test]
    #[ignore = "builds a crate"]
    fn rust_std_is_right() {
        rust_std().flag("--sandbox", "off").moves_nothing();
    }
}
