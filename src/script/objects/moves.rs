//! Starts a move or a cue on an entity, replacing the entity's current move or cue.

use super::{cutscenes, events, tool_notes, warnings};
use crate::action::{ActionId, Reason};
use crate::content::Problem;
use crate::lua::{Lua, Reply};
use crate::motion::INSTANT;
use crate::script::scheduler::{Handle, Scheduler, Work};
use crate::script::values::errors::{NativeError, NativeResult};
use crate::script::work::{Activity, Role};
use crate::script::{Host, scheduler};
use crate::world::moves::{Move, MoveKind};
use crate::world::{Cue, CueKind, EntityId, Spot, World, moves};

pub fn end_move(host: &mut Host, lua: &Lua, id: EntityId, reason: Reason) {
    if let Some((action, _)) = host.world.entities.move_of(id) {
        host.world.moves.stop_move(&mut host.world.entities, &host.world.time, id);
        scheduler::end(host, lua, action, reason);
    }
}

/// Replaces an entity's move, and returns the new move's handle to Lua. The move ends if `target` is removed.
pub fn begin_move(
    host: &mut Host,
    lua: &Lua,
    id: EntityId,
    kind: &'static MoveKind,
    target: Option<Spot>,
    make: impl FnOnce(&mut World) -> Move,
) -> NativeResult {
    let by =
        host.scheduler.frames().last().filter(|it| it.cannot_wait.is_none()).and_then(|frame| frame.action);
    let tick = host.world.time.tick;
    let name = kind.name;
    let target = target.and_then(Spot::entity);
    let time_left = host.scheduler.left();
    if let Some((old, MoveKind { name: old_name, .. })) =
        host.world.entities.move_of(id).filter(|_| host.world.entities.is_alive(id))
    {
        if by.is_some()
            && matches!(host.scheduler.activity(old), Some(Activity::Move { by: same, tick: then, left, .. }) if (*same, *then, *left) == (by, tick, time_left))
        {
            let problem =
                Problem::new(format!("{name} replaces the {old_name} that this task has only just started"));
            warnings::warn(host, lua, format!("{:?}", lua.site()), || {
                problem.advise("add :wait() to the first, to let it finish.")
            });
        }
        end_move(host, lua, id, Reason::Interrupted);
    }
    if !host.world.entities.is_alive(id) || target.is_some_and(|target| !host.world.entities.is_alive(target))
    {
        Handle::push_ended(lua, Reason::Removed);
        return Ok(Reply::Values(1));
    }
    if host.world.time.paused && !host.world.entities.is_on_hud(id) && is_in_a_pause(&mut host.scheduler) {
        let problem = Problem::new(format!("{name} cannot begin until this game.pause is over"));
        warnings::warn(host, lua, format!("{:?}", lua.site()), || {
            problem.advise("only tweens, and moves on the HUD, go on in a pause.")
        });
    }
    if id == EntityId::CAMERA {
        cutscenes::note_camera_use(host);
    }
    let owner = host.objects.entities.owner_on(&mut host.scheduler, id);
    let action = host
        .scheduler
        .start(owner, Work::Activity(Activity::Move { entity: id, by, tick, left: host.scheduler.left() }))?;
    tool_notes::note_move(host, lua, id, action, kind);
    let new_move = make(&mut host.world);
    let ended = lua.without_timeout(|| moves::start_move(&mut host.world, id, action, kind, new_move));
    match ended {
        Some(reason) => scheduler::end(host, lua, action, reason),
        None if host.scheduler.is_suspended(action) => {
            host.world.moves.set_suspended(&mut host.world.entities, id, true)
        }
        None if host.scheduler.left() > 0.0 => {
            host.objects.new_moves.push((id, action, host.scheduler.left()))
        }
        None => {}
    }
    if host.services.notes_moves && kind.is_walk {
        tool_notes::note_route(&host.world, &mut host.objects.entities, id);
    }
    if let Some(target) = target {
        host.objects.entities.end_on_removal(&host.scheduler, action, target);
    }
    match ended {
        Some(reason) => Handle::push_ended(lua, reason),
        None => host.scheduler.push_handle_as_result(lua, action),
    }
    Ok(Reply::Values(1))
}

/// Advances each move that started in the middle of this tick by the rest of the tick.
#[inline(always)]
pub fn advance_new_moves(host: &mut Host, lua: &Lua) {
    if !host.objects.new_moves.is_empty() {
        advance_each_new_move(host, lua);
    }
}

fn advance_each_new_move(host: &mut Host, lua: &Lua) {
    while let Some((entity, action, left)) = host.objects.new_moves.pop() {
        if host.world.entities.is_alive(entity)
            && let Some(ending) =
                lua.without_timeout(|| moves::advance_new_move(&mut host.world, entity, action, left))
        {
            host.scheduler.schedule_end(ending);
        }
    }
}

fn is_in_a_pause(scheduler: &mut Scheduler) -> bool {
    let running = scheduler.frames().last().and_then(|frame| frame.action);
    running.and_then(|id| scheduler.task(id)).is_some_and(|task| matches!(task.role, Role::Pause))
}

/// Starts a cue and pushes its handle.
pub fn start_cue(
    host: &mut Host,
    lua: &Lua,
    owner: Option<ActionId>,
    kind: CueKind,
    seconds: f64,
    unpausable: bool,
) -> Result<ActionId, NativeError> {
    let action = host.scheduler.start(owner, Work::Scope)?;
    tool_notes::note_cue(&host.scheduler, &host.world, &mut host.services, lua, action, &kind);
    let suspended = host.scheduler.is_suspended(action);
    let unpausable = unpausable || (host.world.time.paused && host.scheduler.is_unpausable(&host.world));
    let mut cue = Cue { action, kind, elapsed: 0.0, seconds, suspended, unpausable };
    // A freeze begins with the next tick.
    let left = if matches!(cue.kind, CueKind::Freeze { .. }) { 0.0 } else { host.scheduler.left() };
    let world = &mut host.world;
    let ending = cue.advance(&world.entities, &world.time, left, &mut world.cues.frame_starts);
    events::schedule_frame_events(host);
    let cue = host.world.cues.start(&mut host.world.entities, cue);
    if let Some(work) = host.scheduler.work(action) {
        *work = Work::Activity(Activity::Cue(cue));
    }
    host.scheduler.push_handle(lua, action);
    match ending {
        Some(_) if seconds <= INSTANT => scheduler::end(host, lua, action, Reason::Done),
        Some(ending) => host.scheduler.schedule_end(ending),
        None => {}
    }
    Ok(action)
}

/// Starts a cue on an entity or on the scene, and pushes its handle. A running cue of the same kind there is
/// interrupted.
pub fn cue_on(
    host: &mut Host,
    lua: &Lua,
    on: Option<EntityId>,
    kind: CueKind,
    seconds: f64,
) -> Result<Option<ActionId>, NativeError> {
    if let Some(old) = host.world.cues.replaced_by(&host.world.entities, &kind) {
        scheduler::end(host, lua, old, Reason::Interrupted);
    }
    let Some(id) = on else {
        let owner = host.scheduler.owner();
        return start_cue(host, lua, owner, kind, seconds, false).map(Some);
    };
    if !host.world.entities.is_alive(id) {
        Handle::push_ended(lua, Reason::Removed);
        return Ok(None);
    }
    let owner = host.objects.entities.owner_on(&mut host.scheduler, id);
    let action = start_cue(host, lua, owner, kind, seconds, host.world.entities.is_on_hud(id))?;
    host.objects.entities.end_on_removal(&host.scheduler, action, id);
    Ok(Some(action))
}
