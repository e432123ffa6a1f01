//! The lines and the choice that Retake draws itself.

use std::rc::Rc;

use glam::DVec2;

use crate::content::Sheet;
use crate::motion::Transform;
use crate::space::Bounds;
use crate::world::cues::Cues;
use crate::world::entities::Entities;
use crate::world::{Choice, Cue, CueKind, Entity, EntityId, Line, Style, World, picture, placement};

pub struct Speech {
    /// With what it covers on the screen. A line at the foot of the screen has none.
    pub speaker: Option<(EntityId, Bounds)>,
    pub text: Rc<str>,
    /// How many of its characters have appeared.
    pub shown: usize,
    pub name: Option<Rc<str>>,
    /// With the frame that it shows.
    pub portrait: Option<(Rc<Sheet>, usize)>,
    pub style: Rc<Style>,
    /// Whether only the player ends it.
    pub waits: bool,
}

pub struct Menu {
    pub choice: Choice,
    /// The position of an option.
    pub highlighted: Option<u32>,
    /// The share of its time that is left, if time ends it.
    pub time_left: Option<f64>,
}

/// A portrait plays its tag `talk` while letters appear and `idle` after, or all its frames if it has no tags.
fn portrait_frame(sheet: &Sheet, line: &Line, cue: &Cue) -> usize {
    let talk = sheet.tag("talk").filter(|_| line.is_typing(cue.elapsed));
    match talk.or(sheet.tag("idle")) {
        Some(tag) => sheet.frame_at(sheet.tags[tag].frames.iter().copied(), cue.elapsed),
        None if sheet.tags.is_empty() => sheet.frame_at(0..sheet.frames.len(), cue.elapsed),
        None => 0,
    }
}

fn box_on_screen(entities: &Entities, id: EntityId, view: &Transform) -> Bounds {
    entities[id].area().transformed(&picture::on_screen(entities, id, view))
}

pub fn speech_bubbles(entities: &Entities, cues: &Cues, view: &Transform) -> Vec<Speech> {
    let speeches = cues.iter().filter_map(|(_, cue)| {
        let CueKind::Speech(line) = &cue.show else { return None };
        let speaker = line.speaker.filter(|_| !line.is_at_the_foot());
        (!line.is_drawn && !line.words.text.trim().is_empty()).then(|| Speech {
            speaker: speaker.map(|id| (id, box_on_screen(entities, id, view))),
            text: line.words.text.clone(),
            shown: line.shown(cue.elapsed).chars().count(),
            name: line.name.as_ref().map(|name| name.text.clone()),
            portrait: line.portrait.as_ref().map(|sheet| (sheet.clone(), portrait_frame(sheet, line, cue))),
            style: line.style.clone(),
            waits: cue.seconds.is_infinite() && !line.is_typing(cue.elapsed),
        })
    });
    speeches.collect()
}

/// The upper halves of those who may be listening: a cutscene's actors, and whoever seems to be someone and stands still.
pub fn faces_on_screen(world: &World, speeches: &[Speech], view: &Transform) -> Vec<Bounds> {
    if speeches.iter().all(|speech| speech.speaker.is_none()) {
        return Vec::new();
    }
    let is_someone = |it: &Entity| {
        it.art.speech.is_some()
            || world.entities.rosters.animated.contains(&it.id)
            || (it.name().is_some() && !it.hud)
    };
    let listens = |it: &&Entity| {
        world.cutscenes.iter().any(|cutscene| cutscene.actors.contains(&it.id))
            || (is_someone(it) && placement::velocity_of(&world.entities, &world.time, it.id) == DVec2::ZERO)
    };
    let bodies = world
        .entities
        .living()
        .filter(listens)
        .filter(|it| picture::is_shown(&world.entities, it.id) && !it.bare);
    let screen = Bounds::sized(DVec2::ZERO, world.size);
    bodies
        .map(|it| box_on_screen(&world.entities, it.id, view))
        .filter(|body| body.intersects(&screen) && body.size().cmplt(world.size * DVec2::new(0.3, 0.7)).all())
        .map(|body| Bounds { max: body.max.with_y(body.centre().y), ..body })
        .take(200)
        .collect()
}

pub fn choice_menu(world: &World) -> Option<Menu> {
    let (id, choice) = world.cues.choice_on_screen(&world.time).filter(|(_, choice)| !choice.is_drawn)?;
    Some(Menu {
        choice: choice.clone(),
        highlighted: choice.highlighted(world).map(|option| option.position),
        time_left: world.cues.get(id).filter(|cue| cue.seconds.is_finite()).map(|cue| 1.0 - cue.progress()),
    })
}
