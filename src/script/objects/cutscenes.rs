//! Plays a cutscene: suspends its actors' behaviors, and restores the actors and the camera when the cutscene ends.

use std::collections::BTreeMap;
use std::num::NonZeroU32;

use super::{behaviors, moves};
use crate::action::{ActionId, Ending, Reason};
use crate::lua::{Lua, Number, Plain, PlainNumber};
use crate::script::scheduler::TaskContext;
use crate::script::values::errors::NativeError;
use crate::script::work::Role;
use crate::script::{Host, Journal, scheduler};
use crate::world::{ActiveCutscene, CutsceneOptions, EntityId, Tracking, body};

/// A handle whose user value is the cutscene's function. A reload puts the new function into the old handle.
#[derive(Clone, Copy)]
pub struct Cutscene(pub CutsceneOptions);

impl PlainNumber for Number<5> {
    type Data = Cutscene;
}

impl Plain for Cutscene {
    type Number = Number<5>;
    const HAS_USER_VALUE: bool = true;
}

#[derive(Clone)]
struct Playing {
    /// The index in `playbacks`.
    playback: usize,
    actors: Vec<EntityId>,
    tracking: Option<Tracking>,
}

/// One playback of a cutscene in this scene.
#[derive(Clone)]
pub struct Playback {
    /// The module file that returns the cutscene, if there is one.
    pub file: Option<String>,
    pub began: u64,
    pub is_inside_another: bool,
    pub is_over: bool,
}

#[derive(Clone, Default)]
pub struct Cutscenes {
    pub playbacks: Vec<Playback>,
    /// The cutscenes that are playing, by task.
    playing: BTreeMap<ActionId, Playing>,
}

impl Cutscenes {
    pub fn playbacks(&self) -> &[Playback] {
        &self.playbacks
    }
}

/// Plays the cutscene in the first argument with the remaining arguments, and pushes its handle.
pub fn play(host: &mut Host, lua: &Lua, Cutscene(options): Cutscene) -> Result<(), NativeError> {
    let count = lua.top();
    let mut actors: Vec<EntityId> = (2..=count).filter_map(|index| lua.arg(index).entity()).collect();
    actors.retain(|id| host.world.entities.is_alive(*id));
    let playing = Playing {
        playback: host.objects.cutscenes.playbacks().len(),
        actors: actors.clone(),
        tracking: host.world.camera.tracking,
    };
    let outer = host.scheduler.context().part_of.cutscene;
    let count_before = host.objects.cutscenes.playbacks.len() as u32;
    let outer = outer.filter(|number| !host.objects.cutscenes.playbacks()[number.get() as usize - 1].is_over);
    let number = outer.unwrap_or(NonZeroU32::MIN.saturating_add(count_before));
    if let Some(journal) =
        host.services.journal.as_mut().filter(|it| it.began == host.world.time.tick && outer.is_none())
    {
        **journal = Journal { playback: Some(number.get()), ..Journal::new(journal.began) };
    }
    let mut context = TaskContext { entity: None, ..host.scheduler.context_for_new_task(lua) };
    context.part_of.cutscene = Some(number);
    let id = host.scheduler.new_task(None, context, Role::Cutscene)?;
    host.world.cutscenes.push(ActiveCutscene { action: id, options, actors: actors.clone() });
    host.world.camera.last_tracked_pos = Some(host.world.entities.place(EntityId::CAMERA).pos);
    host.objects.cutscenes.playing.insert(id, playing);
    let file = host.objects.modules.file_returning(lua.arg(1));
    host.objects.cutscenes.playbacks.push(Playback {
        file,
        began: host.world.time.tick,
        is_inside_another: outer.is_some(),
        is_over: false,
    });
    host.scheduler.push_handle(lua, id);
    for actor in actors {
        if let Some(actor) = host.objects.entities.record(actor) {
            actor.cutscene_count += 1;
        }
        behaviors::leave_state(host, lua, actor);
        moves::end_move(host, lua, actor, Reason::Cancelled);
        body::stop_body(&mut host.world.entities, actor);
    }
    lua.arg(1).user_value();
    (2..=count).for_each(|index| _ = lua.arg(index).push());
    scheduler::resume(host, lua, id, count);
    Ok(())
}

pub fn cutscene_ended(host: &mut Host, id: ActionId) {
    host.world.cutscenes.retain(|cutscene| cutscene.action != id);
    let Some(playing) = host.objects.cutscenes.playing.remove(&id) else { return };
    host.objects.cutscenes.playbacks[playing.playback].is_over = true;
    host.objects.skips.end(id);
    if playing.tracking.is_some() {
        host.world.camera.tracking = playing.tracking;
        if let Some((action, _)) = host.world.entities.move_of(EntityId::CAMERA) {
            host.scheduler.schedule_end(Ending {
                action,
                reason: Reason::Interrupted,
                left: host.scheduler.left(),
            });
        }
    }
    for id in playing.actors {
        if let Some(actor) = host.objects.entities.record(id) {
            actor.cutscene_count -= 1;
        }
        behaviors::resume_after_cutscene(&mut host.scheduler, &host.world, &mut host.objects.entities, id);
    }
}
