//! What scripts have made: entities' tables and fields, behaviors, cutscenes, dialogue, listeners, tweens, modules and
//! tests.

pub mod backlog;
pub mod backtraces;
pub mod behaviors;
pub mod console;
pub mod cutscenes;
pub mod dialogue;
pub mod drawings;
pub mod entity_tables;
pub mod events;
pub mod fields;
pub mod garbage;
pub mod input;
pub mod inspect;
pub mod languages;
pub mod leaving;
pub mod missing_glyphs;
pub mod modules;
pub mod moves;
pub mod saved_games;
pub mod seeding;
pub mod skipping;
pub mod spawning;
pub mod testing;
pub mod tool_notes;
pub mod tracing;
pub mod tweens;
pub mod updates;
pub mod waiters;
pub mod warnings;

pub use behaviors::{Behavior, state_names};
pub use cutscenes::{Cutscene, Playback};
pub use fields::{DIRECTIONS, Field};
pub use inspect::Inspection;
pub use modules::{DIALOGUE, EFFECTS, LIBRARIES, check_module, compile};
pub use seeding::Functions;
pub use testing::TestCase;
pub use tweens::{Channel, Claim, Tween, ValueFormat};
pub use waiters::Waiter;

use rustc_hash::FxHashMap;

use crate::action::ActionId;
use crate::content::Problem;
use crate::lua::Ref;
use crate::world::EntityId;

/// The data of each feature.
#[derive(Clone, Default)]
pub struct ScriptObjects {
    pub entities: entity_tables::EntityTables,
    /// The moves that have started since code last yielded, each with the seconds of this tick that remain for it.
    pub new_moves: Vec<(EntityId, ActionId, f64)>,
    pub updaters: updates::Updaters,
    pub identities: seeding::Identities,
    pub cutscenes: cutscenes::Cutscenes,
    pub skips: skipping::Skips,
    pub dialogue: dialogue::Dialogue,
    pub translator: languages::Translator,
    pub drawings: drawings::Drawings,
    pub leaving: leaving::Leaving,
    pub missing_glyphs: missing_glyphs::MissingGlyphs,
    pub listeners: events::Listeners,
    pub backlog: backlog::Backlog,
    pub tweens: tweens::Tweens,
    pub modules: modules::Modules,
    pub tests: testing::Tests,
    pub garbage: garbage::Garbage,
    pub warnings: warnings::Warnings,
    /// The error of the last console command that failed.
    pub failed_command: Option<Problem>,
    pub failure: Option<Box<backtraces::Failure>>,
    /// The debugger's compiled expressions and the functions that it holds, by name. Only a copy of the world has any.
    pub debugger_values: FxHashMap<String, Ref>,
}

impl ScriptObjects {
    pub fn copy_size(&self) -> usize {
        self.entities.copy_size() + self.tweens.count() * 400
    }
}
