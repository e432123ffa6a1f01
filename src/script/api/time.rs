//! Bindings for hit-stops and for an entity's slow motion.

use super::{game, return_one};
use crate::lua::{Lua, Native};
use crate::script::Host;
use crate::script::objects::moves;
use crate::script::scheduler;
use crate::script::values::errors::NativeResult;
use crate::world::{CueKind, local_time};

pub const GLOBALS: &[Native<Host>] = &[Native("game.freeze", freeze_game)];
pub const METHODS: &[Native<Host>] = &[
    Native("start_freeze", freeze_entity),
    Native("set_time_scale", |host, lua| {
        let id = lua.this_entity()?;
        let scale = game::speed(host, lua.named_arg(2, ""))?;
        local_time::set_time_scale(&mut host.world.entities, id, scale);
        return_one(lua.arg(1).push())
    }),
    Native("get_dt", |host, lua| {
        return_one(lua.push_number(host.world.time.passing_for(&host.world.entities, lua.this_entity()?)))
    }),
];

fn freeze_game(host: &mut Host, lua: &Lua) -> NativeResult {
    let seconds = lua.named_arg(1, "the seconds").non_negative_or_huge()?;
    moves::start_cue(host, lua, None, CueKind::Freeze { entity: None }, seconds, false)?;
    return_one(lua.last())
}

/// The freeze belongs to the scene, so that it outlasts the state or the attacker that began it.
fn freeze_entity(host: &mut Host, lua: &Lua) -> NativeResult {
    let entity = Some(lua.this_entity()?);
    let seconds = lua.named_arg(2, "the seconds").non_negative_or_huge()?;
    if let Some(action) = moves::cue_on(host, lua, entity, CueKind::Freeze { entity }, seconds)? {
        scheduler::set_owner(host, action, None);
    }
    return_one(lua.last())
}
