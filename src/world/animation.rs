//! Which frame a sprite shows: the tag that a script plays, or else the one that suits its movement.

use std::rc::Rc;

use glam::DVec2;

use super::crowd::Crowd;
use super::cues::Cues;
use super::entities::Entities;
use super::{CueKind, Entity, EntityId, Time};
use crate::content::{Sheet, Tag};
use crate::motion::{INSTANT, Looping};

const SIDES: [&str; 4] = ["right", "down", "left", "up"];

#[derive(Clone)]
pub struct Animation {
    /// The tags for standing and for walking, toward each side, and whether each is the mirror of the other side's.
    gaits: [[Option<(usize, bool)>; 4]; 2],
    /// The gait shown, and the time at which it began.
    gait: Option<((usize, bool), f64)>,
    /// The cue that a script plays.
    pub(super) playing: Option<super::CueId>,
    /// A frame that stays: one that a script set, or the last of a tag that ended.
    pub held: Option<usize>,
    /// Whether the tag that was last played is mirrored, if it was picked for a side.
    is_mirrored: Option<bool>,
    /// The tag that a script has it repeat, and since when.
    repeated: Option<(Sided, f64)>,
    since: f64,
}

/// The tag that a name stands for toward each side, and whether it is mirrored if it was picked for that side.
pub type Sided = [(usize, Option<bool>); 4];

/// The tag of a name with this side in it, or else the mirror of the other side's.
fn toward(sheet: &Sheet, name: &str, side: usize) -> Option<(usize, bool)> {
    let own = |side: usize| sheet.tag(&format!("{name}_{}", SIDES[side]));
    let mirrored = || own((side + 2) % 4).filter(|_| side.is_multiple_of(2)).map(|tag| (tag, true));
    own(side).map(|tag| (tag, false)).or_else(mirrored)
}

/// The frames of one round of a tag played this way.
fn sequence(tag: &Tag, looping: Looping) -> Vec<usize> {
    let back = || tag.frames.iter().rev().skip(1).copied();
    match (looping, tag.pingpong) {
        (Looping::Repeat, false) => tag.frames.clone(),
        (Looping::Repeat | Looping::PingPong, _) => {
            tag.frames.iter().copied().chain(back().take(tag.frames.len().saturating_sub(2))).collect()
        }
        (Looping::Once, pingpong) => {
            let cycle = sequence(tag, Looping::Repeat);
            let (passes, length) = (tag.passes.map(|passes| passes as usize), tag.frames.len());
            let count = match passes {
                Some(passes) if pingpong => passes * (length - 1) + 1,
                Some(passes) => passes * length,
                None if pingpong => 2 * length - 1,
                None => cycle.len(),
            };
            cycle.into_iter().cycle().take(count.min(1 << 16)).collect()
        }
    }
}

impl Animation {
    pub fn frames(sheet: &Sheet, tag: usize, looping: Looping) -> Vec<usize> {
        sequence(&sheet.tags[tag], looping)
    }

    /// The tag of that very name, or else those that have a side after it. A side that has none borrows another's.
    pub fn sided(sheet: &Sheet, name: &str) -> Option<Sided> {
        if let Some(tag) = sheet.tag(name) {
            return Some([(tag, None); 4]);
        }
        let own = [0, 1, 2, 3].map(|side| toward(sheet, name, side).map(|(tag, flip)| (tag, Some(flip))));
        let any = own.into_iter().flatten().next()?;
        Some(own.map(|tag| tag.unwrap_or(any)))
    }

    /// The one for the way that it faces. Up or down, left or right will do.
    pub fn facing(sided: &Sided, facing: DVec2) -> (usize, Option<bool>) {
        let tag = sided[side_of(facing)];
        if tag == sided[0] && facing.x < 0.0 { sided[2] } else { tag }
    }

