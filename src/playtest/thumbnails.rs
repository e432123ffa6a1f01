//! Pictures for the window: the last two ticks, and a bounded store of earlier ones to scrub through.

use std::collections::BTreeMap;
use std::rc::Rc;

use crate::recording::Run;
use crate::take::Position;
use crate::world::picture::Picture;

pub(super) const MAX_BYTES: usize = 64 << 20;
/// The limit on the pictures that one replay stores, and the minimum ticks between them.
/// A picture costs as much time as many ticks.
const MAX_PER_REPLAY: u64 = 240;
const MIN_GAP: u64 = 14;

#[derive(Default)]
pub struct Thumbnails {
    /// False until a window has asked for a picture, so that a headless playtest makes none.
    is_enabled: bool,
    last: [Option<(Position, Rc<Picture>)>; 2],
    /// By ticks counted through the take.
    stored: BTreeMap<u64, Rc<Picture>>,
    pub(super) bytes: usize,
    /// The minimum ticks between stored pictures. It doubles whenever the pictures exceed `MAX_BYTES`.
    gap: u64,
    /// The tick that is shown instead of the world's tick, during a drag and the replay that follows.
    pub scrubbed: Option<u64>,
}

impl Thumbnails {
    fn current(&mut self, run: &Run) -> Rc<Picture> {
        let moment = run.position();
        if let Some((_, picture)) = self.last[1].as_ref().filter(|(at, _)| *at == moment) {
            return picture.clone();
        }
        let picture = Rc::new(run.game.picture());
        self.last = [
            self.last[1].take().filter(|(at, _)| Position { tick: at.tick + 1, ..*at } == moment),
            Some((moment, picture.clone())),
        ];
        self.store(run.take.ticks(), self.gap, || picture.clone());
        picture
    }

    fn store(&mut self, tick: u64, gap: u64, picture: impl FnOnce() -> Rc<Picture>) {
        if self.stored.range(tick.saturating_sub(gap)..=tick).next().is_some() {
            return;
        }
        let picture = picture();
        self.bytes += picture.bytes();
        self.stored.insert(tick, picture);
        while self.bytes > MAX_BYTES && self.stored.len() > 2 {
            let gap = 2 * self.gap + 1;
            let mut next = 0;
            self.gap = gap;
            self.retain(|tick| {
                tick >= next && {
                    next = tick + gap + 1;
                    true
                }
            });
        }
    }

    fn retain(&mut self, mut predicate: impl FnMut(u64) -> bool) {
        self.stored.retain(|tick, _| predicate(*tick));
        self.bytes = self.stored.values().map(|picture| picture.bytes()).sum();
    }

    pub fn discard_from(&mut self, first: u64) {
        self.retain(|tick| tick < first);
    }

    /// Call this when a replay is over, so that the next picture is not interpolated from the last.
    pub fn end_replay(&mut self) {
        self.last = [None, None];
        self.scrubbed = None;
    }

    /// The window interpolates between the pictures before and after a frame's last tick.
    pub fn before_tick(&mut self, run: &Run, is_last: bool) {
        self.scrubbed = None;
        if self.is_enabled && is_last {
            self.current(run);
        }
    }

    pub fn while_replaying(&mut self, run: &Run, ticks: u64) {
        let gap = self.gap.max(ticks / MAX_PER_REPLAY).max(MIN_GAP);
        if self.is_enabled && run.tick().is_multiple_of(gap + 1) {
            self.store(run.take.ticks(), gap, || Rc::new(run.game.picture()));
        }
    }

    pub fn pictures(&mut self, run: &Run, is_replaying: bool) -> (Rc<Picture>, Rc<Picture>) {
        self.is_enabled = true;
        self.scrubbed.take_if(|tick| *tick == run.take.ticks() && !is_replaying);
        let stored = self
            .scrubbed
            .and_then(|tick| self.stored.range(..=tick).next_back().or(self.stored.first_key_value()));
        // The ticks of a replay are not shown.
        let frozen = self.last[1].as_ref().filter(|_| is_replaying).map(|(_, picture)| picture);
        if let Some(picture) = stored.map(|(_, picture)| picture).or(frozen) {
            return (picture.clone(), picture.clone());
        }
        let now = self.current(run);
        (self.last[0].as_ref().map_or(&now, |(_, before)| before).clone(), now)
    }
}
