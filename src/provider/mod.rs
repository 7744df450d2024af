//! What providers' replies mean. These are pure functions and tables, with no I/O and no clock.
//!
//! A provider's words are searched for signs and never quoted, because they may echo the key.

mod pieces;
mod refusal;
mod reply;
mod thinking;
mod wait;

pub use refusal::read_refusal;
pub use reply::{Reply, read_reply};

fn mentions(text: &str, signs: &[&str]) -> bool {
    signs.iter().any(|sign| text.contains(sign))
}
