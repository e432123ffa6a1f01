//! Effects: particles and afterimages. They are only seen, so nothing else in the world reads them, and they are
//! not part of its hash.

mod particles;

use std::collections::BTreeMap;
use std::rc::Rc;

use glam::DVec2;

pub use particles::{Emission, ParticleOptions, Particles};

use super::picture::{self, DrawItem, DrawOrder};
use super::{EntityId, Stream, Time, World, placement};
use crate::content::Color;
use crate::motion::INSTANT;

/// When there are more effects than this, or one has more afterimages, the oldest ends early.
const MAX_EFFECTS: usize = 10_000;
const MAX_AFTERIMAGES: usize = 1000;
/// Effects that have ended are dropped once in this many ticks.
const PRUNE_INTERVAL: u64 = 16;

#[derive(Clone)]
pub struct Afterimages {
    pub life: f64,
    /// A colour makes each copy a silhouette.
    pub color: Option<Color>,
    /// Each with the time at which it was left, oldest first. Their transforms do not include the view.
    pub copies: Vec<(f64, DrawOrder, Rc<[DrawItem]>)>,
    /// How many earlier copies have been dropped.
    pub dropped: u64,
}

#[derive(Clone)]
pub enum Content {
    Particles(Particles),
    Afterimages(Afterimages),
}

#[derive(Clone)]
pub struct Effect {
    pub content: Content,
    pub is_on_hud: bool,
}

/// An entity that adds to an effect as time passes.
#[derive(Clone)]
struct Emitter {
    effect: u64,
    entity: EntityId,
    /// In the entity's local space.
    offset: DVec2,
    /// Particles or copies per second.
    rate: f64,
    /// How many have been due so far, with a fraction.
    due: f64,
    is_suspended: bool,
}

#[derive(Clone, Default)]
pub struct Effects {
    /// By number, which counts up.
    all: BTreeMap<u64, Effect>,
    added: u64,
    /// The tick in which the last seed was needed, and the stream of that tick's seeds.
    seeds: Option<(u64, Stream)>,
    /// By the serial of the emitter's action.
    emitters: BTreeMap<u64, Emitter>,
}

impl Effect {
    /// Effects on the HUD go on in a pause.
    pub fn clock(is_on_hud: bool, time: &Time) -> f64 {
        if is_on_hud { time.elapsed() } else { time.now() }
    }

    /// Drops what has ended by now, and returns whether anything is left.
    fn prune(&mut self, time: &Time) -> bool {
        let now = Effect::clock(self.is_on_hud, time);
        match &mut self.content {
            Content::Particles(Particles { options, emissions, .. }) => {
                emissions
                    .drain(..emissions.partition_point(|it| it.to.0 + options.life.1 < now - time.step()));
                !emissions.is_empty()
            }
            Content::Afterimages(Afterimages { life, copies, dropped, .. }) => {
                let ended = copies.partition_point(|(born, ..)| born + *life < now);
                *dropped +=
                    copies.drain(..ended.max(copies.len().saturating_sub(MAX_AFTERIMAGES))).len() as u64;
                !copies.is_empty()
            }
        }
    }
}

impl Effects {
    /// Oldest first, each with its number.
    pub fn iter(&self) -> impl DoubleEndedIterator<Item = (u64, &Effect)> {
        self.all.iter().map(|(number, effect)| (*number, effect))
    }

    pub fn copy_size(&self) -> usize {
        let items = |effect: &Effect| match &effect.content {
            Content::Particles(particles) => particles.emissions.len(),
            Content::Afterimages(afterimages) => afterimages.copies.len(),
        };
        self.all.values().map(|effect| size_of::<Effect>() + items(effect) * size_of::<Emission>()).sum()
    }

    fn add(&mut self, content: Content, is_on_hud: bool) -> u64 {
        if self.all.len() >= MAX_EFFECTS + self.emitters.len() {
            let has_emitter = |number: &&u64| self.emitters.values().any(|it| it.effect == **number);
            self.all
                .keys()
                .find(|number| !has_emitter(number))
                .copied()
                .map(|oldest| self.all.remove(&oldest));
        }
        self.added += 1;
        self.all.insert(self.added, Effect { content, is_on_hud });
        self.added
    }

    pub fn set_suspended(&mut self, serial: u64, is_suspended: bool) {
        self.emitters.entry(serial).and_modify(|emitter| emitter.is_suspended = is_suspended);
    }

    /// Stops an emitter. What it has left lives on.
    pub fn stop(&mut self, serial: u64) {
        self.emitters.remove(&serial);
    }
}

