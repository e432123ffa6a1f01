//! Chooses a sprite's frame, from the tag that a script plays or else from how the entity moves.

mod playing;

use std::rc::Rc;

use glam::DVec2;

pub use playing::{FrameStart, Playing};

use super::{Crowd, CueId, CueKind, Cues, Entities, Entity, EntityId, Time};
use crate::content::{Sheet, Tag};
use crate::motion::Looping;

const DIRECTIONS: [&str; 4] = ["right", "down", "left", "up"];

#[derive(Clone)]
pub struct Animation {
    /// The automatic tags, for idling and for walking in each direction. Each comes with whether it is the
    /// mirrored tag of the opposite direction.
    auto_tags: [[Option<(usize, bool)>; 4]; 2],
    /// The automatic tag that is shown, and the time at which it began.
    current_auto_tag: Option<((usize, bool), f64)>,
    /// The cue of the animation that a script is playing.
    pub(super) playing: Option<CueId>,
    /// A frame that stays on screen: a frame that a script set, or the last frame of a tag that ended.
    pub held_frame: Option<usize>,
    /// Whether the tag that was last played is mirrored. This is set only if the tag was picked by direction.
    is_mirrored: Option<bool>,
    /// The tags that a script has set to repeat, and the time at which they began.
    repeated: Option<(DirectionalTags, f64)>,
    since: f64,
}

/// The tag that a name stands for in each direction. A tag that was picked by direction comes with whether it
/// is mirrored.
pub type DirectionalTags = [(usize, Option<bool>); 4];

impl Animation {
    /// Finds the tag with exactly this name, or else the tags that add a direction to the name. A direction
    /// without a tag borrows the tag of another direction.
    pub fn directional_tags(sheet: &Sheet, name: &str) -> Option<DirectionalTags> {
        if let Some(tag) = sheet.tag(name) {
            return Some([(tag, None); 4]);
        }
        let own = [0, 1, 2, 3]
            .map(|direction| tag_toward(sheet, name, direction).map(|(tag, flip)| (tag, Some(flip))));
        let any = own.into_iter().flatten().next()?;
        Some(own.map(|tag| tag.unwrap_or(any)))
    }

    /// Returns the tag for a facing direction. If there is no tag for up or down, the left or right tag is
    /// used.
    pub fn tag_for_facing(tags: &DirectionalTags, facing: DVec2) -> (usize, Option<bool>) {
        let tag = tags[direction_of(facing)];
        if tag == tags[0] && facing.x < 0.0 { tags[2] } else { tag }
    }

    fn new(sheet: &Sheet, now: f64) -> Animation {
        let tag_for = |name: &str, direction: usize| {
            let own = tag_toward(sheet, name, direction);
            own.filter(|(_, is_mirrored)| !is_mirrored).or(sheet.tag(name).map(|tag| (tag, false))).or(own)
        };
        let auto_tags = ["idle", "walk"].map(|name| match sheet.tags.is_empty() {
            true => [None; 4],
            false => std::array::from_fn(|direction| tag_for(name, direction)),
        });
        Animation {
            auto_tags,
            current_auto_tag: None,
            playing: None,
            held_frame: None,
            is_mirrored: None,
            repeated: None,
            since: now,
        }
    }

    fn has_auto_tags(&self) -> bool {
        self.auto_tags.as_flattened().iter().any(Option::is_some)
    }
}

