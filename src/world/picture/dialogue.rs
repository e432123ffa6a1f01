//! The lines and the choice that Retake draws itself, as data for the painter.

use std::rc::Rc;

use glam::DVec2;

use crate::content::{RichText, Sheet};
use crate::motion::Transform;
use crate::space::Bounds;
use crate::world::dialogue::Frame;
use crate::world::{
    Choice, Cue, CueKind, Entities, Entity, EntityId, Line, Style, World, picture, placement,
};

pub struct Speech {
    /// The speaker and its box on the screen. A line at the bottom of the screen has neither.
    pub speaker: Option<(EntityId, Bounds)>,
    /// The page that is shown.
    pub text: RichText,
    /// How many bytes of that text have appeared.
    pub visible_bytes: usize,
    pub name: Option<RichText>,
    pub frame: Frame,
    /// The seconds since the line began, which move its letters.
    pub elapsed: f64,
    /// The portrait's sheet and its current frame.
    pub portrait: Option<(Rc<Sheet>, usize)>,
    pub style: Rc<Style>,
    /// Whether only the player can end the line.
    pub waits: bool,
}

pub struct Menu {
    pub choice: Choice,
    /// The `position` of the highlighted option.
    pub highlighted: Option<u32>,
    /// The fraction of the time limit that is left, if the choice has a time limit.
    pub time_left: Option<f64>,
    pub elapsed: f64,
}

pub fn speech_bubbles(World { entities, cues, size, .. }: &World, view: &Transform) -> Vec<Speech> {
    let speeches = cues.iter().filter_map(|(_, cue)| {
        let CueKind::Speech(line) = &cue.kind else { return None };
        let speaker = line.speaker.filter(|_| !line.is_at_bottom());
        (!line.is_drawn_by_game && !line.content.rich.text.trim().is_empty()).then(|| Speech {
            speaker: speaker.map(|id| (id, box_on_screen(entities, id, view))),
            text: line.content.rich.slice(line.page()),
            frame: Frame::of(line, *size),
            elapsed: cue.elapsed,
            visible_bytes: line.visible_text(cue.elapsed).len() - line.page().start,
            name: line.name.as_ref().map(|name| name.rich.clone()),
            portrait: line.portrait.as_ref().map(|sheet| (sheet.clone(), portrait_frame(sheet, line, cue))),
            style: line.style.clone(),
            waits: cue.seconds.is_infinite() && !line.is_typing(cue.elapsed),
        })
    });
    speeches.collect()
}

fn box_on_screen(entities: &Entities, id: EntityId, view: &Transform) -> Bounds {
    entities[id].local_bounds().transformed(&picture::screen_transform(entities, id, view))
}

/// A portrait plays its tag `talk` while letters appear or its voice is heard, and `idle` afterwards. Without tags, it plays all
/// its frames.
fn portrait_frame(sheet: &Sheet, line: &Line, cue: &Cue) -> usize {
    let talk = sheet.tag("talk").filter(|_| line.is_typing(cue.elapsed) || line.is_speaking(cue.elapsed));
    match talk.or(sheet.tag("idle")) {
        Some(tag) => sheet.frame_at(sheet.tags[tag].frames.iter().copied(), cue.elapsed),
        None if sheet.tags.is_empty() => sheet.frame_at(0..sheet.frames.len(), cue.elapsed),
        None => 0,
    }
}

/// Returns the upper halves of the likely listeners: a cutscene's actors, and any entity that appears to be a
/// character and stands still.
pub fn faces_on_screen(world: &World, speeches: &[Speech], view: &Transform) -> Vec<Bounds> {
    if speeches.iter().all(|speech| speech.speaker.is_none()) {
        return Vec::new();
    }
    let is_character = |it: &Entity| {
        it.art.speech.is_some()
            || world.entities.active.animated.contains(&it.id)
            || (it.name().is_some() && !it.hud)
    };
    let is_listener = |it: &&Entity| {
        world.cutscenes.iter().any(|cutscene| cutscene.actors.contains(&it.id))
            || (is_character(it)
                && placement::velocity_of(&world.entities, &world.time, it.id) == DVec2::ZERO)
    };
    let bodies = world
        .entities
        .living()
        .filter(is_listener)
        .filter(|it| picture::is_shown(&world.entities, it.id) && !it.hides_shape);
    let screen = Bounds::sized(DVec2::ZERO, world.size);
    bodies
        .map(|it| box_on_screen(&world.entities, it.id, view))
        .filter(|body| body.intersects(&screen) && body.size().cmplt(world.size * DVec2::new(0.3, 0.7)).all())
        .map(|body| Bounds { max: body.max.with_y(body.centre().y), ..body })
        .take(200)
        .collect()
}

pub fn choice_menu(world: &World) -> Option<Menu> {
    let (id, choice) =
        world.cues.choice_on_screen(&world.time).filter(|(_, choice)| !choice.is_drawn_by_game)?;
    Some(Menu {
        choice: choice.clone(),
        elapsed: world.cues.get(id)?.elapsed,
        highlighted: choice.highlighted(world).map(|option| option.position),
        time_left: world.cues.get(id).filter(|cue| cue.seconds.is_finite()).map(|cue| 1.0 - cue.progress()),
    })
}
