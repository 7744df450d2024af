//! Times as RFC 3339 and HTTP write them, in UTC.

use std::time::{Duration, UNIX_EPOCH};

const DAY: u64 = 86_400;
const MONTHS: [&str; 12] = [
    "Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec",
];
const DAYS_BEFORE_MONTH: [u64; 12] = [0, 31, 59, 90, 120, 151, 181, 212, 243, 273, 304, 334];

/// The time since the epoch.
pub fn now() -> Duration {
    UNIX_EPOCH.elapsed().unwrap_or_default()
}

/// The present, such as `2027-01-05T10:00:02.250Z`.
pub fn timestamp() -> String {
    let now = now();
    let (year, month, day, time) = calendar(now.as_secs());
    let millis = now.subsec_millis();
    format!("{year}-{month:02}-{day:02}T{time}.{millis:03}Z")
}

pub fn http_date(seconds: u64) -> String {
    let (year, month, day, time) = calendar(seconds);
    let weekday = ["Thu", "Fri", "Sat", "Sun", "Mon", "Tue", "Wed"][(seconds / DAY % 7) as usize];
    format!(
        "{weekday}, {day:02} {} {year} {time} GMT",
        MONTHS[month - 1]
    )
}

/// Seconds since the epoch, from any of the three forms in RFC 9110 §5.6.7.
pub fn parse_http_date(text: &str) -> Option<u64> {
    let month = MONTHS.iter().position(|name| text.contains(name))? + 1;
    let words = text.split([' ', '-', ':']);
    let numbers: Vec<u64> = words.flat_map(str::parse::<u16>).map(u64::from).collect();
    let (year, day, [hour, minute, second]) = match numbers[..] {
        [day, year @ 0..100, h, m, s] if text.ends_with("GMT") => (2000 + year, day, [h, m, s]),
        [day, year, h, m, s] | [day, h, m, s, year] if year >= 1970 => (year, day, [h, m, s]),
        _ => return None,
    };
    let days = days_before(year, month) + day.checked_sub(1)?;
    Some(days * DAY + hour * 3600 + minute * 60 + second)
}

/// The seconds in `2`, `1.5s`, `250ms` or `6m30s`.
pub fn parse_seconds(text: &str) -> Option<f64> {
    if let Some(millis) = text.strip_suffix("ms") {
        return Some(millis.parse::<f64>().ok()? / 1000.0);
    }
    let (hours, rest) = text.split_once('h').unwrap_or(("", text));
    let (minutes, seconds) = rest.split_once('m').unwrap_or(("", rest));
    let number = |digits: &str| format!("0{digits}").parse::<f64>().ok();
    Some(number(hours)? * 3600.0 + number(minutes)? * 60.0 + number(seconds.trim_end_matches('s'))?)
}

/// The year, the month, the day and the time of day.
fn calendar(seconds: u64) -> (u64, usize, u64, String) {
    let days = seconds / DAY;
    let mut year = 1970 + days / 366;
    while days_before(year + 1, 1) <= days {
        year += 1;
    }
    let months_begun = (1..=12).filter(|&month| days_before(year, month) <= days);
    let month = months_begun.count();
    let (hour, minute, second) = (seconds / 3600 % 24, seconds / 60 % 60, seconds % 60);
    let time = format!("{hour:02}:{minute:02}:{second:02}");
    (year, month, days - days_before(year, month) + 1, time)
}

/// Days from the epoch to the first of the month. There were 477 leap days before 1970.
fn days_before(year: u64, month: usize) -> u64 {
    let last_february = if month > 2 { year } else { year - 1 };
    let leap_days = last_february / 4 - last_february / 100 + last_february / 400 - 477;
    (year - 1970) * 365 + leap_days + DAYS_BEFORE_MONTH[month - 1]
}
