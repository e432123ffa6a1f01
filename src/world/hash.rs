//! The world's hash: equal for two runs exactly when all that a player could tell apart is.

use glam::DVec2;
use xxhash_rust::xxh3::Xxh3;

use super::{Entity, Physics, Shape, Show, World};

/// Takes store hashes, so what goes into one, and in which order, is part of their format.
#[derive(Default)]
pub struct Fingerprint {
    hasher: Xxh3,
    /// What has not gone into the hasher yet, which is slow to take a few bytes at a time.
    pending: Vec<u8>,
}

impl Fingerprint {
    #[inline]
    pub fn whole(&mut self, whole: u64) {
        self.pending.extend_from_slice(&whole.to_le_bytes());
    }

    pub fn numbers(&mut self, numbers: &[f64]) {
        numbers
            .iter()
            .for_each(|number| self.whole(if number.is_nan() { 1 } else { (number + 0.0).to_bits() }));
    }

    pub fn points(&mut self, points: &[DVec2]) {
        points.iter().for_each(|point| self.numbers(&point.to_array()));
    }

    pub fn bytes(&mut self, bytes: &[u8]) {
        self.whole(bytes.len() as u64);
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

impl World {
    pub fn hash_entity(&self, entity: &Entity, hash: &mut Fingerprint) {
        let (place, frame) = (self.entities.place(entity.id), self.frame(entity.id));
        let words = [entity.name(), entity.sprite_name(), entity.text().map(|(text, _)| &**text)];
        words
            .into_iter()
            .chain(entity.names.tags.iter().map(|tag| Some(&**tag)))
            .for_each(|word| hash.bytes(word.unwrap_or("").as_bytes()));
        hash.points(&[
            place.pos,
            place.facing,
            frame.origin,
            entity.size(),
            entity.art.anchor,
            entity.hit_area().size(),
        ]);
        hash.numbers(&[
            place.speed,
            frame.angle,
            frame.scale,
            entity.z,
            entity.looks.alpha,
            entity.extras.radius,
        ]);
        hash.numbers(&entity.looks.color.0);
        let flags = [
            entity.visible,
            entity.hud,
            entity.is_wall(),
            entity.flip.x,
            entity.flip.y,
            entity.moving.is_some(),
        ];
        hash.bytes(&flags.map(u8::from));
        hash.whole(self.frame_shown(entity).0 as u64);
        match &entity.art.shape {
            Some(Shape::Polygon(outline)) => hash.points(&outline.points),
            shape => hash.whole(matches!(shape, Some(Shape::Circle)).into()),
        }
        if let Some(body) = &entity.body {
            hash.numbers(&[body.velocity.x, body.velocity.y, body.gravity]);
            let Physics { bounce, friction, step, pushable } = body.physics;
            if body.physics != Physics::default() {
                hash.numbers(&[bounce, friction, step, pushable.into()]);
            }
        }
        if entity.extras.is_intangible {
            hash.whole(0);
        }
        if let Some(stream) = &entity.stream {
            hash.whole(stream.clone().bits());
        }
        if let Some(tiles) = &entity.extras.tiles {
            hash.whole(tiles.fingerprint());
        }
        entity
            .extras
            .parallax
            .iter()
            .flat_map(|parallax| &parallax.layers)
            .for_each(|layer| hash.points(&[layer.offset]));
    }

    /// All but the entities that scripts spawned.
    pub fn hash_rest(&self, hash: &mut Fingerprint) {
        hash.whole(self.tick);
        hash.whole(self.random.scene.clone().bits());
        hash.numbers(&[self.time(), self.clock.time(), self.clock.scale(), self.camera.zoom]);
        hash.numbers(&self.cues.veil().0);
        self.hash_entity(&self.entities[self.camera.id], hash);
        for (_, cue) in self.cues.iter() {
            match &cue.show {
                Show::Speech { text, .. } | Show::Sound { file: text, .. } => hash.bytes(text.as_bytes()),
                Show::Choice { options, .. } => {
                    options.iter().flatten().for_each(|text| hash.bytes(text.as_bytes()))
                }
                Show::Fade { .. } | Show::Shake { .. } | Show::Animation { .. } => {}
            }
        }
    }
}
