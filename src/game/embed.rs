//! The public interface with which a Rust program ticks a game, gives it input and reads its world.

use super::{Exit, Game, Output};
use crate::content::{Key, Problem, did_you_mean};
use crate::script::Value;
use crate::script::objects::inspect;
use crate::take::Event;
use crate::world::{EntityId, UserInput, WorldHasher, input, placement};

/// A view of one entity of a [`Game`].
#[derive(Clone, Copy)]
pub struct Entity<'a> {
    game: &'a Game,
    pub(crate) id: EntityId,
}

impl<'a> Entity<'a> {
    /// The entity's `name`.
    pub fn name(&self) -> Option<&'a str> {
        self.game.world().entities[self.id].name()
    }

    /// Whether the entity has this tag.
    pub fn has(&self, tag: &str) -> bool {
        self.game.world().entities[self.id].has_tag(tag)
    }

    /// The entity's `world_pos`.
    pub fn pos(&self) -> [f64; 2] {
        (self.game.world().entities.world_pos(self.id) + 0.0).into()
    }

    /// The entity's `world_angle`.
    pub fn angle(&self) -> f64 {
        self.game.world().entities.transform(self.id).angle
    }

    /// The entity's velocity during the last tick, in pixels per second.
    pub fn velocity(&self) -> [f64; 2] {
        (placement::velocity_of(&self.game.world().entities, &self.game.world().time, self.id) + 0.0).into()
    }

    /// The current state of the entity's behavior.
    pub fn state(&self) -> Option<&'a str> {
        self.game.host.objects.entities.state_of(self.id)
    }

    /// Reads a field that a script added to the entity. The result is nil unless the field is a boolean, a number, a
    /// string or a point.
    pub fn field(&self, name: &str) -> Value {
        inspect::own_value(
            &self.game.host.world,
            &self.game.host.objects.entities,
            &self.game.lua,
            self.id,
            name,
        )
    }

    pub(crate) fn hash(&self) -> u64 {
        let mut hash = WorldHasher::default();
        inspect::hash_entity(
            &self.game.host.world,
            &self.game.host.objects.entities,
            &self.game.lua,
            self.id,
            &mut hash,
        );
        hash.finish()
    }
}

impl Game {
    /// Runs one tick, and starts the next scene if the current scene leaves. After a problem, every later tick returns
    /// the same problem.
    pub fn tick(&mut self) -> Result<(), Problem> {
        self.setup.store.clone().with_writes(true, Vec::new(), || self.tick_and_follow_scenes()).0
    }

    fn tick_and_follow_scenes(&mut self) -> Result<(), Problem> {
        if self.host.exit.is_none() {
            let mut held = self.host.world.controls.held;
            let world = &self.host.world;
            let inputs = self
                .user_inputs
                .drain(..)
                .flat_map(|user_input| input::interpret(world, user_input, &mut held));
            let events: Vec<Event> = inputs.map(Event::Input).collect();
            self.step(&events, None);
        }
        self.follow_scenes()
    }

    pub(crate) fn follow_scenes(&mut self) -> Result<(), Problem> {
        while let Some(start) = self.next_start() {
            self.change_scene(self.files.clone(), start);
            self.continue_loading(|| false);
        }
        self.fault().cloned().map_or(Ok(()), Err)
    }

    /// Presses or releases a key, named as scripts name it, for the next tick.
    pub fn set_key(&mut self, name: &str, down: bool) -> Result<(), Problem> {
        let unknown = || {
            Problem::new(format!("there is no key \"{name}\"")).help(did_you_mean(name, "keys", Key::names()))
        };
        let key = Key::named(name).ok_or_else(unknown)?;
        self.user_inputs.push(if down { UserInput::Press(key) } else { UserInput::Release(key) });
        Ok(())
    }

    /// Moves the mouse to a position on the game's screen, for the next tick.
    pub fn set_mouse(&mut self, pos: [f64; 2]) {
        self.user_inputs.push(UserInput::Point(pos.into()));
    }

    /// Takes the printed lines and the warnings that have accumulated since the last call.
    pub fn take_output(&mut self) -> Vec<Output> {
        self.host.services.take_output()
    }

    /// Whether a script has called `game.quit()`.
    pub fn has_quit(&self) -> bool {
        matches!(self.host.exit, Some(Exit::Quit))
    }

    /// The scene's name.
    pub fn scene(&self) -> &str {
        &self.host.scene
    }

    /// Seconds played in this scene.
    pub fn time(&self) -> f64 {
        self.world().time.played()
    }

    /// Ticks per second.
    pub fn rate(&self) -> f64 {
        self.world().time.rate
    }

    /// The size of the game's screen, in pixels.
    pub fn size(&self) -> [f64; 2] {
        self.world().size.into()
    }

    /// The first entity with this name.
    pub fn find(&self, name: &str) -> Option<Entity<'_>> {
        self.world().entities.names().first(name).map(|id| Entity { game: self, id })
    }

    /// All entities, in spawn order.
    pub fn entities(&self) -> impl Iterator<Item = Entity<'_>> {
        self.world().entities.living().map(|entity| Entity { game: self, id: entity.id })
    }

    /// A hash of the world, which is the same for the same files, seed and input.
    pub fn hash(&self) -> u64 {
        inspect::hash(&self.host, &self.lua)
    }
}
