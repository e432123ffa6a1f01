//! A saved moment: a take of one scene, up to the call that saved it.

use serde::{Deserialize, Serialize};

use super::records::{self, Encoder, Record};
use super::{Position, Progress, Scene, Take};
use crate::content::{BaseFiles, Blob, Changes, Layout};

/// The limit on a moment's length. A forged moment could otherwise take days to load.
const MAX_SECONDS: f64 = 100.0 * 3600.0;

pub struct Moment {
    /// The version of the rules that the moment was played under.
    pub rules: u32,
    /// The game's scripts and settings, and the assets that the scene used, as the scene began with them.
    pub files: Changes,
    /// The scene's start has no slots, since its events and `listed` hold all that scripts learned about the
    /// slots.
    pub scene: Scene,
    pub listed: Vec<Listed>,
    /// If `None`, the moment only carries the files for a plain save in a scene that the game no longer has.
    pub checkpoint: Option<Checkpoint>,
}

/// What `game.saves` returned for a slot, from the saved-game call `call` on.
#[derive(Clone)]
pub struct Listed {
    pub call: u64,
    pub slot: String,
    pub progress: Option<Progress>,
}

/// The call that saved a moment.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Checkpoint {
    /// The call's number among the scene's saved-game calls.
    pub call: u64,
    /// The world's hash at that call. A saved game of version 1 has none.
    pub hash: Option<u64>,
}

impl Moment {
    /// The result shares memory with the `similar` blobs wherever their contents match.
    pub fn encode<'a>(self, similar: impl IntoIterator<Item = &'a Blob>) -> Blob {
        let base_files = BaseFiles::stored(Layout::Folder, self.files);
        let take = Take { base_files, rules: self.rules, scenes: vec![self.scene], played: Position::END };
        let mut encoder = Encoder::default();
        let mut records = encoder.new_records(&take);
        for listed in self.listed {
            encoder.add_listed(listed, &mut records);
        }
        records.extend(self.checkpoint.map(Record::Checkpoint));
        Blob::new(&postcard::to_stdvec(&records).expect("records are plain data"), similar)
    }

    pub fn decode(blob: &Blob) -> Option<Moment> {
        let mut records = Vec::new();
        records::decode(&blob.to_vec(), &mut records)?;
        let records::Contents { take, listed, checkpoint, .. } = records::assemble(records)?;
        let [scene] = <[Scene; 1]>::try_from(take.scenes).ok()?;
        let is_valid = scene.start.load.is_none() && scene.ticks as f64 / scene.start.rate <= MAX_SECONDS;
        let files = take.base_files.known().clone();
        is_valid.then_some(Moment { rules: take.rules, files, scene, listed, checkpoint })
    }

    /// The moment's files, with the edits that were made during its scene.
    pub fn final_files(&self) -> Changes {
        let mut files = self.files.clone();
        files.extend(self.scene.edits().flat_map(|(_, changes)| changes.clone()));
        files
    }
}
