//! The five packets that are built in. Each is defined beside its checks, under `checks/`.

use crate::Quit;
use crate::checks::{self, Check};

pub const PACKETS: [&Packet; 5] = [
    &checks::quote_proxy::PACKET,
    &checks::ops_service::PACKET,
    &checks::bound_client::PACKET,
    &checks::status_budget::PACKET,
    &checks::scorecard::PACKET,
];

pub struct Packet {
    pub name: &'static str,
    pub prompt: &'static str,
    pub rubric: &'static str,
    /// What a candidate is sent besides those two: a path, and the file's text.
    pub starter: &'static [(&'static str, &'static str)],
    /// What a rubric may change, each with its default.
    pub settings: &'static [(&'static str, &'static str)],
    /// Where a server that ignores `PORT` would listen. Zero for a command.
    pub default_port: u16,
    pub rows: &'static [&'static str],
    pub gates: &'static [&'static str],
    pub findings: &'static [Finding],
    /// Started in this order, so the ones that wait longest stand early.
    pub checks: &'static [Check],
}

/// Something seen and not scored, to talk about at the onsite.
pub struct Finding {
    pub id: &'static str,
    /// Words that suggest that a passage of the candidate's notes admits it.
    pub signs: &'static [&'static str],
    pub question: &'static str,
}

pub fn named(name: Option<&str>) -> Result<&'static Packet, Quit> {
    let name = name.unwrap_or(PACKETS[0].name);
    let found = PACKETS.into_iter().find(|packet| packet.name == name);
    let names = PACKETS.map(|packet| packet.name).join(", ");
    found.ok_or(Quit::Usage(format!(
        "no packet is called {name}; there are: {names}"
    )))
}