/// Returns the frames of one cycle of a tag, for the given looping mode.
fn sequence(tag: &Tag, looping: Looping) -> Vec<usize> {
    let back = || tag.frames.iter().rev().skip(1).copied();
    match (looping, tag.pingpong) {
        (Looping::Repeat, false) => tag.frames.clone(),
        (Looping::Repeat | Looping::PingPong, _) => {
            tag.frames.iter().copied().chain(back().take(tag.frames.len().saturating_sub(2))).collect()
        }
        (Looping::Once, pingpong) => {
            let cycle = sequence(tag, Looping::Repeat);
            let passes = tag.passes.map(|passes| passes as usize);
            let length = tag.frames.len();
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

/// Finds the tag with this name and direction, or else the mirrored tag of the opposite direction.
fn tag_toward(sheet: &Sheet, name: &str, direction: usize) -> Option<(usize, bool)> {
    let own = |direction: usize| sheet.tag(&format!("{name}_{}", DIRECTIONS[direction]));
    let mirrored = || own((direction + 2) % 4).filter(|_| direction.is_multiple_of(2)).map(|tag| (tag, true));
    own(direction).map(|tag| (tag, false)).or_else(mirrored)
}

fn direction_of(facing: DVec2) -> usize {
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
    let animated = sprite.as_ref().filter(|(_, sheet)| sheet.frames.len() > 1 || !sheet.tags.is_empty());
    let now = time.now_for(entities, id);
    let animation = animated.map(|(_, sheet)| Box::new(Animation::new(sheet, now)));
    let has_auto_tags = animation.as_ref().is_some_and(|it| it.has_auto_tags()) && entities[id].alive;
    let art = entities[id].art.edit();
    art.sprite = sprite;
    art.animation = animation;
    if has_auto_tags {
        entities.active.animated.insert(id);
        choose_auto_tag(entities, time, crowd, id);
    } else {
        entities.active.animated.remove(&id);
    }
}

pub fn animation_mut(entities: &mut Entities, id: EntityId) -> Option<&mut Animation> {
    entities[id].art.get_mut()?.animation.as_deref_mut()
}

fn choose_auto_tag(entities: &mut Entities, time: &Time, crowd: &Crowd, id: EntityId) {
    if entities.local_scale(id) == 0.0 {
        return;
    }
    let walks = is_walking(entities, time, crowd, id);
    let facing = entities.place(id).facing;
    let now = time.now_for(entities, id);
    let Some(animation) = animation_mut(entities, id) else { return };
    let sideways = if facing.x < 0.0 { 2 } else { 0 };
    let tag_for = |state: usize| {
        animation.auto_tags[state][direction_of(facing)].or(animation.auto_tags[state][sideways])
    };
    let wanted = tag_for(walks.into()).or(tag_for((!walks).into()));
    let idles_with_walk_tag = !walks && tag_for(0).is_none();
    if animation.current_auto_tag.map(|(tag, _)| tag) != wanted {
        animation.held_frame = animation.held_frame.filter(|_| animation.current_auto_tag.is_none());
        animation.current_auto_tag = wanted.map(|tag| (tag, now));
    } else if idles_with_walk_tag {
        animation.current_auto_tag = wanted.map(|tag| (tag, now));
    }
}

/// Returns whether the entity moves by itself. Being carried does not count as walking.
fn is_walking(entities: &Entities, time: &Time, crowd: &Crowd, id: EntityId) -> bool {
    let entity = &entities[id];
    let place = entities.place(id);
    match &entity.body {
        Some(body) if entity.moving.is_none() => {
            let own = if body.gravity == 0.0 { body.velocity } else { body.velocity.with_y(0.0) };
            own != DVec2::ZERO
        }
        _ => crowd
            .appears_to_walk(id, time.tick)
            .unwrap_or(place.step_tick == entities.tick && place.step.length_squared() > 1e-12),
    }
}

pub fn choose_auto_tags(entities: &mut Entities, time: &Time, crowd: &Crowd) {
    if time.is_frozen() {
        return;
    }
    let animated = std::mem::take(&mut entities.active.animated);
    animated.iter().for_each(|id| choose_auto_tag(entities, time, crowd, *id));
    entities.active.animated = animated;
}

/// Repeats a tag instead of the automatic tags, or with `None` stops repeating. Setting the same tag again
/// changes nothing.
pub fn repeat_animation(entities: &mut Entities, time: &Time, id: EntityId, tags: Option<DirectionalTags>) {
    let now = time.now_for(entities, id);
    if let Some(animation) = animation_mut(entities, id).filter(|it| it.repeated.map(|(old, _)| old) != tags)
    {
        animation.repeated = tags.map(|tags| (tags, now));
        animation.held_frame = None;
    }
}

pub(super) fn begin_animation(entities: &mut Entities, playing: &Playing, cue: CueId) {
    if let Some(animation) = animation_mut(entities, playing.entity) {
        animation.playing = Some(cue);
        animation.is_mirrored = playing.is_mirrored;
    }
}

/// Holds the frame that a cue ended on, unless an automatic or repeated tag takes over again.
pub(super) fn end_animation(entities: &mut Entities, time: &Time, cues: &Cues, id: EntityId, cue: CueId) {
    if entities.is_alive(id) && animation_mut(entities, id).is_some_and(|it| it.playing == Some(cue)) {
        let last = current_frame(entities, time, cues, &entities[id]).0;
        if let Some(animation) = animation_mut(entities, id) {
            let stays = !animation.has_auto_tags() && animation.repeated.is_none();
            animation.playing = None;
            animation.held_frame = stays.then_some(last);
            animation.is_mirrored.take_if(|_| !stays);
        }
    }
}

/// Returns the tag that the entity's sprite is playing.
pub fn current_tag<'a>(entities: &Entities, cues: &Cues, entity: &'a Entity) -> Option<&'a Tag> {
    let (sheet, animation) = (entity.sheet()?, entity.art.animation.as_deref()?);
    let playing = animation.playing.and_then(|cue| cues.get(cue)).map(|cue| &cue.kind);
    let tag = match (playing, animation.held_frame, &animation.repeated) {
        (Some(CueKind::Animation(playing)), ..) => playing.tag,
        (_, Some(_), _) => return None,
        (_, _, Some((tags, _))) => Animation::tag_for_facing(tags, entities.place(entity.id).facing).0,
        _ => animation.current_auto_tag?.0.0,
    };
    sheet.tags.get(tag)
}

/// Returns the index of the entity's frame in its sheet, and whether the frame is mirrored.
pub fn current_frame(entities: &Entities, time: &Time, cues: &Cues, entity: &Entity) -> (usize, bool) {
    let (Some(sheet), Some(animation)) = (entity.sheet(), entity.art.animation.as_deref()) else {
        return (0, false);
    };
    let auto_mirrored = animation.current_auto_tag.is_some_and(|((_, mirrored), _)| mirrored);
    let mirrored = animation.is_mirrored.unwrap_or(auto_mirrored);
    if let Some(cue) = animation.playing.and_then(|cue| cues.get(cue))
        && let CueKind::Animation(playing) = &cue.kind
    {
        return (playing.frame(), mirrored);
    }
    let now = time.now_for(entities, entity.id);
    if let (None, Some((tags, since))) = (animation.held_frame, &animation.repeated) {
        let (tag, mirrored) = Animation::tag_for_facing(tags, entities.place(entity.id).facing);
        let frames = sequence(&sheet.tags[tag], Looping::Repeat);
        return (sheet.frame_at(frames.into_iter(), now - since), mirrored.unwrap_or(auto_mirrored));
    }
    let frame = match (animation.held_frame, animation.current_auto_tag) {
        (Some(frame), _) => frame,
        (None, Some(((tag, _), since))) => {
            sheet.frame_at(sequence(&sheet.tags[tag], Looping::Repeat).into_iter(), now - since)
        }
        (None, None) if sheet.tags.is_empty() => sheet.frame_at(0..sheet.frames.len(), now - animation.since),
        (None, None) => 0,
    };
    (frame, mirrored)
}

/// Puts a sheet that has the same frames with other durations in the place of `old`. Animations go on from their time.
pub fn retime(entities: &mut Entities, cues: &mut Cues, old: &Rc<Sheet>, new: &Rc<Sheet>) {
    let replace = |sheet: &mut Rc<Sheet>| Rc::ptr_eq(sheet, old).then(|| *sheet = new.clone()).is_some();
    for id in entities.living().map(|entity| entity.id).collect::<Vec<_>>() {
        for layer in super::parallax::parallax_mut(entities, id).into_iter().flat_map(|it| &mut it.layers) {
            if let super::ParallaxImage::Sprite(sheet) = &mut layer.image {
                replace(sheet);
            }
        }
        let Some(art) = entities[id].art.get_mut() else { continue };
        if art.sprite.as_mut().is_some_and(|(_, sheet)| replace(sheet))
            && let Some(cue) = art.animation.as_ref().and_then(|animation| cues.get_mut(animation.playing?))
            && let CueKind::Animation(playing) = &mut cue.kind
        {
            playing.retime(new, cue.elapsed);
            cue.seconds = playing.seconds();
            cue.elapsed = cue.elapsed.min(cue.seconds);
        }
    }
    for kind in cues.kinds_mut() {
        if let CueKind::Speech(line) = kind {
            line.portrait.as_mut().map(replace);
        }
    }
}