    fn new(sheet: &Sheet, now: f64) -> Animation {
        let sided = |gait: &str, side: usize| {
            let own = toward(sheet, gait, side);
            own.filter(|(_, is_mirrored)| !is_mirrored).or(sheet.tag(gait).map(|tag| (tag, false))).or(own)
        };
        let gaits = ["idle", "walk"].map(|gait| match sheet.tags.is_empty() {
            true => [None; 4],
            false => std::array::from_fn(|side| sided(gait, side)),
        });
        Animation {
            gaits,
            gait: None,
            playing: None,
            held: None,
            is_mirrored: None,
            repeated: None,
            since: now,
        }
    }

    fn has_gaits(&self) -> bool {
        self.gaits.as_flattened().iter().any(Option::is_some)
    }
}

fn side_of(facing: DVec2) -> usize {
    match (facing.x.abs() >= facing.y.abs() - 1e-9, facing.x >= 0.0, facing.y >= 0.0) {
        (true, true, _) => 0,
        (false, _, true) => 1,
        (true, false, _) => 2,
        (false, _, false) => 3,
    }
}

pub fn set_sprite(
    entities: &mut Entities,
    time: &Time,
    crowd: &Crowd,
    id: EntityId,
    sprite: Option<(Option<Rc<str>>, Rc<Sheet>)>,
) {
    let moving = sprite.as_ref().filter(|(_, sheet)| sheet.frames.len() > 1);
    let animation = moving.map(|(_, sheet)| Box::new(Animation::new(sheet, time.now())));
    let has_gaits = animation.as_ref().is_some_and(|it| it.has_gaits()) && entities[id].alive;
    let art = entities[id].art.edit();
    (art.sprite, art.animation) = (sprite, animation);
    if has_gaits {
        entities.rosters.animated.insert(id);
        choose_gait(entities, time, crowd, id);
    } else {
        entities.rosters.animated.remove(&id);
    }
}

pub fn animation_mut(entities: &mut Entities, id: EntityId) -> Option<&mut Animation> {
    entities[id].art.edited()?.animation.as_deref_mut()
}

/// Whether it goes anywhere by itself. Being carried is not walking.
fn is_walking(entities: &Entities, time: &Time, crowd: &Crowd, id: EntityId) -> bool {
    let (entity, place) = (&entities[id], entities.place(id));
    match &entity.body {
        Some(body) if entity.moving.is_none() => {
            let own = if body.gravity == 0.0 { body.velocity } else { body.velocity.with_y(0.0) };
            own != DVec2::ZERO
        }
        _ => crowd
            .strides(id, time.tick)
            .unwrap_or(place.stepped == entities.tick && place.step.length_squared() > 1e-12),
    }
}

fn choose_gait(entities: &mut Entities, time: &Time, crowd: &Crowd, id: EntityId) {
    let (walks, facing, now) = (is_walking(entities, time, crowd, id), entities.place(id).facing, time.now());
    let Some(animation) = animation_mut(entities, id) else { return };
    let sideways = if facing.x < 0.0 { 2 } else { 0 };
    let of = |gait: usize| animation.gaits[gait][side_of(facing)].or(animation.gaits[gait][sideways]);
    let wanted = of(walks.into()).or(of((!walks).into()));
    let stands_in_a_walk = !walks && of(0).is_none();
    if animation.gait.map(|(gait, _)| gait) != wanted {
        animation.held = animation.held.filter(|_| animation.gait.is_none());
        animation.gait = wanted.map(|gait| (gait, now));
    } else if stands_in_a_walk {
        animation.gait = wanted.map(|gait| (gait, now));
    }
}

pub fn choose_gaits(entities: &mut Entities, time: &Time, crowd: &Crowd) {
    if time.is_frozen() {
        return;
    }
    let animated = std::mem::take(&mut entities.rosters.animated);
    animated.iter().for_each(|id| choose_gait(entities, time, crowd, *id));
    entities.rosters.animated = animated;
}

/// Has it repeat a tag in place of its gaits, or no longer. The same again changes nothing.
pub fn repeat_animation(entities: &mut Entities, time: &Time, id: EntityId, sided: Option<Sided>) {
    let now = time.now();
    if let Some(animation) = animation_mut(entities, id).filter(|it| it.repeated.map(|(old, _)| old) != sided)
    {
        (animation.repeated, animation.held) = (sided.map(|sided| (sided, now)), None);
    }
}

