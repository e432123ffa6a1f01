//! The world's hash, which is equal for two runs exactly when a player could not tell them apart.

use glam::DVec2;
use xxhash_rust::xxh3::Xxh3;

use super::{CueKind, Cues, Entities, Entity, EntityId, Persistent, Physics, Shape, Time, World, animation};

/// Takes store hashes, so the hashed values and their order are part of the take format.
#[derive(Default)]
pub struct WorldHasher {
    hasher: Xxh3,
    /// A buffer in front of the hasher, which is slow when it gets only a few bytes at a time.
    pending: Vec<u8>,
}

impl WorldHasher {
    #[inline]
    pub fn integer(&mut self, integer: u64) {
        self.pending.extend_from_slice(&integer.to_le_bytes());
    }

    pub fn numbers(&mut self, numbers: &[f64]) {
        numbers
            .iter()
            .for_each(|number| self.integer(if number.is_nan() { 1 } else { (number + 0.0).to_bits() }));
    }

    pub fn points(&mut self, points: &[DVec2]) {
        points.iter().for_each(|point| self.numbers(&point.to_array()));
    }

    pub fn bytes(&mut self, bytes: &[u8]) {
        self.integer(bytes.len() as u64);
        self.pending.extend_from_slice(bytes);
        if self.pending.len() > 4096 {
            self.hasher.update(&self.pending);
            self.pending.clear();
        }
    }

    pub fn finish(mut self) -> u64 {
        self.hasher.update(&self.pending);
        self.hasher.digest()
    }
}

pub fn hash_entity(entities: &Entities, time: &Time, cues: &Cues, entity: &Entity, hash: &mut WorldHasher) {
    let place = entities.place(entity.id);
    let transform = entities.transform(entity.id);
    let strings = [entity.name(), entity.sprite_name(), entity.text().map(|(text, _)| &**text)];
    strings
        .into_iter()
        .chain(entity.names.tags.iter().map(|tag| Some(&**tag)))
        .for_each(|string| hash.bytes(string.unwrap_or("").as_bytes()));
    hash.points(&[
        place.pos,
        place.facing,
        transform.origin,
        entity.size(),
        entity.art.anchor,
        entity.local_hitbox().size(),
    ]);
    hash.numbers(&[
        place.speed,
        transform.angle,
        transform.scale,
        entity.z,
        entity.appearance.alpha,
        entity.extras.radius,
    ]);
    hash.numbers(&entity.appearance.color.0);
    let flags =
        [entity.visible, entity.hud, entity.is_wall(), entity.flip.x, entity.flip.y, entity.moving.is_some()];
    hash.bytes(&flags.map(u8::from));
    hash.integer(animation::current_frame(entities, time, cues, entity).0 as u64);
    match &entity.art.shape {
        Some(Shape::Polygon(outline)) => hash.points(&outline.points),
        shape => hash.integer(matches!(shape, Some(Shape::Circle)).into()),
    }
    if let Some(body) = &entity.body {
        hash.numbers(&[body.velocity.x, body.velocity.y, body.gravity]);
        let Physics { bounce, friction, step, pushable } = body.physics;
        if body.physics != Physics::default() {
            hash.numbers(&[bounce, friction, step, pushable.into()]);
        }
    }
    if entity.art.border != 0.0 {
        hash.numbers(&[entity.art.border]);
    }
    if entities.local_scale(entity.id) != 1.0 {
        hash.numbers(&[entities.local_scale(entity.id)]);
    }
    if entity.extras.is_intangible {
        hash.integer(0);
    }
    if let Some(stream) = &entity.stream {
        hash.integer(stream.clone().next_u64());
    }
    if let Some(tiles) = &entity.extras.tiles {
        hash.integer(tiles.fingerprint());
    }
    for layer in entity.extras.parallax.iter().flat_map(|parallax| &parallax.layers) {
        hash.points(&[layer.offset]);
    }
}

/// Hashes everything except the entities that scripts spawned.
pub fn hash_globals(world: &World, hash: &mut WorldHasher) {
    hash.integer(world.time.tick);
    hash.integer(world.random.scene.clone().next_u64());
    hash.numbers(&[
        world.time.played(),
        world.entities.clock.time(),
        world.entities.clock.scale(),
        world.camera.zoom,
    ]);
    hash.numbers(&world.cues.fade_color().0);
    hash_entity(&world.entities, &world.time, &world.cues, &world.entities[EntityId::CAMERA], hash);
    if world.time.speed != 1.0 || world.time.now() != world.time.played() {
        hash.numbers(&[world.time.speed, world.time.now()]);
    }
    if world.persistent != Persistent::default() {
        hash.bytes(&postcard::to_stdvec(&world.persistent).expect("it is plain data"));
    }
    for (_, cue) in world.cues.iter() {
        match &cue.kind {
            CueKind::Speech(line) => {
                hash.bytes(line.content.rich.text.as_bytes());
                if line.is_gradual() {
                    hash.integer(line.visible_text(cue.elapsed).len() as u64);
                }
            }
            CueKind::Sound(sound) => hash.bytes(sound.file.as_bytes()),
            CueKind::Choice(choice) => {
                choice.options.iter().for_each(|it| hash.bytes(it.content.rich.text.as_bytes()))
            }
            CueKind::Flash { color, .. } => hash.numbers(&color.0),
            CueKind::Freeze { .. } => hash.numbers(&[cue.seconds - cue.elapsed]),
            CueKind::Fade { .. } | CueKind::Shake { .. } | CueKind::Animation(_) | CueKind::Squash { .. } => {
            }
        }
    }
}
