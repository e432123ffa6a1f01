//! Bindings for fades, animations, slices, flashes, squashes, blending, borders and measuring a label.

use std::rc::Rc;

use glam::DVec2;

use super::points::point;
use super::return_one;
use crate::action::Reason;
use crate::content::{Color, Sheet};
use crate::lua::{Lua, Native, Reply};
use crate::motion::Looping;
use crate::script::objects::{moves, spawning};
use crate::script::values::errors::{NativeError, NativeResult, misuse, misuse_with};
use crate::script::values::read::Arg;
use crate::script::{Host, scheduler};
use crate::world::animation::Playing;
use crate::world::{
    Animation, Blend, CueKind, DirectionalTags, EntityId, Label, World, animation, placement, slices,
};

pub const GLOBALS: &[Native<Host>] = &[Native("fade", fade)];
pub const METHODS: &[Native<Host>] = &[
    Native("animate", animate),
    Native("hold_animation", hold_animation),
    Native("get_animation", get_animation),
    Native("get_slice", get_slice),
    Native("start_flash", start_flash),
    Native("start_squash", start_squash),
    Native("set_blend", |host, lua| {
        let id = lua.this_entity()?;
        host.world.entities[id].art.edit().blend = lua.named_arg(2, "mode").one_of(&Blend::NAMES)?;
        return_one(lua.arg(1).push())
    }),
    Native("set_border", set_border),
    Native("measure_text", measure_text),
];

const MAX_ANIMATION_SPEED: f64 = 100.0;

fn sheet_of(host: &Host, id: EntityId) -> Result<&Rc<Sheet>, NativeError> {
    let help = "set sprite to an Aseprite file or its JSON export.";
    host.world.entities[id]
        .sheet()
        .ok_or_else(|| misuse_with("expects an entity with a sprite", help.to_owned()))
}

/// Returns the entity's sheet, and the directional tags that the second argument names.
fn tags(host: &Host, lua: &Lua, id: EntityId) -> Result<(Rc<Sheet>, DirectionalTags), NativeError> {
    let name = lua.named_arg(2, "the tag").text()?;
    let sheet = sheet_of(host, id)?;
    let unknown = || lua.named_arg(2, "tag").unknown(&name, sheet.tags.iter().map(|tag| &tag.name));
    Ok((sheet.clone(), Animation::directional_tags(sheet, &name).ok_or_else(unknown)?))
}

fn animate(host: &mut Host, lua: &Lua) -> NativeResult {
    let entity = lua.this_entity()?;
    let options = lua.named_arg(3, "");
    let (sheet, directional_tags) = tags(host, lua, entity)?;
    let [looping, speed] = options.options(["loop", "speed"])?;
    let looping = looping.optional(|it| it.one_of(&Looping::NAMES))?.unwrap_or(Looping::Once);
    let in_range = |it: Arg| {
        let speed = it.positive().ok().filter(|speed| *speed <= MAX_ANIMATION_SPEED);
        speed.ok_or_else(|| it.expected(&format!("a number above zero, up to {MAX_ANIMATION_SPEED}")))
    };
    let speed = speed.optional(in_range)?.unwrap_or(1.0);
    let tag = Animation::tag_for_facing(&directional_tags, host.world.entities.place(entity).facing);
    let playing = Playing::new(entity, sheet, tag, looping, speed);
    let seconds = playing.seconds();
    moves::cue_on(host, lua, Some(entity), CueKind::Animation(playing), seconds)?;
    slices::update_slices_of(&mut host.world, entity);
    return_one(lua.last())
}

fn get_animation(host: &mut Host, lua: &Lua) -> NativeResult {
    let World { entities, time, cues, .. } = &host.world;
    let entity = &entities[lua.this_entity()?];
    let Some(tag) = animation::current_tag(entities, cues, entity) else { return return_one(lua.push_nil()) };
    lua.push_text(&tag.name);
    lua.push_integer(tag.place_of(animation::current_frame(entities, time, cues, entity).0).into());
    Ok(Reply::Values(2))
}

