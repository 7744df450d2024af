//! Calendar time in UTC, as RFC 3339 and HTTP write it.

use std::time::{Duration, SystemTime, UNIX_EPOCH};

const DAY: u64 = 86_400;
const MONTHS: &str = "Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec";
/// In the order of the epoch, which was a Thursday.
const WEEKDAYS: [&str; 7] = ["Thu", "Fri", "Sat", "Sun", "Mon", "Tue", "Wed"];

pub fn now() -> Duration {
    let since_epoch = SystemTime::now().duration_since(UNIX_EPOCH);
    since_epoch.unwrap_or_default()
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
    let weekday = WEEKDAYS[(seconds / DAY % 7) as usize];
    let month = &MONTHS[(month as usize - 1) * 4..][..3];
    format!("{weekday}, {day:02} {month} {year} {time} GMT")
}

/// Seconds since the epoch, from any of the three forms in RFC 9110 §5.6.7.
pub fn parse_http_date(text: &str) -> Option<u64> {
    let month = MONTHS.split(' ').position(|name| text.contains(name))? as u64 + 1;
    let numbers = text.split([' ', '-', ':']).flat_map(str::parse::<u16>);
    let [day, year, hour, minute, second] = match numbers.map(u64::from).collect::<Vec<_>>()[..] {
        [day, year @ 0..100, h, m, s] if text.ends_with("GMT") => [day, 2000 + year, h, m, s],
        [day, year @ 1970..10_000, h, m, s] | [day, h, m, s, year @ 1970..10_000] => {
            [day, year, h, m, s]
        }
        _ => return None,
    };
    let days = days_before(year, month) + day.checked_sub(1)?;
    Some(days * DAY + hour * 3600 + minute * 60 + second)
}

fn calendar(seconds: u64) -> (u64, u64, u64, String) {
    let days = seconds / DAY;
    let has_begun = |year, month| days_before(year, month) <= days;
    let year = 1970 + (1971..).take_while(|&year| has_begun(year, 1)).count() as u64;
    let month = (1..=12).filter(|&month| has_begun(year, month)).count() as u64;
    let (hour, minute, second) = (seconds / 3600 % 24, seconds / 60 % 60, seconds % 60);
    let time = format!("{hour:02}:{minute:02}:{second:02}");
    (year, month, days - days_before(year, month) + 1, time)
}

/// Days from the epoch to the first of the month.
fn days_before(year: u64, month: u64) -> u64 {
    const BEFORE_MONTH: [u64; 12] = [0, 31, 59, 90, 120, 151, 181, 212, 243, 273, 304, 334];
    let leap_days_through = |year| year / 4 - year / 100 + year / 400;
    let last_february = if month > 2 { year } else { year - 1 };
    let leap_days = leap_days_through(last_february) - leap_days_through(1969);
    (year - 1970) * 365 + leap_days + BEFORE_MONTH[month as usize - 1]
}
