//! Playing a cutscene: resting its actors, and giving everything back when it ends.

use std::collections::BTreeMap;
use std::num::NonZeroU32;

use crate::action::{ActionId, Reason};
use crate::lua::{Kind, Lua, Plain};
use crate::script::scheduler::{Role, TaskContext};
use crate::script::values::errors::Stop;
use crate::script::{Host, Journal};
use crate::world::{EntityId, Manner, Staging, Track};

/// A handle that holds the function. A reload puts the new one into the old handle.
#[derive(Clone, Copy)]
pub struct Cutscene(pub Manner);

impl Plain for Cutscene {
    const KIND: Kind = Kind::CUTSCENE;
    const HOLDS: bool = true;
}

#[derive(Clone)]
pub struct Playing {
    actors: Vec<EntityId>,
    track: Option<Track>,
}

/// One playing of a cutscene in this scene.
#[derive(Clone)]
pub struct Showing {
    /// The file that returns it, if one does.
    pub file: Option<String>,
    pub began: u64,
    pub is_inside_another: bool,
    pub is_over: bool,
}

#[derive(Clone, Default)]
pub struct Cutscenes {
    pub showings: Vec<Showing>,
    /// Those that are playing, with their places in `showings`.
    playing: BTreeMap<ActionId, usize>,
}

impl Host {
    /// Plays the cutscene that is the first argument, with the others, and pushes its handle.
    pub(in crate::script) fn play(&mut self, lua: &Lua, Cutscene(manner): Cutscene) -> Result<(), Stop> {
        let count = lua.top();
        let mut actors: Vec<EntityId> = (2..=count).filter_map(|index| lua.arg(index).entity()).collect();
        actors.retain(|id| self.world.entities.is_alive(*id));
        let playing = Box::new(Playing { actors: actors.clone(), track: self.world.camera.track });
        let (outer, own) = (self.task_context().cutscene, self.made.cutscenes.showings.len() as u32);
        let outer = outer.filter(|number| !self.showings()[number.get() as usize - 1].is_over);
        let number = outer.unwrap_or(NonZeroU32::MIN.saturating_add(own));
        if let Some(journal) =
            self.services.journal.as_mut().filter(|it| it.began == self.world.tick && outer.is_none())
        {
            **journal = Journal { showing: Some(number.get()), ..Journal::new(journal.began) };
        }
        let context =
            TaskContext { entity: None, cutscene: Some(number), test: false, ..self.task_context() };
        let id = self.new_task(None, context, Role::Cutscene(playing))?;
        self.world.cutscenes.push(Staging { action: id, manner, actors: actors.clone() });
        self.world.camera.left_at = Some(self.world.entities.place(self.world.camera.id).pos);
        self.made.cutscenes.playing.insert(id, self.made.cutscenes.showings.len());
        let file = self.made.modules.file_returning(lua.arg(1));
        self.made.cutscenes.showings.push(Showing {
            file,
            began: self.world.tick,
            is_inside_another: outer.is_some(),
            is_over: false,
        });
        self.push_handle(lua, id);
        for actor in actors {
            if let Some(actor) = self.actor(actor) {
                actor.resting += 1;
            }
            self.leave_state(lua, actor);
            self.stop_move(lua, actor, Reason::Cancelled);
            self.world.rest_body(actor);
        }
        lua.arg(1).held();
        (2..=count).for_each(|index| _ = lua.arg(index).push());
        self.resume(lua, id, count);
        Ok(())
    }

    pub(in crate::script) fn cutscene_ended(&mut self, id: ActionId, playing: Playing) {
        self.world.cutscenes.retain(|cutscene| cutscene.action != id);
        if let Some(showing) = self.made.cutscenes.playing.remove(&id) {
            self.made.cutscenes.showings[showing].is_over = true;
        }
        self.end_skip(id);
        if playing.track.is_some() {
            self.world.camera.track = playing.track;
            if let Some((action, _)) = self.world.move_of(self.world.camera.id) {
                self.expect_end(crate::action::Ending {
                    action,
                    reason: Reason::Interrupted,
                    left: self.scheduler.left(),
                });
            }
        }
        for id in playing.actors {
            if let Some(actor) = self.actor(id) {
                actor.resting -= 1;
            }
            self.enter_after_rest(id);
        }
    }

    pub fn showings(&self) -> &[Showing] {
        &self.made.cutscenes.showings
    }
}
