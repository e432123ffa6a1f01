//! What a Rust program can do with a game: tick it, give it input, and read its world.

use super::{Exit, Game, Output};
use crate::content::{Key, Problem, did_you_mean};
use crate::script::Value;
use crate::script::objects::inspect;
use crate::take::Event;
use crate::world::{EntityId, UserInput, WorldHasher, input, placement};

/// One entity of a [`Game`], as it is now.
#[derive(Clone, Copy)]
pub struct Entity<'a> {
    game: &'a Game,
    pub(crate) id: EntityId,
}

impl<'a> Entity<'a> {
    /// Its `name`.
    pub fn name(&self) -> Option<&'a str> {
        self.game.world().entities[self.id].name()
    }

    /// Whether it has a tag.
    pub fn has(&self, tag: &str) -> bool {
        self.game.world().entities[self.id].has_tag(tag)
    }

    /// Its `world_pos`.
    pub fn pos(&self) -> [f64; 2] {
        (self.game.world().entities.world_pos(self.id) + 0.0).into()
    }

    /// Its `world_angle`.
    pub fn angle(&self) -> f64 {
        self.game.world().entities.transform(self.id).angle
    }

    /// How it moved in the last tick, in pixels a second.
    pub fn velocity(&self) -> [f64; 2] {
        (placement::velocity_of(&self.game.world().entities, &self.game.world().time, self.id) + 0.0).into()
    }

    /// The state that its behavior is in.
    pub fn state(&self) -> Option<&'a str> {
        self.game.host.objects.entities.state_of(self.id)
    }

    /// A field of the script's own, if it is a flag, a number, a string or a point.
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
    /// Runs one tick, and starts the next scene if this one leaves. After a problem, every tick gives it again.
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

    /// Moves the mouse to a place on the game's screen, for the next tick.
    pub fn set_mouse(&mut self, pos: [f64; 2]) {
        self.user_inputs.push(UserInput::Point(pos.into()));
    }

    /// Takes what scripts have printed, and the warnings, since the last call.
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

    /// Ticks a second.
    pub fn rate(&self) -> f64 {
        self.world().time.rate
    }

    /// The game's screen, in pixels.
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