pub fn begin_animation(entities: &mut Entities, id: EntityId, cue: super::CueId, is_mirrored: Option<bool>) {
    if let Some(animation) = animation_mut(entities, id) {
        (animation.playing, animation.is_mirrored) = (Some(cue), is_mirrored);
    }
}

/// Keeps the frame that a cue ended on, unless gaits take over again.
pub fn end_animation(entities: &mut Entities, time: &Time, cues: &Cues, id: EntityId, cue: super::CueId) {
    if entities.is_alive(id) && animation_mut(entities, id).is_some_and(|it| it.playing == Some(cue)) {
        let last = frame_shown(entities, time, cues, &entities[id]).0;
        if let Some(animation) = animation_mut(entities, id) {
            let stays = !animation.has_gaits() && animation.repeated.is_none();
            (animation.playing, animation.held) = (None, stays.then_some(last));
            animation.is_mirrored.take_if(|_| !stays);
        }
    }
}

/// The frame of its sheet, from 0, and whether it is mirrored.
pub fn frame_shown(entities: &Entities, time: &Time, cues: &Cues, entity: &Entity) -> (usize, bool) {
    let (Some(sheet), Some(animation)) = (entity.sheet(), entity.art.animation.as_deref()) else {
        return (0, false);
    };
    let usual = animation.gait.is_some_and(|((_, mirrored), _)| mirrored);
    let mirrored = animation.is_mirrored.unwrap_or(usual);
    if let Some(cue) = animation.playing.and_then(|cue| cues.get(cue))
        && let CueKind::Animation { frames, .. } = &cue.show
    {
        return (
            sheet.frame_at(frames.iter().copied(), cue.elapsed.min(cue.seconds - 2.0 * INSTANT)),
            mirrored,
        );
    }
    if let (None, Some((sided, since))) = (animation.held, &animation.repeated) {
        let (tag, mirrored) = Animation::facing(sided, entities.place(entity.id).facing);
        let frames = sequence(&sheet.tags[tag], Looping::Repeat);
        return (sheet.frame_at(frames.into_iter(), time.now() - since), mirrored.unwrap_or(usual));
    }
    let frame = match (animation.held, animation.gait) {
        (Some(frame), _) => frame,
        (None, Some(((tag, _), since))) => {
            sheet.frame_at(sequence(&sheet.tags[tag], Looping::Repeat).into_iter(), time.now() - since)
        }
        (None, None) if sheet.tags.is_empty() => {
            sheet.frame_at(0..sheet.frames.len(), time.now() - animation.since)
        }
        (None, None) => 0,
    };
    (frame, mirrored)
}

/// Puts a sheet that has the same frames with other durations in the place of `old`. Animations go on from their time.
pub fn retime(entities: &mut Entities, cues: &mut Cues, old: &Rc<Sheet>, new: &Rc<Sheet>) {
    let replace = |sheet: &mut Rc<Sheet>| Rc::ptr_eq(sheet, old).then(|| *sheet = new.clone()).is_some();
    for id in entities.living().map(|entity| entity.id).collect::<Vec<_>>() {
        for layer in super::parallax::parallax_mut(entities, id).into_iter().flat_map(|it| &mut it.layers) {
            if let super::Strip::Sprite(sheet) = &mut layer.strip {
                replace(sheet);
            }
        }
        let Some(art) = entities[id].art.edited() else { continue };
        if art.sprite.as_mut().is_some_and(|(_, sheet)| replace(sheet))
            && let Some(cue) = art.animation.as_ref().and_then(|animation| cues.get_mut(animation.playing?))
            && let CueKind::Animation { frames, .. } = &cue.show
            && cue.seconds.is_finite()
        {
            cue.seconds = new.seconds(frames.iter().copied());
            cue.elapsed = cue.elapsed.min(cue.seconds);
        }
    }
    for kind in cues.shows_mut() {
        if let CueKind::Speech(line) = kind {
            line.portrait.as_mut().map(replace);
        }
    }
}
