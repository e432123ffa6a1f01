//! Bindings for the module `retake.effects`.

use std::f64::consts::TAU;

use glam::DVec2;

use super::{RETURN_NOTHING, return_one};
use crate::action::Reason;
use crate::content::Color;
use crate::lua::{Lua, Native};
use crate::script::Host;
use crate::script::scheduler::{Handle, Work};
use crate::script::values::errors::{NativeError, NativeResult};
use crate::script::values::read::Arg;
use crate::script::work::Activity;
use crate::world::effects::{self, ParticleOptions};
use crate::world::{Blend, EntityId, World};

pub static MODULE: &[Native<Host>] = &[
    Native("effects.burst", burst),
    Native("effects.stream", stream),
    Native("effects.afterimage", afterimage),
];

/// The limit on a burst's `count` and on a stream's `rate`.
const MAX_COUNT: f64 = 100_000.0;
const MAX_LIFE_SECONDS: f64 = 600.0;
const MAX_COLORS: usize = 64;

fn at_most(arg: Arg, value: f64, limit: f64) -> Result<f64, NativeError> {
    if value <= limit { Ok(value) } else { Err(arg.expected(&format!("at most {limit}"))) }
}

/// Reads one colour, or a list of colours.
fn colors(arg: Arg) -> Result<Vec<Color>, NativeError> {
    let first = arg.value.plain_table().and_then(|table| table.item(1).non_nil());
    if first.is_none_or(|first| first.number().is_some()) {
        return Ok(vec![arg.color()?]);
    }
    let colors = arg.list(Arg::color)?;
    if colors.len() <= MAX_COLORS {
        Ok(colors)
    } else {
        Err(arg.expected(&format!("at most {MAX_COLORS} colours")))
    }
}

/// Reads the options that a burst and a stream share. Also returns the option `pos`, and the number that is named
/// `amount`.
fn particle_options<'a>(
    host: &mut Host,
    table: Arg<'a>,
    amount: &'static str,
) -> Result<(ParticleOptions, Arg<'a>, Option<f64>), NativeError> {
    let [pos, amount, speed, angle, spread, gravity, drag, life, size, color, sprite, blend, z] = table
        .options([
            "pos", amount, "speed", "angle", "spread", "gravity", "drag", "life", "size", "color", "sprite",
            "blend", "z",
        ])?;
    let sprite = sprite.if_truthy(|it| Ok(host.assets.sprite(&it.text()?)?))?;
    let width = sprite.as_ref().map_or(4.0, |sheet| sheet.size.x);
    let downward = |it: Arg| it.number().map(|number| DVec2::Y * number);
    let lives = life.optional(Arg::range)?.unwrap_or((0.3, 0.6));
    at_most(life, lives.1, MAX_LIFE_SECONDS)?;
    let options = ParticleOptions {
        speed: speed.optional(Arg::range)?.unwrap_or((50.0, 150.0)),
        angle: angle.optional(Arg::number)?.unwrap_or(0.0) % TAU,
        spread: spread.optional(Arg::non_negative)?.unwrap_or(TAU).min(TAU),
        gravity: gravity
            .optional(|it| if it.value.pair().is_some() { it.point(&host.world) } else { downward(it) })?
            .unwrap_or_default(),
        drag: drag.optional(Arg::non_negative)?.unwrap_or(0.0),
        life: lives,
        size: size.optional(Arg::range)?.unwrap_or((width, width)),
        colors: color.optional(colors)?.unwrap_or_else(|| vec![Color::WHITE]),
        sprite,
        blend: blend.optional(|it| it.one_of(&Blend::NAMES))?.unwrap_or_default(),
        z: z.optional(Arg::number)?.unwrap_or(0.0),
    };
    Ok((options, pos, amount.optional(|it| at_most(it, it.non_negative()?, MAX_COUNT))?))
}

fn burst(host: &mut Host, lua: &Lua) -> NativeResult {
    lua.named_arg(1, "").table()?;
    let (options, pos, count) = particle_options(host, lua.named_arg(1, ""), "count")?;
    let is_on_hud = pos.value.entity().is_some_and(|id| host.world.entities.is_hud(id));
    let pos = pos.point(&host.world)?;
    host.objects.modules.note_effect();
    effects::burst(&mut host.world, options, pos, count.map_or(10, |count| count.round() as u32), is_on_hud);
    RETURN_NOTHING
}

/// Starts the action of an effect that follows an entity, and returns its handle. `start` gets the action's serial.
fn start_action(
    host: &mut Host,
    lua: &Lua,
    entity: EntityId,
    start: impl FnOnce(&mut World, u64),
) -> NativeResult {
    if !host.world.entities.is_alive(entity) {
        Handle::push_ended(lua, Reason::Removed);
        return return_one(lua.last());
    }
    let owner = host.objects.entities.owner_on(&mut host.scheduler, entity);
    let id = host.scheduler.start(owner, Work::Activity(Activity::Effect))?;
    let serial = host.scheduler.serial(id);
    start(&mut host.world, serial);
    host.world.effects.set_suspended(serial, host.scheduler.is_suspended(id));
    host.objects.entities.end_on_removal(&host.scheduler, id, entity);
    host.scheduler.push_handle(lua, id);
    return_one(lua.last())
}

fn stream(host: &mut Host, lua: &Lua) -> NativeResult {
    let entity = lua.named_arg(1, "").entity()?;
    let (options, pos, rate) = particle_options(host, lua.named_arg(2, ""), "rate")?;
    let offset = pos.optional(|it| it.point(&host.world))?.unwrap_or_default();
    start_action(host, lua, entity, |world, serial| {
        effects::start_stream(world, serial, entity, offset, rate.unwrap_or(30.0), options)
    })
}

fn afterimage(host: &mut Host, lua: &Lua) -> NativeResult {
    let entity = lua.named_arg(1, "").entity()?;
    let [every, life, color] = lua.named_arg(2, "").options(["every", "life", "color"])?;
    // At most one copy is left in a tick.
    let every = every.optional(Arg::non_negative)?.unwrap_or(0.05).max(1e-4);
    let life = life.optional(|it| at_most(it, it.non_negative()?, MAX_LIFE_SECONDS))?.unwrap_or(0.25);
    let color = color.if_truthy(Arg::color)?;
    start_action(host, lua, entity, |world, serial| {
        effects::start_afterimages(world, serial, entity, every, life, color)
    })
}
