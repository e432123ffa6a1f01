//! What the camera has beyond any other entity.

use glam::DVec2;

use super::{NOTHING, one};
use crate::action::Reason;
use crate::lua::{Lua, Native, Table, Value};
use crate::script::Host;
use crate::script::objects::moves;
use crate::script::values::errors::{Answer, Stop};
use crate::script::values::read::Arg;
use crate::space::Bounds;
use crate::world::{CueKind, EntityId, Tracking};

pub static METHODS: &[Native<Host>] = &[Native("track", track), Native("shake", shake)];

pub fn install(host: &mut Host, lua: &Lua, globals: Table) {
    globals.set("camera", host.objects.entities.adopt(&host.scheduler, lua, EntityId::CAMERA).0);
}

/// Pushes the native among `methods` that the key of an `__index` names.
pub fn pick<'a>(lua: &'a Lua, methods: &'static [Native<Host>]) -> Option<Value<'a>> {
    let name = lua.arg(2).text()?;
    methods.iter().find(|native| native.0 == name).map(|native| lua.push_native(native, None))
}

pub fn method<'a>(lua: &'a Lua, id: EntityId) -> Option<Value<'a>> {
    if id == EntityId::CAMERA { pick(lua, METHODS) } else { None }
}

fn bounds(arg: Arg) -> Result<Bounds, Stop> {
    let table = arg.table()?;
    let part = |position, name| table.item(position).given().unwrap_or_else(|| table.get(name)).called(name);
    let corner = DVec2::new(
        part(1, "x").maybe(Arg::number)?.unwrap_or(0.0),
        part(2, "y").maybe(Arg::number)?.unwrap_or(0.0),
    );
    Ok(Bounds::sized(corner, DVec2::new(part(3, "width").amount()?, part(4, "height").amount()?)))
}

fn track(host: &mut Host, lua: &Lua) -> Answer {
    let camera = lua.this_entity()?;
    let [lag, area] = lua.given(3, "").options(["lag", "bounds"])?;
    let lag = lag.maybe(Arg::amount)?.unwrap_or(0.0);
    let bounds = area.maybe(bounds)?;
    let track = lua.given(2, "").maybe(Arg::entity)?.map(|target| Tracking { target, lag, bounds });
    moves::end_move(host, lua, camera, Reason::Interrupted);
    host.world.camera.tracking = track;
    host.world.camera.last_tracked_pos = None;
    NOTHING
}

fn shake(host: &mut Host, lua: &Lua) -> Answer {
    lua.this_entity()?;
    let pixels = lua.given(2, "the pixels").amount()?;
    let seconds = lua.given(3, "the seconds").maybe(Arg::amount)?;
    moves::start_cue(host, lua, None, CueKind::Shake { pixels }, seconds.unwrap_or(0.3), false)?;
    one(lua.last())
}
