//! `os.clock` and `os.time`, which use the game's time. Dates are in UTC.

use crate::lua::{Lua, Native, Reply};
use crate::script::Host;
use crate::script::values::errors::{NativeError, NativeResult, misuse};

pub static NATIVES: &[Native<Host>] = &[
    Native("os.clock", |host, lua| {
        lua.push_number(host.world.time.elapsed());
        Ok(Reply::Values(1))
    }),
    Native("os.time", time),
];

/// The value of `os.time()` when a scene starts: the start of the year 2000.
const EPOCH: i64 = 946_684_800;
const SECONDS_PER_DAY: i64 = 86_400;

/// The days from 1970 to the first of a month. Months count from January of the year 0.
fn days_before(month: i64) -> i64 {
    // Counting from March puts the leap day at the end of the year.
    let (year, month) = ((month - 2).div_euclid(12), (month - 2).rem_euclid(12));
    let leap_days = year.div_euclid(4) - year.div_euclid(100) + year.div_euclid(400);
    year * 365 + leap_days + (153 * month + 2) / 5 - 719_468
}

fn time(host: &mut Host, lua: &Lua) -> NativeResult {
    let Some(date) = lua.named_arg(1, "").optional(|date| date.table())? else {
        lua.push_integer(EPOCH + host.world.time.elapsed() as i64);
        return Ok(Reply::Values(1));
    };
    let field = |name: &'static str, default: Option<i64>| -> Result<i64, NativeError> {
        let given = date.get(name);
        lua.convert_numerals();
        let number = given
            .named(name)
            .optional(|it| it.integer())?
            .or(default)
            .filter(|number| number.abs() < 1 << 31);
        number.ok_or_else(|| misuse(format!("expects a date with a {name}")))
    };
    let day = days_before(field("year", None)? * 12 + field("month", None)? - 1) + field("day", None)? - 1;
    let time =
        ((day * 24 + field("hour", Some(12))?) * 60 + field("min", Some(0))?) * 60 + field("sec", Some(0))?;

    // As in Lua, the table is brought into range: the 32nd of January becomes the 1st of February.
    let (day, second) = (time.div_euclid(SECONDS_PER_DAY), time.rem_euclid(SECONDS_PER_DAY));
    let guess = 1970 * 12 + (day * 4800).div_euclid(146_097);
    let month = (guess - 1..=guess + 1).rfind(|month| days_before(*month) <= day).unwrap_or(guess);
    let year = month.div_euclid(12);
    for (name, value) in [
        ("year", year),
        ("month", month.rem_euclid(12) + 1),
        ("day", day - days_before(month) + 1),
        ("hour", second / 3600),
        ("min", second / 60 % 60),
        ("sec", second % 60),
        ("yday", day - days_before(year * 12) + 1),
        ("wday", (day + 4).rem_euclid(7) + 1),
    ] {
        date.set(name, lua.push_integer(value));
    }
    date.set("isdst", lua.push_bool(false));
    lua.push_integer(time);
    Ok(Reply::Values(1))
}
