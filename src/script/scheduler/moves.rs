//! Starting a move or a cue on an entity, in place of the one that it has.

use super::{Handle, Role, Work};
use crate::action::{ActionId, Reason};
use crate::content::Problem;
use crate::lua::{Lua, Reply};
use crate::script::Host;
use crate::script::values::errors::{Answer, Stop};
use crate::world::moves::{Move, Walk};
use crate::world::{EntityId, Show, Spot, World};

impl Host {
    /// Replaces an entity's move, and answers with the new one's handle. It ends if `target` is removed.
    pub(in crate::script) fn begin_move(
        &mut self,
        lua: &Lua,
        id: EntityId,
        name: &'static str,
        target: Option<Spot>,
        make: impl FnOnce(&mut World) -> Move,
    ) -> Answer {
        let (by, tick) = (
            self.scheduler.frames.last().filter(|it| it.cannot_wait.is_none()).and_then(|frame| frame.action),
            self.world.tick,
        );
        let target = target.and_then(Spot::entity);
        let moment = self.scheduler.left;
        if let Some((old, old_name)) = self.world.move_of(id).filter(|_| self.world.entities.is_alive(id)) {
            if by.is_some()
                && matches!(self.work(old), Some(Work::Move { by: same, tick: then, left, .. }) if (*same, *then, *left) == (by, tick, moment))
            {
                let problem = Problem::new(format!(
                    "{name} replaces the {old_name} that this task has only just started"
                ));
                self.warn(lua, format!("{:?}", lua.site()), || {
                    problem.advise("add :wait() to the first, to let it finish.")
                });
            }
            self.stop_move(lua, id, Reason::Interrupted);
        }
        if !self.world.entities.is_alive(id)
            || target.is_some_and(|target| !self.world.entities.is_alive(target))
        {
            Handle::push_ended(lua, Reason::Removed);
            return Ok(Reply::Values(1));
        }
        if self.world.paused && !self.is_on_hud(id) && self.is_in_a_pause() {
            let problem = Problem::new(format!("{name} cannot begin until this game.pause is over"));
            self.warn(lua, format!("{:?}", lua.site()), || {
                problem.advise("only tweens, and moves on the HUD, go on in a pause.")
            });
        }
        let owner = self.owner_on(id);
        let action = self.start(owner, Work::Move { entity: id, by, tick, left: self.scheduler.left })?;
        self.note_move(lua, id, action, name);
        self.push_handle(lua, action);
        let how = make(&mut self.world);
        match lua.excuse(|| self.world.start_move(id, action, name, how)) {
            Some(reason) => self.end(lua, action, reason),
            None if self.is_held(action) => self.apply_hold(action),
            None if self.scheduler.left > 0.0 => {
                self.scheduler.fresh_moves.push((id, action, self.scheduler.left))
            }
            None => {}
        }
        if self.services.notes_moves && name == Walk::NAME {
            self.note_route(id);
        }
        if let Some(target) = target {
            self.needs(action, target);
        }
        Ok(Reply::Values(1))
    }

    fn is_in_a_pause(&mut self) -> bool {
        let running = self.scheduler.frames.last().and_then(|frame| frame.action);
        running.and_then(|id| self.task(id)).is_some_and(|task| matches!(task.role, Role::Pause))
    }

    /// Starts a cue in place of the one of its kind that the entity, or else the scene, has, and pushes its handle.
    pub(in crate::script) fn cue_on(
        &mut self,
        lua: &Lua,
        on: Option<EntityId>,
        show: Show,
        seconds: f64,
    ) -> Result<Option<ActionId>, Stop> {
        if let Some(old) = self.world.cue_like(&show) {
            self.end(lua, old, Reason::Interrupted);
        }
        let Some(id) = on else {
            let owner = self.owner();
            return self.start_cue(lua, owner, show, seconds, false).map(Some);
        };
        if !self.world.entities.is_alive(id) {
            Handle::push_ended(lua, Reason::Removed);
            return Ok(None);
        }
        let owner = self.owner_on(id);
        let action = self.start_cue(lua, owner, show, seconds, self.is_on_hud(id))?;
        self.needs(action, id);
        Ok(Some(action))
    }
}
