//! Calendar time in UTC, as RFC 3339 and HTTP write it.

use std::time::{Duration, SystemTime, UNIX_EPOCH};

const DAY: u64 = 86_400;
const MONTHS: [&str; 12] = [
    "Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec",
];
/// In the order of the epoch, which was a Thursday.
const WEEKDAYS: [&str; 7] = ["Thu", "Fri", "Sat", "Sun", "Mon", "Tue", "Wed"];

/// The time since the epoch.
pub fn now() -> Duration {
    let since_epoch = SystemTime::now().duration_since(UNIX_EPOCH);
    since_epoch.unwrap_or_default()
}

/// The present, such as `2027-01-05T10:00:02.250Z`.
pub fn timestamp() -> String {
    let now = now();
    let (year, month, day) = date(now.as_secs() / DAY);
    let time = time_of_day(now.as_secs());
    let millis = now.subsec_millis();
    format!("{year}-{month:02}-{day:02}T{time}.{millis:03}Z")
}

pub fn http_date(seconds: u64) -> String {
    let (year, month, day) = date(seconds / DAY);
    let weekday = WEEKDAYS[(seconds / DAY % 7) as usize];
    let month = MONTHS[month as usize - 1];
    let time = time_of_day(seconds);
    format!("{weekday}, {day:02} {month} {year} {time} GMT")
}

/// Seconds since the epoch, from any of the three forms in RFC 9110 §5.6.7.
pub fn parse_http_date(text: &str) -> Option<u64> {
    let month = MONTHS.iter().position(|name| text.contains(name))? as u64 + 1;
    let words = text.split([' ', '-', ':']);
    let numbers: Vec<u64> = words.flat_map(str::parse::<u16>).map(u64::from).collect();
    let (year, day, [hour, minute, second]) = match numbers[..] {
        // Sunday, 06-Nov-32 08:49:37 GMT
        [day, year @ 0..100, h, m, s] if text.ends_with("GMT") => (2000 + year, day, [h, m, s]),
        // Sun, 06 Nov 2032 08:49:37 GMT
        [day, year @ 1970..10_000, h, m, s] => (year, day, [h, m, s]),
        // Sun Nov  6 08:49:37 2032
        [day, h, m, s, year @ 1970..10_000] => (year, day, [h, m, s]),
        _ => return None,
    };
    let days = days_before(year, month) + day.checked_sub(1)?;
    Some(days * DAY + hour * 3600 + minute * 60 + second)
}

fn time_of_day(seconds: u64) -> String {
    let (hour, minute, second) = (seconds / 3600 % 24, seconds / 60 % 60, seconds % 60);
    format!("{hour:02}:{minute:02}:{second:02}")
}

/// The year, month and day that come this many days after the epoch.
fn date(days: u64) -> (u64, u64, u64) {
    let mut year = 1970 + days / 366;
    while days_before(year + 1, 1) <= days {
        year += 1;
    }
    let mut month = 12;
    while days_before(year, month) > days {
        month -= 1;
    }
    (year, month, days - days_before(year, month) + 1)
}

/// Days from the epoch to the first of the month.
fn days_before(year: u64, month: u64) -> u64 {
    const BEFORE_MONTH: [u64; 12] = [0, 31, 59, 90, 120, 151, 181, 212, 243, 273, 304, 334];
    let last_february = if month > 2 { year } else { year - 1 };
    let leap_days = leap_days_through(last_february) - leap_days_through(1969);
    (year - 1970) * 365 + leap_days + BEFORE_MONTH[month as usize - 1]
}

fn leap_days_through(year: u64) -> u64 {
    year / 4 - year / 100 + year / 400
}
