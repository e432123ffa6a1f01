//! Bindings for `test` and `expect`, which only test files get.

use super::{RETURN_NOTHING, return_one, unknown_field};
use crate::content::{Problem, Settings};
use crate::lua::{Lua, Native, Value};
use crate::script::values::data::{brief, equal, state_of};
use crate::script::values::errors::{NativeResult, text_of};
use crate::script::values::read::Arg;
use crate::script::{Host, TestCase, scheduler};

pub const GLOBALS: &[Native<Host>] = &[Native("test", test), Native("expect", expect)];

const MAX_COMPARISON_DEPTH: usize = 32;

static MATCHERS: &[Native<Host>] = &[
    Native("to_be", |host, lua| {
        compare(host, lua, "to be", |got, wanted| {
            got.same_as(wanted) || (got.plain::<glam::DVec2>().is_some() && got.pair() == wanted.pair())
        })
    }),
    Native("to_equal", |host, lua| {
        compare(host, lua, "to equal", |got, wanted| deep_equal(got, wanted, &mut Vec::new()))
    }),
    Native("to_contain", |host, lua| compare(host, lua, "to contain", contains)),
    Native("to_be_near", to_be_near),
    Native("to_fail_with", to_fail_with),
];

pub fn install_testing(lua: &Lua) {
    crate::script::sandbox::register(lua, GLOBALS);
}

fn test(host: &mut Host, lua: &Lua) -> NativeResult {
    let has_options = !lua.arg(2).is_function();
    let name = lua.named_arg(1, "the name").text()?;
    let function = lua.named_arg(2 + i32::from(has_options), "").function()?;
    let [scene, state, rate, seed] =
        lua.named_arg(if has_options { 2 } else { 0 }, "").options(["scene", "state", "rate", "seed"])?;
    let case = TestCase {
        name,
        site: lua.site(),
        scene: scene.optional(Arg::text)?,
        state: state
            .optional(|state| Ok(state_of(state.table()?.0, &Default::default())?))?
            .unwrap_or_default(),
        rate: rate.optional(|it| {
            it.value
                .number()
                .filter(|rate| Settings::RATES.contains(rate))
                .ok_or_else(|| it.expected("a number from 1 to 1000"))
        })?,
        seed: seed.optional(Arg::integer)?,
    };
    host.objects.tests.declare(case, function.to_ref());
    RETURN_NOTHING
}

fn expect(host: &mut Host, lua: &Lua) -> NativeResult {
    static GET_MATCHER: Native<Host> = Native("expect", |host, lua| {
        match MATCHERS.iter().find(|it| lua.arg(2).text().as_deref() == Some(it.0)) {
            Some(matcher) => return_one(lua.push_native(matcher, Some(lua.push_bound()))),
            None => {
                push_actual(host, lua);
                Err(unknown_field("expect(…)", lua.arg(2), MATCHERS.iter().map(|matcher| matcher.0)))
            }
        }
    });
    lua.truncate(1);
    let subject = lua.push_table();
    subject.set("actual", lua.arg(1));
    subject.set("number", lua.push_integer(host.objects.tests.add_expectation(lua.site())));
    let expectation = lua.push_table();
    super::add_properties(expectation, &GET_MATCHER, &GET_MATCHER, Some(subject.0));
    return_one(expectation.0)
}

/// Pushes the value that the running matcher's `expect` was given. That `expect` now counts as checked.
fn push_actual<'a>(host: &mut Host, lua: &'a Lua) -> Value<'a> {
    let subject = lua.push_bound().table().expect("`expect` bound a table");
    host.objects.tests.mark_checked(subject.get("number").integer().expect("`expect` set the number"));
    subject.get("actual")
}

fn check_result(passes: bool, got: Value, relation: &str, wanted: Value, suffix: &str) -> NativeResult {
    if passes {
        RETURN_NOTHING
    } else {
        Err(Problem::new(format!("expected {} {relation} {}{suffix}", brief(got, 3), brief(wanted, 3)))
            .into())
    }
}

fn compare(host: &mut Host, lua: &Lua, relation: &str, passes: fn(Value, Value) -> bool) -> NativeResult {
    lua.truncate(1);
    let got = push_actual(host, lua);
    check_result(passes(got, lua.arg(1)), got, relation, lua.arg(1), "")
}

/// Compares tables item by item, at any depth. `in_progress` holds the pairs being compared, so that cycles terminate.
fn deep_equal(got: Value, wanted: Value, in_progress: &mut Vec<[Option<u64>; 2]>) -> bool {
    let pair = [got.stamp(), wanted.stamp()];
    match got.plain_table().zip(wanted.plain_table()) {
        Some(_) if got.same_as(wanted) || in_progress.contains(&pair) => true,
        Some((got, wanted)) if in_progress.len() < MAX_COMPARISON_DEPTH => {
            in_progress.push(pair);
            let same =
                wanted.try_for_each(|key, _| (!got.get_at(key).is_nil()).then_some(()).ok_or(())).is_ok()
                    && got
                        .try_for_each(|key, item| {
                            deep_equal(item, wanted.get_at(key), in_progress).then_some(()).ok_or(())
                        })
                        .is_ok();
            in_progress.pop();
            same
        }
        _ => equal(got, wanted),
    }
}

fn contains(got: Value, wanted: Value) -> bool {
    match got.plain_table() {
        Some(list) => list
            .try_for_each(|_, item| if deep_equal(item, wanted, &mut Vec::new()) { Err(()) } else { Ok(()) })
            .is_err(),
        None => got.text().zip(wanted.text()).is_some_and(|(got, wanted)| got.contains(&wanted)),
    }
}

fn to_be_near(host: &mut Host, lua: &Lua) -> NativeResult {
    lua.truncate(2);
    let got = push_actual(host, lua);
    let wanted = lua.named_arg(1, "");
    let tolerance = lua.named_arg(2, "the tolerance").optional(Arg::non_negative)?.unwrap_or(1e-6);
    let gap = match wanted.value.number() {
        Some(wanted) => got.number().map(|got| (got - wanted).abs()),
        None => Some(wanted.point(&host.world)?)
            .zip(got.named("").point(&host.world).ok())
            .map(|(wanted, got)| got.distance(wanted)),
    };
    let suffix = gap.map_or(String::new(), |gap| format!(", but it is {:?} away", gap as f32));
    check_result(
        gap.is_some_and(|gap| gap <= tolerance),
        got,
        &format!("to be within {tolerance} of"),
        wanted.value,
        &suffix,
    )
}

fn to_fail_with(host: &mut Host, lua: &Lua) -> NativeResult {
    lua.truncate(1);
    let function = push_actual(host, lua);
    let wanted = lua.named_arg(1, "").text()?;
    function.named("what is expected to fail").function()?;
    match scheduler::call(host, lua, "a function that is expected to fail", 0) {
        Ok(_) => {
            Err(Problem::new(format!("expected an error that says {wanted:?}, but there was none")).into())
        }
        Err(_) => {
            check_result(text_of(lua.last()).contains(&wanted), lua.last(), "to contain", lua.arg(1), "")
        }
    }
}
