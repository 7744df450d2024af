//! How much of its budget a request needs, judged by those that were served before it.
//!
//! Under overload every request waits until it has just that much left. So the forecast must
//! cover the slow requests and not the average one, or we would pay for work that ends too late.

use crate::UNPOISONED;
use std::collections::VecDeque;
use std::sync::Mutex;
use std::time::Duration;

/// About one request in this many is slower than all of those before it.
const REMEMBERED_REQUESTS: usize = 32;
/// Covers most of those.
const MARGIN: f64 = 1.25;
/// A request with this share of its budget left is always served. Otherwise one that hung would
/// have all others refused, and the forecast could never learn better.
const ALWAYS_ENOUGH: f64 = 0.9;

pub struct Forecast {
    budget: Duration,
    latest: Mutex<VecDeque<Duration>>,
}

impl Forecast {
    pub fn new(budget: Duration) -> Forecast {
        Forecast {
            budget,
            latest: Mutex::default(),
        }
    }

    pub fn is_enough(&self, time_left: Duration) -> bool {
        let latest = self.latest.lock().expect(UNPOISONED);
        let slowest = latest.iter().max().copied().unwrap_or_default();
        time_left > slowest.mul_f64(MARGIN) || time_left > self.budget.mul_f64(ALWAYS_ENOUGH)
    }

    /// Notes a request that began with `time_left` and `took` so long.
    pub fn record(&self, time_left: Duration, took: Duration) {
        // Of one that was stopped by its deadline we know only that it needed more.
        let needed = if took < time_left { took } else { self.budget };
        let mut latest = self.latest.lock().expect(UNPOISONED);
        if latest.len() == REMEMBERED_REQUESTS {
            latest.pop_front();
        }
        latest.push_back(needed);
    }
}
