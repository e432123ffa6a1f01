//! Fades, animations, flashes, borders and the size of a label.

use std::rc::Rc;

use glam::DVec2;

use super::one;
use super::points::point;
use crate::action::Reason;
use crate::content::{Color, Sheet};
use crate::lua::{Lua, Native};
use crate::motion::Looping;
use crate::script::objects::moves;
use crate::script::values::errors::{Answer, Stop, misuse_with};
use crate::script::values::read::Arg;
use crate::script::{Host, scheduler};
use crate::world::{Animation, CueKind, DirectionalTags, EntityId, Label, animation};

pub const GLOBALS: &[Native<Host>] = &[Native("fade", fade)];
pub const METHODS: &[Native<Host>] = &[
    Native("animate", animate),
    Native("hold_animation", hold_animation),
    Native("start_flash", start_flash),
    Native("set_border", set_border),
    Native("measure_text", measure_text),
];

/// The entity's sheet, and its tags for the name that is the second argument.
fn tags(host: &Host, lua: &Lua, id: EntityId) -> Result<(Rc<Sheet>, DirectionalTags), Stop> {
    let name = lua.given(2, "the tag").text()?;
    let help = "set sprite to an Aseprite file or its JSON export.";
    let sheet = host.world.entities[id].sheet();
    let sheet = sheet.ok_or_else(|| misuse_with("expects an entity with a sprite", help.to_owned()))?;
    let unknown = || lua.given(2, "tag").unknown(&name, sheet.tags.iter().map(|tag| &tag.name));
    Ok((sheet.clone(), Animation::directional_tags(sheet, &name).ok_or_else(unknown)?))
}

fn animate(host: &mut Host, lua: &Lua) -> Answer {
    let entity = lua.this_entity()?;
    let options = lua.given(3, "");
    let (sheet, sided) = tags(host, lua, entity)?;
    let [looping] = options.options(["loop"])?;
    let looping = looping.maybe(|it| it.one_of(&Looping::NAMES))?.unwrap_or(Looping::Once);
    let (tag, is_mirrored) = Animation::tag_for_facing(&sided, host.world.entities.place(entity).facing);
    let frames = Animation::frames(&sheet, tag, looping);
    let seconds =
        if looping == Looping::Once { sheet.seconds(frames.iter().copied()) } else { f64::INFINITY };
    moves::cue_on(host, lua, Some(entity), CueKind::Animation { entity, frames, is_mirrored }, seconds)?;
    one(lua.last())
}

fn hold_animation(host: &mut Host, lua: &Lua) -> Answer {
    let id = lua.this_entity()?;
    let sided = lua.given(2, "").unless_off(|_| Ok(tags(host, lua, id)?.1))?;
    animation::repeat_animation(&mut host.world.entities, &host.world.time, id, sided);
    one(lua.arg(1).push())
}

fn start_flash(host: &mut Host, lua: &Lua) -> Answer {
    let entity = lua.this_entity()?;
    let seconds = lua.given(3, "the seconds").maybe(Arg::extent)?;
    let color = lua.given(2, "").color()?;
    moves::cue_on(host, lua, Some(entity), CueKind::Flash { entity, color }, seconds.unwrap_or(0.1))?;
    one(lua.last())
}

fn set_border(host: &mut Host, lua: &Lua) -> Answer {
    let id = lua.this_entity()?;
    let pixels = lua.given(2, "the pixels").unless_off(Arg::amount)?;
    host.world.entities[id].art.edit().border = pixels.unwrap_or(0.0);
    one(lua.arg(1).push())
}

fn measure_text(host: &mut Host, lua: &Lua) -> Answer {
    let entity = &host.world.entities[lua.this_entity()?];
    let usual = Label::default();
    let label = entity.art.label.as_deref().unwrap_or(&usual);
    let Some(text) = lua.given(2, "").maybe(Arg::words)?.or(label.text.clone()) else {
        return point(lua, DVec2::ZERO);
    };
    let width = Some(entity.local_bounds().size().x)
        .filter(|width| entity.has_text_box() && label.wraps && *width > 0.0);
    point(
        lua,
        host.assets.font_stack_for_layout(label.fonts()).measure(
            &text,
            label.size,
            width.unwrap_or(f64::INFINITY),
        ),
    )
}

fn fade(host: &mut Host, lua: &Lua) -> Answer {
    let to = lua.given(1, "").unless_off(Arg::color)?;
    let seconds = lua.given(2, "the seconds").maybe(Arg::amount)?;
    let [hud] = lua.given(3, "").options(["hud"])?;
    let covers_hud = hud.maybe(Arg::flag)?;
    // Fading from or to nothing changes only how much shows through.
    let now = host.world.cues.fade_color();
    let cues = &mut host.world.cues;
    cues.fade_is_behind_hud = covers_hud.map_or(cues.fade_is_behind_hud && to.is_none(), |covers| !covers);
    let to: Color = to.unwrap_or(now.faded(0.0));
    let show = CueKind::Fade { from: if now.0[3] == 0.0 { to.faded(0.0) } else { now }, to };
    if let Some(old) = host.world.cues.replaced_by(&host.world.entities, &show) {
        scheduler::end(host, lua, old, Reason::Interrupted);
    }
    moves::start_cue(host, lua, None, show, seconds.unwrap_or(0.5), false)?;
    one(lua.last())
}
