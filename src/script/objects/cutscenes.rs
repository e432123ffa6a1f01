//! Plays a cutscene: suspends its actors' behaviors, and restores the actors and the camera when the cutscene ends.

use std::collections::BTreeMap;
use std::num::NonZeroU32;
use std::rc::Rc;

use super::{behaviors, moves};
use crate::action::{ActionId, Ending, Reason};
use crate::content::Player;
use crate::lua::{Lua, Number, Plain, PlainNumber};
use crate::script::scheduler::TaskContext;
use crate::script::values::errors::NativeError;
use crate::script::work::Role;
use crate::script::{Host, Journal, scheduler};
use crate::world::{ActiveCutscene, CutsceneOptions, EntityId, Tracking, body};

/// A handle whose user value is the cutscene's function. A reload puts the new function into the old handle.
#[derive(Clone, Copy)]
pub struct Cutscene {
    pub options: CutsceneOptions,
    /// The names of the keys that still reach the game, as an index into `Cutscenes::key_lists`. They are looked
    /// up at each playback, because the player may have bound them anew.
    pub key_list: Option<usize>,
}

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
    /// The camera's tracking and its user, as they were when the cutscene began.
    tracking: Option<Tracking>,
    camera_user: Option<ActionId>,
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
    /// The cutscene that last directed the camera, if a cutscene did.
    camera_user: Option<ActionId>,
    key_lists: Vec<Vec<Rc<str>>>,
}

impl Cutscenes {
    pub fn playbacks(&self) -> &[Playback] {
        &self.playbacks
    }

    /// Returns the index of a list of keys' names. Equal lists have one index.
    pub fn key_list(&mut self, names: Vec<Rc<str>>) -> usize {
        self.key_lists.iter().position(|known| *known == names).unwrap_or_else(|| {
            self.key_lists.push(names);
            self.key_lists.len() - 1
        })
    }
}

/// Plays the cutscene in the first argument with the remaining arguments, and pushes its handle.
pub fn play(host: &mut Host, lua: &Lua, Cutscene { options, key_list }: Cutscene) -> Result<(), NativeError> {
    let count = lua.top();
    let mut actors: Vec<EntityId> = (2..=count).filter_map(|index| lua.arg(index).entity()).collect();
    actors.retain(|id| host.world.entities.is_alive(*id));
    let playing = Playing {
        playback: host.objects.cutscenes.playbacks().len(),
        actors: actors.clone(),
        tracking: host.world.camera.tracking.clone(),
        camera_user: host.objects.cutscenes.camera_user,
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
    if let Some(journal) = host.services.journal.as_mut().filter(|it| it.playback == Some(number.get())) {
        journal.functions.extend(lua.scope(|| lua.arg(1).user_value().definition()));
    }
    let mut context = TaskContext { entity: None, ..host.scheduler.context_for_new_task(lua) };
    context.part_of.cutscene = Some(number);
    let id = host.scheduler.new_task(None, context, Role::Cutscene)?;
    let names = key_list.iter().flat_map(|index| &host.objects.cutscenes.key_lists[*index]);
    let keys = names.filter_map(|name| host.world.controls.key_map.set(Player::ANY, name)).collect();
    host.world.cutscenes.push(ActiveCutscene { action: id, options, keys, actors: actors.clone() });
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

/// Must be called when the running code makes the camera track, move or tween.
pub fn note_camera_use(host: &mut Host) {
    let running = host.scheduler.frames().last().and_then(|frame| frame.action);
    let mut owners = std::iter::successors(running, |id| host.scheduler.actions().get(*id)?.owner());
    host.objects.cutscenes.camera_user = owners.find(|id| host.objects.cutscenes.playing.contains_key(id));
}

/// Restores what the camera tracked before a cutscene that has ended, unless another cutscene has the camera.
fn hand_back_camera(host: &mut Host, id: ActionId, ended: &Playing) {
    let Cutscenes { playing, camera_user, .. } = &mut host.objects.cutscenes;
    // A later cutscene must not restore what this one did to the camera.
    for later in playing.values_mut().filter(|other| other.playback > ended.playback) {
        if later.camera_user == Some(id) || later.tracking.is_none() {
            later.tracking.clone_from(&ended.tracking);
            later.camera_user = ended.camera_user;
        }
    }
    if camera_user.is_some_and(|user| playing.contains_key(&user)) {
        return;
    }
    *camera_user = ended.camera_user;
    if ended.tracking.is_some() {
        host.world.camera.track(ended.tracking.clone());
        if let Some((action, _)) = host.world.entities.move_of(EntityId::CAMERA) {
            host.scheduler.schedule_end(Ending {
                action,
                reason: Reason::Interrupted,
                left: host.scheduler.left(),
            });
        }
    }
}

pub fn cutscene_ended(host: &mut Host, id: ActionId) {
    host.world.cutscenes.retain(|cutscene| cutscene.action != id);
    let Some(playing) = host.objects.cutscenes.playing.remove(&id) else { return };
    host.objects.cutscenes.playbacks[playing.playback].is_over = true;
    host.objects.skips.end(id);
    hand_back_camera(host, id, &playing);
    for id in playing.actors {
        if let Some(actor) = host.objects.entities.record(id) {
            actor.cutscene_count -= 1;
        }
        behaviors::resume_after_cutscene(&mut host.scheduler, &host.world, &mut host.objects.entities, id);
    }
}
