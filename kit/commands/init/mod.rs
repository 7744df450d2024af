//! `takehome init`: the smallest packet that `verify` accepts, for an author to add to.

use super::{Quit, args::Args, fork, new, operands::as_packet};
use crate::packet::Packet;
use crate::packet::files::{CHECKS, FAILURES, NamedFile, PROMPT, PacketFiles, RUBRIC};
use crate::text::{self, quoted};

struct Template {
    /// The prompt, up to what both kinds say.
    task: &'static str,
    checks: &'static str,
    sample: &'static str,
}

const SERVER: Template = Template {
    task: include_str!("server/task.md"),
    checks: include_str!("server/checks.yml"),
    sample: include_str!("server/app.py"),
};
const COMMAND: Template = Template {
    task: include_str!("command/task.md"),
    checks: include_str!("command/checks.yml"),
    sample: include_str!("command/app.py"),
};
/// The line of either sample that its counter-example changes.
const RIGHT_LINE: &str = r#"return reply["choices"][0]["message"]["content"]"#;
const WRONG_LINE: &str = r#"return "I do not know.""#;

pub fn command(args: &Args) -> Result<u8, Quit> {
    let folder = args.operand()?.ok_or(Quit::Usage(
        "name a new folder, as in: takehome init faq".into(),
    ))?;
    let template = match args.get("--command") {
        Some(_) => COMMAND,
        None => SERVER,
    };
    let packet = Packet::load(PacketFiles {
        rubric: include_str!("rubric.yml").into(),
        checks: template.checks.into(),
        ..PacketFiles::default()
    });
    let packet = packet.map_err(Quit::Trouble)?;
    let prompt = [template.task, include_str!("how_we_run_it.md")].join("\n");
    let counter_example = template.sample.replace(RIGHT_LINE, WRONG_LINE);
    let files = [
        NamedFile::of_text(PROMPT, &prompt),
        NamedFile::of_text(RUBRIC, &packet.files.rubric),
        NamedFile::of_text(CHECKS, &fork::renamed(&packet, folder.as_ref())),
        NamedFile::of_text(FAILURES, include_str!("failures.md")),
        NamedFile::of_text("sample_solution/app.py", template.sample),
        NamedFile::of_text("wrong/answers/sample_solution/app.py", &counter_example),
    ];
    new::write_all(folder.as_ref(), &files)?;
    let advice = format!(
        include_str!("../help/after_init.txt"),
        folder = quoted(&as_packet(folder))
    );
    text::say(&text::safe(advice.trim_end()));
    Ok(0)
}
