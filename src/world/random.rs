//! Random streams: one for the scene, one for each name that `game.random` is given, and one for each entity that uses random numbers.

use rand_xoshiro::Xoshiro256StarStar;
use rand_xoshiro::rand_core::{Rng, SeedableRng};
use rustc_hash::FxHashMap;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::{Entities, EntityId};

#[derive(Clone)]
pub struct Stream(Xoshiro256StarStar);

impl Stream {
    pub fn new(seed: u64) -> Stream {
        Stream(Xoshiro256StarStar::seed_from_u64(seed))
    }

    pub fn next_u64(&mut self) -> u64 {
        self.0.next_u64()
    }

    /// Returns a number in the range `0.0..1.0`.
    pub fn next_f64(&mut self) -> f64 {
        (self.next_u64() >> 11) as f64 / (1u64 << 53) as f64
    }

    pub fn between(&mut self, (low, high): (f64, f64)) -> f64 {
        if low == high { low } else { low + (high - low) * self.next_f64() }
    }

    /// Returns an integer in the range `0..=max`.
    pub fn up_to(&mut self, max: u64) -> u64 {
        ((u128::from(self.next_u64()) * (u128::from(max) + 1)) >> 64) as u64
    }
}

pub const MAX_NAMED_STREAMS: usize = 100_000;

#[derive(Clone)]
pub struct Streams {
    seed: u64,
    pub scene: Stream,
    /// How many entities have been given a stream under each identity.
    counts: FxHashMap<u64, u64>,
    /// By the hash of the name.
    named: FxHashMap<u64, Stream>,
}

impl Streams {
    pub fn new(seed: i64) -> Streams {
        Streams {
            seed: seed as u64,
            scene: Stream::new(seed as u64),
            counts: FxHashMap::default(),
            named: FxHashMap::default(),
        }
    }

    /// Returns `None` at the limit on named streams.
    pub fn named(&mut self, name_hash: u64) -> Option<&mut Stream> {
        let fits = self.named.len() < MAX_NAMED_STREAMS || self.named.contains_key(&name_hash);
        let seed = xxh3_64_with_seed(&name_hash.to_le_bytes(), !self.seed);
        fits.then(|| self.named.entry(name_hash).or_insert_with(|| Stream::new(seed)))
    }

    fn next_for(&mut self, identity: &[u8]) -> Stream {
        let identity = xxh3_64_with_seed(identity, self.seed);
        let count = self.counts.entry(identity).or_default();
        *count += 1;
        Stream::new(xxh3_64_with_seed(&count.to_le_bytes(), identity))
    }

    /// Returns an entity's stream. On first use, the stream is seeded by the entity's name, or else by
    /// `kind`.
    pub fn stream_as<'a>(&mut self, entities: &'a mut Entities, id: EntityId, kind: &[u8]) -> &'a mut Stream {
        let entity = &mut entities[id];
        let identity = entity.names.name.as_deref().map_or(kind, str::as_bytes);
        entity.stream.get_or_insert_with(|| Box::new(self.next_for(identity)))
    }

    pub fn stream_of<'a>(&mut self, entities: &'a mut Entities, id: EntityId) -> &'a mut Stream {
        self.stream_as(entities, id, b"")
    }
}
