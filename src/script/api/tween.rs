//! Bindings for `tween` and `ease`.

use std::rc::Rc;

use super::{Field, return_one, sound};
use crate::action::Reason;
use crate::lua::{Kind, Lua, Native, Table, Value};
use crate::motion::Ease;
use crate::script::objects::{Channel, Claim, Tween, ValueFormat, cutscenes, tweens};
use crate::script::scheduler::Handle;
use crate::script::values::errors::{NativeError, NativeResult, misuse};
use crate::script::values::read::{Arg, describe};
use crate::script::{Host, scheduler};
use crate::world::{EntityId, NumberField, number_field};

pub const GLOBALS: &[Native<Host>] = &[Native("tween", tween)];

pub fn install(lua: &Lua, globals: Table) {
    static CURVE: Native<Host> =
        Native("an ease", |_, lua| {
            let t = lua.named_arg(1, "t").number()?;
            let name = lua.push_bound().text();
            return_one(lua.push_number(
                name.and_then(|name| Ease::named(&name)).unwrap_or_default().at(t.clamp(0.0, 1.0)),
            ))
        });
    let curves = lua.push_table();
    Ease::names()
        .iter()
        .for_each(|name| lua.scope(|| curves.set(name, lua.push_native(&CURVE, Some(lua.push_text(name))))));
    globals.set("ease", curves.0);
}

pub fn ease(host: &mut Host, arg: Arg) -> Result<Ease, NativeError> {
    let lua = arg.value.lua;
    if arg.value.is_nil() {
        return Ok(Ease::Linear);
    }
    if let Some(name) = arg.value.text() {
        return Ease::named(&name).ok_or_else(|| arg.unknown(&name, Ease::names()));
    }
    arg.function().map_err(|_| arg.expected("a curve's name or a function"))?;
    let sample = |step: usize| {
        let first = arg.value.push();
        lua.push_number(step as f64 / Ease::STEPS as f64);
        scheduler::call(host, lua, "an ease function", 1)?;
        let value = first
            .number()
            .filter(|value| value.abs() <= 1e6)
            .ok_or_else(|| first.named("what ease returns").expected("a number"));
        lua.truncate(first.index() - 1);
        value
    };
    Ok(Ease::Sampled(Rc::new((0..=Ease::STEPS).map(sample).collect::<Result<_, _>>()?)))
}

/// Builds the channel for a field that is not built in. The field's current value decides the format.
fn custom_field_channel(host: &mut Host, target: Value, key: Value, to: Arg) -> Result<Channel, NativeError> {
    let lua = target.lua;
    let now = host.push_bundled(lua, "get");
    target.push();
    key.push();
    scheduler::call(host, lua, "a metamethod", 2)?;
    let is_color_list = now.plain_table().is_some_and(|list| list.len() > 2 || !list.get("r").is_nil());
    let format = match () {
        () if now.number().is_some() => ValueFormat::Number,
        () if now.text().is_some() && now.named("").color().is_ok() => ValueFormat::ColorText,
        () if is_color_list => ValueFormat::ColorList,
        () if now.pair().is_some() => ValueFormat::Point,
        () => {
            return Err(misuse(format!(
                "expects {} to be a number, a point or a colour already, got {}",
                to_name(key),
                describe(now)
            )));
        }
    };
    let read = |arg: Arg| match format {
        ValueFormat::Number => arg.number().map(|number| [number; 4]),
        ValueFormat::Point => arg.point(&host.world).map(|point| [point.x, point.y, 0.0, 0.0]),
        ValueFormat::ColorText | ValueFormat::ColorList => arg.color().map(|color| color.0),
    };
    Ok(Channel::Key {
        key: key.to_ref(),
        format,
        from: read(now.named(&to_name(key)))?,
        to: read(to)?,
        last: to.value.to_ref(),
    })
}

fn to_name(key: Value) -> String {
    key.text().unwrap_or_else(|| format!("[{}]", describe(key)))
}

fn tween(host: &mut Host, lua: &Lua) -> NativeResult {
    let target = Some(lua.arg(1)).filter(|it| it.table().is_some() || it.is(Kind::ACTION));
    let target = target.ok_or_else(|| lua.named_arg(1, "").expected("an entity, a table or a sound"))?;
    let values = lua.named_arg(2, "the values").table()?;
    let entity = target.entity();
    let [duration, curve] = lua.named_arg(3, "").options(["duration", "ease"])?;
    let seconds = duration.optional(Arg::non_negative)?.unwrap_or(1.0);
    let ease = ease(host, curve)?;
    let stamp = target.stamp().unwrap_or_default();
    let mut channels = Vec::<(Claim, Channel)>::new();
    values.try_for_each(|key, value| {
        let name = to_name(key);
        match entity.and_then(|id| Some((id, Field::of(key, host, id)?))) {
            Some((_, field)) if field.number_fields().is_empty() => {
                return Err(misuse(format!(
                    "cannot move {name}, which is not a number, a point or a colour that can be set"
                )));
            }
            Some((id, field)) => {
                for (number, to) in field.number_fields().iter().copied().zip(field.numbers(
                    &host.world,
                    id,
                    value.named(&name),
                )?) {
                    channels.retain(|(claim, _)| claim.1 != Ok(number));
                    channels.push((
                        Claim(stamp, Ok(number)),
                        Channel::BuiltIn {
                            number,
                            from: number_field::get(&host.world.entities, &host.world.camera, id, number),
                            to,
                        },
                    ));
                }
            }
            None => {
                let claim = Claim(
                    stamp,
                    Err(key.stamp().unwrap_or_else(|| xxhash_rust::xxh3::xxh3_64(name.as_bytes()))),
                );
                channels.push((claim, custom_field_channel(host, target, key, value.named(&name))?));
            }
        }
        Ok(())
    })?;
    if entity.is_some_and(|id| !host.world.entities.is_alive(id)) {
        Handle::push_ended(lua, Reason::Removed);
        return return_one(lua.last());
    }
    // A tween of `game.speed` ignores that speed. Otherwise the tween would slow itself down and never reach zero.
    let is_game_speed = || lua.push_globals().get("game").same_as(target) && !values.get("speed").is_nil();
    let unpausable = entity.map_or_else(
        || host.scheduler.is_unpausable(&host.world) || is_game_speed(),
        |id| {
            host.world.entities.is_on_hud(id)
                || (host.world.time.paused && host.scheduler.context().from_input)
        },
    );
    let color_name = values.get("color").text().map(Rc::from);
    let timed_by = host.world.entities.timed_by(entity.or(host.scheduler.context().entity), unpausable);
    let music_track = sound::track_of_handle(host, target);
    let moves_it = |(claim, _): &(Claim, Channel)| matches!(claim.1, Ok(NumberField::Pos(_)));
    if entity == Some(EntityId::CAMERA) && channels.iter().any(moves_it) {
        cutscenes::note_camera_use(host);
    }
    let handle = lua.arg(lua.top() + 1);
    tweens::start_tween(
        host,
        lua,
        Tween {
            target: target.to_ref(),
            entity,
            channels,
            color_name,
            seconds,
            ease,
            unpausable,
            timed_by,
            music_track,
        },
    )?;
    return_one(handle.push())
}
