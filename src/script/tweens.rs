//! Tweens: easing fields of an entity or a table toward new values.

use std::collections::BTreeMap;

use glam::DVec2;
use rustc_hash::FxHashMap;

use super::Host;
use super::actions::Work;
use super::host::{Frame, Traits};
use super::raw::{Lua, Ref, Stop};
use crate::action::{ActionId, Ending, Reason, leftover};
use crate::content::Color;
use crate::motion::{Ease, INSTANT};
use crate::world::{Dial, EntityId, World};

/// A field that at most one tween moves: a table's stamp with a dial, or with a key's hash.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Claim(pub u64, pub Result<Dial, u64>);

/// How a table's field is written.
#[derive(Clone, Copy)]
pub enum Form {
    Number,
    Point,
    ColorText,
    ColorList,
}

pub enum Channel {
    Dial {
        dial: Dial,
        from: f64,
        to: f64,
    },
    /// `last` is the value as the script gave it, which is written at the end.
    Key {
        key: Ref,
        form: Form,
        from: [f64; 4],
        to: [f64; 4],
        last: Ref,
    },
}

pub struct Tween {
    pub target: Ref,
    pub entity: Option<EntityId>,
    pub channels: Vec<(Claim, Channel)>,
    /// The name that the entity's colour gets at the end.
    pub color_name: Option<std::rc::Rc<str>>,
    pub seconds: f64,
    pub ease: Ease,
    pub unpausable: bool,
}

struct Running {
    action: ActionId,
    elapsed: f64,
    held: bool,
    tween: Tween,
}

impl Running {
    fn goes_on(&self, still: bool) -> bool {
        !self.held && (self.tween.unpausable || !still)
    }

    /// Turns an entity's dials, or pushes a table, a key and a value for each field that is to be written.
    fn advance(&mut self, world: &mut World, lua: &Lua, seconds: f64) -> Option<Ending> {
        let Running { elapsed, tween, .. } = self;
        let left = leftover(seconds, tween.seconds - *elapsed);
        *elapsed += seconds;
        let share = if left.is_some() { 1.0 } else { tween.ease.at(*elapsed / tween.seconds) };
        let mix = |from: f64, to: f64| if left.is_some() { to } else { from + (to - from) * share };
        for (_, channel) in &tween.channels {
            match (channel, tween.entity) {
                (Channel::Dial { dial, from, to }, Some(id)) => {
                    world.turn_dial(id, *dial, mix(*from, *to));
                    if left.is_some() && matches!(dial, Dial::Color(_)) {
                        world.entities[id].looks.edit().color_name = tween.color_name.clone();
                    }
                }
                (Channel::Dial { .. }, None) => {}
                (Channel::Key { key, form, from, to, last }, _) => {
                    lua.push_ref(&tween.target);
                    lua.push_ref(key);
                    let now: [f64; 4] = std::array::from_fn(|part| mix(from[part], to[part]));
                    let color = Color(now.map(|part| part.clamp(0.0, 1.0)));
                    match form {
                        Form::Point => lua.push_plain(DVec2::new(now[0], now[1])),
                        _ if left.is_some() => lua.push_ref(last),
                        Form::Number => lua.push_number(now[0]),
                        Form::ColorText => lua.push_text(color.hex()),
                        Form::ColorList => lua.push_list(color.0, |part| lua.push_number(part)),
                    };
                }
            }
        }
        left.map(|left| Ending { action: self.action, reason: Reason::Done, left })
    }
}

#[derive(Default)]
pub struct Tweens {
    /// By their actions' serials.
    all: BTreeMap<u64, Running>,
    claims: FxHashMap<Claim, u64>,
}

impl Tweens {
    pub fn hold(&mut self, serial: u64, held: bool) {
        self.all.get_mut(&serial).into_iter().for_each(|running| running.held = held);
    }

    pub fn forget(&mut self, serial: u64) {
        for (claim, _) in self.all.remove(&serial).into_iter().flat_map(|running| running.tween.channels) {
            self.claims.remove(&claim);
        }
    }
}

impl Host {
    /// Starts a tween and pushes its handle.
    pub(super) fn start_tween(&mut self, lua: &Lua, tween: Tween) -> Result<(), Stop> {
        let owner = match tween.entity {
            Some(entity) => self.owner_on(entity),
            None => self.owner(),
        };
        let id = self.start(owner, Work::Tween)?;
        let (serial, mut emptied) = (self.serial(id), Vec::new());
        for (claim, _) in &tween.channels {
            if let Some(Running { action: older, tween: taken_from, .. }) =
                self.tweens.claims.insert(*claim, serial).and_then(|it| self.tweens.all.get_mut(&it))
            {
                taken_from.channels.retain(|(own, _)| own != claim);
                emptied.extend(taken_from.channels.is_empty().then_some(*older));
            }
        }
        if let Some(entity) = tween.entity {
            self.needs(id, entity);
        }
        let (seconds, left) =
            (tween.seconds, if self.is_held(id) { 0.0 } else { self.time_left(tween.unpausable) });
        self.tweens.all.insert(serial, Running { action: id, elapsed: 0.0, held: self.is_held(id), tween });
        self.push_handle(lua, id);
        for older in emptied {
            self.end(lua, older, Reason::Interrupted);
        }
        if left > 0.0 || seconds <= INSTANT {
            self.advance_tween(lua, serial, left)?;
        }
        if seconds <= INSTANT {
            self.end(lua, id, Reason::Done);
        }
        Ok(())
    }

    pub(super) fn advance_tweens(&mut self, lua: &Lua) {
        let (still, dt, mut endings) = (self.world.still, self.world.dt, Vec::new());
        // A table's tween may run a metamethod that starts or ends others, so from the first of those on they are listed.
        let mut serials = Vec::new();
        for (serial, running) in self.tweens.all.iter_mut().filter(|(_, running)| running.goes_on(still)) {
            match running.tween.channels.iter().all(|(_, channel)| matches!(channel, Channel::Dial { .. })) {
                true if serials.is_empty() => endings.extend(running.advance(&mut self.world, lua, dt)),
                _ => serials.push(*serial),
            }
        }
        endings.into_iter().for_each(|ending| self.expect_end(ending));
        for serial in serials {
            if self.advance_tween(lua, serial, dt).is_err() {
                return lua.scope(|| self.fail_call(lua));
            }
        }
    }

    fn advance_tween(&mut self, lua: &Lua, serial: u64, seconds: f64) -> Result<(), Stop> {
        let Some(running) = self.tweens.all.get_mut(&serial) else { return Ok(()) };
        let base = lua.top();
        let ending = running.advance(&mut self.world, lua, seconds);
        // The writes wait until here, since one may run a metamethod that starts or ends tweens.
        for first in (base + 1..lua.top()).step_by(3) {
            let [target, key, value] = [0, 1, 2].map(|offset| lua.arg(first + offset));
            match target.table().filter(|table| !table.get_at(key).is_nil()) {
                Some(table) => table.set_at(key, value),
                None => {
                    self.push_bundled(lua, "set");
                    target.push();
                    key.push();
                    value.push();
                    self.call_in(lua, Frame::new(None, Traits::default(), Some("a metamethod")), 3)?;
                }
            }
        }
        lua.truncate(base);
        ending.into_iter().for_each(|ending| self.expect_end(ending));
        Ok(())
    }
}
