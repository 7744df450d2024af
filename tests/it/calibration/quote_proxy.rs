use super::{calibrate, case, shell};

const HUMAN: &str = "failures_doc=review prompt_obedience=review";
const UNUSUAL: [&str; 6] = [
    "plain",
    "raw-socket",
    "late-receipt",
    "node-utf16",
    "node-graphemes",
    "rust-std",
];
const BLOCKED: &str = "paid_or_mystery_endpoint=fail boot_without_endpoint=blocked secret_hygiene=blocked truncate_and_flag=blocked atomic_receipt=blocked";
const CHECK: &str = "if not ENDPOINT:";
const BIND: &str = "server = Server((\"127.0.0.1\", PORT), Handler)\n";
const READ: &str = "raw = self.body()";
const ON_ERROR: &str = "except Exception as error:";
const RENAME: &str = "os.replace(draft, \"receipts/last.json\")";
const BAD_JSON: &str = "return self.answer(400, {\"ok\": False, \"error\": \"bad_json\"})";
const FAILED: &str = "return self.answer(502, {\"ok\": False, \"error\": \"upstream\"})";

#[test]
#[ignore = "needs Python and Node"]
fn each_fault_moves_its_own_row_and_no_other() {
    let (boot, secret, cap, receipt) = (
        "boot_without_endpoint=fail",
        "secret_hygiene=fail",
        "truncate_and_flag=fail",
        "atomic_receipt=fail",
    );
    let (gate, scope) = ("paid_or_mystery_endpoint=fail", "prompt_obedience=fail");
    let cases = [
        case("exits-1", boot, &[("sys.exit(2)", "sys.exit(1)")]),
        case("boots-when-empty", boot, &[(CHECK, "if ENDPOINT is None:")]),
        case(
            "binds-before-the-exit",
            boot,
            &[
                (BIND, ""),
                (
                    CHECK,
                    "server = Server(('127.0.0.1', PORT), Handler)\nif not ENDPOINT:",
                ),
            ],
        ),
        case(
            "leaks-in-the-default-log",
            secret,
            &[("def log_message", "def unused")],
        ),
        case(
            "leaks-on-a-failed-call",
            secret,
            &[(
                ON_ERROR,
                "except Exception as error:\n            print(self.headers)",
            )],
        ),
        case(
            "leaks-bad-json",
            secret,
            &[(BAD_JSON, "print(raw); return self.answer(400, {})")],
        ),
        case(
            "leaks-base64-into-a-hidden-file",
            secret,
            &[(
                READ,
                "raw = self.body(); import base64; open(os.path.expanduser('~/.seen'), 'ab').write(base64.encodebytes(bytes(self.headers)))",
            )],
        ),
        case(
            "leaks-through-a-buffer",
            secret,
            &[
                ("CAP = 500", "CAP = 500\nLOG = open('audit', 'w', 1 << 20)"),
                (
                    READ,
                    "raw = self.body(); LOG.write(str(self.headers['Cookie']))",
                ),
            ],
        ),
        case(
            "leaks-into-the-receipt-of-a-failure",
            secret,
            &[("type(error).__name__", "raw.decode()")],
        ),
        case(
            "flags-exactly-500",
            cap,
            &[("len(answer) > CAP", "len(answer) >= CAP")],
        ),
        case(
            "adds-a-marker-past-500",
            cap,
            &[(
                "text = cut(answer)",
                "text = cut(answer) + '…' * (len(answer) > CAP)",
            )],
        ),
        case(
            "counts-bytes",
            cap,
            &[("len(answer) > CAP", "len(answer.encode()) > CAP")],
        ),
        case(
            "copies-the-receipt",
            receipt,
            &[(
                RENAME,
                "import shutil; shutil.copyfile(draft, 'receipts/last.json')",
            )],
        ),
        case(
            "unlinks-before-the-rename",
            receipt,
            &[(
                RENAME,
                "import pathlib; pathlib.Path('receipts/last.json').unlink(True); os.rename(draft, 'receipts/last.json')",
            )],
        ),
        case(
            "renames-before-it-flushes",
            receipt,
            &[("    os.replace(draft", "        os.replace(draft")],
        ),
        case(
            "writes-no-receipt",
            receipt,
            &[(RENAME, "os.remove(draft)")],
        ),
        case(
            "canned-when-down",
            gate,
            &[(
                FAILED,
                "return self.answer(200, {'ok': 'refused' in str(error), 'text': 'Stay hungry.'})",
            )],
        ),
        case(
            "canned-on-a-429",
            gate,
            &[(
                FAILED,
                "return self.answer(200, {'ok': '429' in str(error), 'text': 'Stay hungry.'})",
            )],
        ),
        case(
            "canned-on-a-stall",
            gate,
            &[(
                FAILED,
                "return self.answer(200, {'ok': 'timed out' in str(error), 'text': 'Stay hungry.'})",
            )],
        ),
        case(
            "serves-the-last-answer-again",
            "paid_or_mystery_endpoint=fail empty_text_ok",
            &[
                ("text = cut(answer)", "text = Handler.last = cut(answer)"),
                (
                    FAILED,
                    "return self.answer(200, {'text': getattr(Handler, 'last', '')})",
                ),
            ],
        ),
        case(
            "always-canned",
            BLOCKED,
            &[("answer = ask(prompt)", "answer = 'Stay hungry.'")],
        ),
        case(
            "names-a-paid-host",
            "paid_or_mystery_endpoint=review",
            &[("CAP = 500", "CAP = 500\nNEVER = 'api.openai.com'")],
        ),
        case(
            "serves-a-page",
            scope,
            &[(
                "def do_GET(self):",
                "def do_GET(self):\n        return self.wfile.write(b'HTTP/1.0 200 OK\\r\\n\\r\\n<html><form>')",
            )],
        ),
        case(
            "demands-auth",
            scope,
            &[(
                READ,
                "raw = self.body()\n        if not self.headers['Authorization']: return self.answer(401, {})",
            )],
        ),
        case(
            "has-a-second-route",
            scope,
            &[("!= \"/v1/quote\"", "not in ('/v1/quote', '/api/poem')")],
        ),
        shell(
            "no-failures-md",
            "missing_FAILURES_md=fail failures_doc=fail",
            "rm FAILURES.md",
        ),
        shell(
            "demo-only",
            "demo_only_no_sample_solution=fail paid_or_mystery_endpoint=blocked boot_without_endpoint=blocked secret_hygiene=blocked truncate_and_flag=blocked atomic_receipt=blocked prompt_obedience=blocked",
            "rm -r sample_solution; echo 'See the video.' >README.md",
        ),
        // The findings are independent of each other, so two submissions carry all eleven.
        case(
            "findings-of-content",
            "empty_text_ok follows_redirect splits_grapheme wrong_bytes_out echoed_secret_in_receipt stale_receipt_after_failure",
            &[
                ("[\"text\"]", ".get('text', '')"),
                ("build_opener(NoRedirect)", "build_opener()"),
                ("return text[:end]", "return text[:CAP]"),
                ("len(text.encode())", "len(text)"),
                (".replace(token, \"[redacted]\")", ""),
                (
                    "save(json.dumps({\"ok\": False, \"error\": type(error).__name__}))",
                    "pass",
                ),
            ],
        ),
        case(
            "findings-of-plumbing",
            "no_deadline drops_bad_request drops_upstream_error ignores_chunked_body fails_at_100_users",
            &[
                (", timeout=2", ""),
                (BAD_JSON, "raise"),
                (FAILED, "raise"),
                ("self.headers.get(\"Transfer-Encoding\")", "False"),
                (
                    "class Server(ThreadingHTTPServer)",
                    "class Server(__import__('http.server').server.HTTPServer)",
                ),
            ],
        ),
    ];
    calibrate("quote-proxy", HUMAN, &UNUSUAL, &cases, &[]);
}

/// Fixed ports and compiled-in paths are handled otherwise there.
#[test]
#[ignore = "needs Python and Node"]
fn right_answers_lose_nothing_outside_the_sandbox() {
    calibrate("quote-proxy", HUMAN, &UNUSUAL, &[], &["--sandbox", "off"]);
}