fn get_slice(host: &mut Host, lua: &Lua) -> NativeResult {
    let parent = lua.this_entity()?;
    let name = lua.named_arg(2, "the slice's name").text()?;
    if let Some(child) = slices::find_child(&host.world.entities, parent, &name) {
        return return_one(host.objects.entities.push(lua, child));
    }
    let known = sheet_of(host, parent)?.slices.iter().map(|slice| &slice.name);
    if known.clone().all(|known| *known != name) {
        return Err(lua.named_arg(2, "slice").unknown(&name, known));
    }
    let (child, table) = spawning::new_entity(host, lua)?;
    if host.world.entities.is_alive(parent) {
        placement::set_parent(&mut host.world.entities, &mut host.world.index, child, Some(parent))
            .map_err(misuse)?;
        slices::follow_slice(&mut host.world, child, name.into());
    } else {
        spawning::remove(host, lua, child);
    }
    return_one(table.0.push())
}

fn start_squash(host: &mut Host, lua: &Lua) -> NativeResult {
    let entity = lua.this_entity()?;
    let factor = lua.named_arg(2, "the stretch").size()?;
    let seconds = lua.named_arg(3, "the seconds").optional(Arg::non_negative)?;
    moves::cue_on(host, lua, Some(entity), CueKind::Squash { entity, factor }, seconds.unwrap_or(0.3))?;
    return_one(lua.last())
}

fn hold_animation(host: &mut Host, lua: &Lua) -> NativeResult {
    let id = lua.this_entity()?;
    let directional_tags = lua.named_arg(2, "").if_truthy(|_| Ok(tags(host, lua, id)?.1))?;
    animation::repeat_animation(&mut host.world.entities, &host.world.time, id, directional_tags);
    slices::update_slices_of(&mut host.world, id);
    return_one(lua.arg(1).push())
}

fn start_flash(host: &mut Host, lua: &Lua) -> NativeResult {
    let entity = lua.this_entity()?;
    let seconds = lua.named_arg(3, "the seconds").optional(Arg::non_negative_or_huge)?;
    let color = lua.named_arg(2, "").color()?;
    moves::cue_on(host, lua, Some(entity), CueKind::Flash { entity, color }, seconds.unwrap_or(0.1))?;
    return_one(lua.last())
}

fn set_border(host: &mut Host, lua: &Lua) -> NativeResult {
    let id = lua.this_entity()?;
    let pixels = lua.named_arg(2, "the pixels").if_truthy(Arg::non_negative)?;
    host.world.entities[id].art.edit().border = pixels.unwrap_or(0.0);
    return_one(lua.arg(1).push())
}

fn measure_text(host: &mut Host, lua: &Lua) -> NativeResult {
    let entity = &host.world.entities[lua.this_entity()?];
    let default_label = Label::default();
    let label = entity.art.label.as_deref().unwrap_or(&default_label);
    let Some(text) = lua.named_arg(2, "").optional(Arg::display_text)?.or(label.text.clone()) else {
        return point(lua, DVec2::ZERO);
    };
    let width = Some(entity.local_bounds().size().x)
        .filter(|width| entity.has_text_box() && label.wraps && *width > 0.0);
    point(
        lua,
        host.assets
            .font_stack_for_layout(label.fonts())
            .lay_out(&(&*text).into(), label.size, width.unwrap_or(f64::INFINITY))
            .size(),
    )
}

fn fade(host: &mut Host, lua: &Lua) -> NativeResult {
    let to = lua.named_arg(1, "").if_truthy(Arg::color)?;
    let seconds = lua.named_arg(2, "the seconds").optional(Arg::non_negative)?;
    let [hud] = lua.named_arg(3, "").options(["hud"])?;
    let covers_hud = hud.optional(Arg::flag)?;
    // A fade from or to transparent changes only the alpha.
    let now = host.world.cues.fade_color();
    let cues = &mut host.world.cues;
    cues.fade_is_behind_hud = covers_hud.map_or(cues.fade_is_behind_hud && to.is_none(), |covers| !covers);
    let to: Color = to.unwrap_or(now.faded(0.0));
    let kind = CueKind::Fade { from: if now.0[3] == 0.0 { to.faded(0.0) } else { now }, to };
    if let Some(old) = host.world.cues.replaced_by(&host.world.entities, &kind) {
        scheduler::end(host, lua, old, Reason::Interrupted);
    }
    moves::start_cue(host, lua, None, kind, seconds.unwrap_or(0.5), false)?;
    return_one(lua.last())
}
