//! Bindings for the methods that only the camera has.

use glam::DVec2;

use super::{RETURN_NOTHING, return_one};
use crate::action::Reason;
use crate::lua::{Lua, Native, Table, Value};
use crate::script::Host;
use crate::script::objects::{cutscenes, moves};
use crate::script::values::errors::{NativeError, NativeResult};
use crate::script::values::read::Arg;
use crate::space::Bounds;
use crate::world::{CueKind, EntityId, Tracking, camera};

pub static METHODS: &[Native<Host>] = &[
    Native("track", track),
    Native("shake", shake),
    Native("snap_to_target", |host, lua| {
        lua.this_entity()?;
        camera::snap_to_target(&mut host.world);
        RETURN_NOTHING
    }),
];

pub fn install(host: &mut Host, lua: &Lua, globals: Table) {
    globals.set("camera", host.objects.entities.create_table(&host.scheduler, lua, EntityId::CAMERA).0);
}

/// Pushes the native in `methods` whose name is the key of the running `__index`.
pub fn push_method<'a>(lua: &'a Lua, methods: &'static [Native<Host>]) -> Option<Value<'a>> {
    let name = lua.arg(2).text()?;
    methods.iter().find(|native| native.0 == name).map(|native| lua.push_native(native, None))
}

pub fn method<'a>(lua: &'a Lua, id: EntityId) -> Option<Value<'a>> {
    if id == EntityId::CAMERA { push_method(lua, METHODS) } else { None }
}

fn bounds(arg: Arg) -> Result<Bounds, NativeError> {
    let table = arg.table()?;
    let part = |position, name| table.item(position).non_nil().unwrap_or_else(|| table.get(name)).named(name);
    let corner = DVec2::new(
        part(1, "x").optional(Arg::number)?.unwrap_or(0.0),
        part(2, "y").optional(Arg::number)?.unwrap_or(0.0),
    );
    Ok(Bounds::sized(corner, DVec2::new(part(3, "width").non_negative()?, part(4, "height").non_negative()?)))
}

fn track(host: &mut Host, lua: &Lua) -> NativeResult {
    let id = lua.this_entity()?;
    let [lag, area, lead, dead_zone] =
        lua.named_arg(3, "").options(["lag", "bounds", "lead", "dead_zone"])?;
    let lag = lag.optional(Arg::non_negative)?.unwrap_or(0.0);
    let bounds = area.optional(bounds)?;
    let lead = lead.optional(Arg::non_negative)?.unwrap_or(0.0);
    let dead_zone = dead_zone.optional(Arg::size)?.unwrap_or_default();
    let targets = lua.named_arg(2, "").optional(|arg| match arg.value.plain_table() {
        Some(_) => arg.list(Arg::entity),
        None => arg.entity().map(|target| vec![target]),
    })?;
    moves::end_move(host, lua, id, Reason::Interrupted);
    cutscenes::note_camera_use(host);
    host.world.camera.track(targets.map(|targets| Tracking {
        targets: targets.into(),
        lag,
        bounds,
        lead,
        dead_zone,
    }));
    if host.world.time.tick == 0 {
        camera::snap_to_target(&mut host.world);
    }
    RETURN_NOTHING
}

fn shake(host: &mut Host, lua: &Lua) -> NativeResult {
    lua.this_entity()?;
    let pixels = lua.named_arg(2, "the pixels").non_negative()?;
    let seconds = lua.named_arg(3, "the seconds").optional(Arg::non_negative)?;
    moves::start_cue(host, lua, None, CueKind::Shake { pixels }, seconds.unwrap_or(0.3), false)?;
    return_one(lua.last())
}
