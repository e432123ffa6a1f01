//! Starting a move or a cue on an entity, in place of the one that it has.

use super::{Handle, Work};
use crate::action::Reason;
use crate::content::Problem;
use crate::lua::{Lua, Reply};
use crate::script::Host;
use crate::script::values::errors::Answer;
use crate::world::moves::Move;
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
        let owner = self.owner_on(id);
        let action = self.start(owner, Work::Move { entity: id, by, tick, left: self.scheduler.left })?;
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
        if let Some(target) = target {
            self.needs(action, target);
        }
        Ok(Reply::Values(1))
    }

    /// Starts a cue on an entity, in place of the one of its kind that the entity has.
    pub(in crate::script) fn cue_on(&mut self, lua: &Lua, id: EntityId, show: Show, seconds: f64) -> Answer {
        if let Some(old) = self.world.cue_like(id, &show) {
            self.end(lua, old, Reason::Interrupted);
        }
        if !self.world.entities.is_alive(id) {
            Handle::push_ended(lua, Reason::Removed);
            return Ok(Reply::Values(1));
        }
        let owner = self.owner_on(id);
        let action = self.start_cue(lua, owner, show, seconds, self.is_on_hud(id))?;
        self.needs(action, id);
        Ok(Reply::Values(1))
    }
}