/// The seed depends only on the tick and on that tick's earlier effects, so an edit leaves later effects alone.
fn new_particles(world: &mut World, options: ParticleOptions) -> Particles {
    let tick = world.time.tick;
    let (_, seeds) =
        world.effects.seeds.take().filter(|(of, _)| *of == tick).unwrap_or((tick, Stream::new(tick)));
    let (_, seeds) = world.effects.seeds.insert((tick, seeds));
    Particles { options: Rc::new(options), seed: seeds.next_u64(), emissions: Vec::new() }
}

pub fn burst(world: &mut World, options: ParticleOptions, pos: DVec2, count: u32, is_on_hud: bool) {
    let at = (Effect::clock(is_on_hud, &world.time), pos);
    let mut particles = new_particles(world, options);
    particles.emissions.push(Emission { first: 0, count, from: at, to: at });
    world.effects.add(Content::Particles(particles), is_on_hud);
}

fn add_emitter(world: &mut World, serial: u64, entity: EntityId, offset: DVec2, rate: f64, content: Content) {
    // The first afterimage is left at once.
    let due = if matches!(content, Content::Afterimages(_)) { 1.0 } else { 0.0 };
    let effect = world.effects.add(content, world.entities.is_hud(entity));
    world.effects.emitters.insert(serial, Emitter { effect, entity, offset, rate, due, is_suspended: false });
    if due > 0.0 {
        leave_afterimage(world, effect, entity);
    }
}

/// `serial` is that of the action which stops the stream.
pub fn start_stream(
    world: &mut World,
    serial: u64,
    entity: EntityId,
    offset: DVec2,
    rate: f64,
    options: ParticleOptions,
) {
    let particles = new_particles(world, options);
    add_emitter(world, serial, entity, offset, rate, Content::Particles(particles));
}

pub fn start_afterimages(
    world: &mut World,
    serial: u64,
    entity: EntityId,
    every: f64,
    life: f64,
    color: Option<Color>,
) {
    let afterimages = Afterimages { life, color, copies: Vec::new(), dropped: 0 };
    add_emitter(world, serial, entity, DVec2::ZERO, 1.0 / every, Content::Afterimages(afterimages));
}

fn leave_afterimage(world: &mut World, effect: u64, entity: EntityId) {
    let (order, items) = picture::copy_of(world, entity);
    if let Some(Effect { content: Content::Afterimages(afterimages), is_on_hud }) =
        world.effects.all.get_mut(&effect)
    {
        afterimages.copies.push((Effect::clock(*is_on_hud, &world.time), order, items));
    }
}

fn emit(world: &mut World, emitter: &mut Emitter) {
    let Emitter { entity, offset, rate, .. } = *emitter;
    if emitter.is_suspended || !(world.time.moves_bodies || world.entities.is_hud(entity)) {
        return;
    }
    let first = (emitter.due + INSTANT) as u64;
    emitter.due += rate * world.time.step_for(&world.entities, entity);
    let count = ((emitter.due + INSTANT) as u64 - first) as u32;
    match world.effects.all.get_mut(&emitter.effect).filter(|_| count > 0) {
        Some(Effect { content: Content::Particles(particles), is_on_hud }) => {
            let now = Effect::clock(*is_on_hud, &world.time);
            let step = world.time.step_around(&world.entities, entity);
            let pos = world.entities.transform(entity).transform_point(offset);
            // The velocity leaves out a teleport, which must not draw a line of particles.
            let from = pos - placement::velocity_at(&world.entities, &world.time, entity, pos) * step;
            particles.emissions.push(Emission { first, count, from: (now - step, from), to: (now, pos) });
        }
        Some(_) => leave_afterimage(world, emitter.effect, entity),
        None => {}
    }
}

/// Must be called at the end of each tick.
#[inline]
pub fn update_effects(world: &mut World) {
    if world.effects.all.is_empty() {
        return;
    }
    let mut emitters = std::mem::take(&mut world.effects.emitters);
    emitters.values_mut().for_each(|emitter| emit(world, emitter));
    if world.time.tick.is_multiple_of(PRUNE_INTERVAL) {
        let mut emitting: Vec<u64> = emitters.values().map(|emitter| emitter.effect).collect();
        emitting.sort_unstable();
        world
            .effects
            .all
            .retain(|number, effect| effect.prune(&world.time) || emitting.binary_search(number).is_ok());
    }
    world.effects.emitters = emitters;
}
