//! The packets that are in the binary. A test holds each to its folder.

use super::files::{NamedFile, PacketFiles};
use std::path::Path;

struct Embedded {
    name: &'static str,
    /// The prompt, the rubric and the checks.
    texts: [&'static str; 3],
    /// A path under `starter/`, and the file's text.
    starter: &'static [(&'static str, &'static str)],
}

/// A packet's name, its folder from the repository's root, and its starter files.
macro_rules! embed {
    ($name:literal, $folder:literal, [$($starter:literal),*]) => {
        Embedded {
            name: $name,
            texts: [
                include_str!(concat!("../../", $folder, "/PROMPT.md")),
                include_str!(concat!("../../", $folder, "/RUBRIC.yml")),
                include_str!(concat!("../../", $folder, "/CHECKS.yml")),
            ],
            starter: &[$(($starter, include_str!(concat!("../../", $folder, "/starter/", $starter)))),*],
        }
    };
}

pub const DEFAULT: &str = PACKETS[0].name;
const PACKETS: [Embedded; 5] = [
    embed!("quote-proxy", ".", []),
    embed!("ops-service", "packets/ops-service", [".env.example"]),
    embed!(
        "bound-client",
        "packets/bound-client",
        [".env.example", "TASK.md", "task/median.sh", "task/test.sh"]
    ),
    embed!(
        "status-budget",
        "packets/status-budget",
        ["sample_solution/server.py"]
    ),
    embed!("scorecard", "packets/scorecard", ["fixtures/tasks.jsonl"]),
];

pub fn all() -> Vec<PacketFiles> {
    PACKETS.iter().map(Embedded::files).collect()
}

pub fn files(name: Option<&str>) -> Result<PacketFiles, String> {
    let name = name.unwrap_or(DEFAULT);
    if let Some(packet) = PACKETS.iter().find(|packet| packet.name == name) {
        return Ok(packet.files());
    }
    let names = PACKETS.map(|packet| packet.name).join(", ");
    let mut message = format!("no packet is called {name}; there are: {names}");
    if Path::new(name).is_dir() {
        message += &format!(". For the folder of that name, write ./{name}");
    }
    Err(message)
}

impl Embedded {
    fn files(&self) -> PacketFiles {
        let [prompt, rubric, checks] = self.texts.map(String::from);
        PacketFiles {
            prompt: Some(prompt),
            rubric,
            checks,
            starter: self
                .starter
                .iter()
                .map(|(path, text)| NamedFile::of_text(path, text))
                .collect(),
            ..PacketFiles::default()
        }
    }
}
