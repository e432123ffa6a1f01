//! Gives each inline behavior an identity, which replaces a file name when its entities' random streams are seeded.

use rustc_hash::FxHashMap;
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use crate::content::{Assets, Files};
use crate::lua::Value;
use crate::take::Seeding;

/// A file, with the first and last line of a function in it.
type Definition = (String, u32, u32);

/// The functions of a behavior that is being defined.
#[derive(Default)]
pub struct Functions(Vec<(Definition, u64)>);

impl Functions {
    pub fn add(&mut self, function: Value) {
        self.0.extend(function.definition().zip(function.code_id()));
    }
}

#[derive(Clone, Default)]
pub struct Identities {
    seeding: Seeding,
    /// For each file, the order number of each behavior, keyed by the code ids of the behavior's functions.
    orders: FxHashMap<String, FxHashMap<Vec<u64>, u64>>,
    texts: FxHashMap<Definition, u64>,
}

impl Identities {
    /// Resets the numbering for a file that is about to run, perhaps not for the first time.
    pub fn start_over(&mut self, file: &str) {
        self.orders.remove(file);
    }

    pub fn forget_texts(&mut self) {
        self.texts.clear();
    }

    /// Whether a comment inside a behavior changes its entities' random streams.
    pub fn depend_on_text(&self) -> bool {
        self.seeding == Seeding::ByText
    }

    pub fn set_seeding(&mut self, seeding: Seeding) {
        self.seeding = seeding;
    }

    /// Behaviors that are made from the same code, as in a loop, have one identity.
    pub fn identity(&mut self, assets: &Assets, Functions(functions): Functions) -> u64 {
        let Identities { seeding, orders, texts } = self;
        match (seeding, functions.first()) {
            (_, None) => 0,
            (Seeding::ByOrder, Some(((file, ..), _))) => {
                let order = orders.entry(file.clone()).or_default();
                let next = order.len() as u64;
                let key = order.entry(functions.iter().map(|(_, code)| *code).collect()).or_insert(next);
                xxh3_64_with_seed(file.as_bytes(), 1 + *key)
            }
            (Seeding::ByText, Some(_)) => functions.into_iter().fold(0, |identity: u64, (key, _)| {
                let text = texts.entry(key).or_insert_with_key(|key| text_hash(key, &assets.files));
                identity.rotate_left(7) ^ *text
            }),
        }
    }
}

/// Hashes the source lines of a function, ignoring whitespace.
fn text_hash((file, first, last): &Definition, files: &Files) -> u64 {
    let text = files.text(file).unwrap_or_default();
    let lines = text.lines().take(*last as usize).skip((*first as usize).saturating_sub(1));
    xxh3_64(lines.flat_map(str::split_whitespace).collect::<String>().as_bytes())
}
