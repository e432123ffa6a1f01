//! A second world that waits a tick before the latest cutscene, so that going back into it need not replay the whole scene.

use std::time::Instant;

use super::Playtest;
use super::replay::{Purpose, run_from};
use crate::take::{Run, Take};

/// Seconds into a scene before which a replay is short enough as it is.
const EARLIEST: f64 = 5.0;
/// A larger world is not kept twice, and starting it again would be felt as a stall.
const MOST_ENTITIES: usize = 10_000;

impl Playtest {
    /// The tick before the first cutscene that is playing, or else before the last that played.
    fn cue(&self) -> Option<u64> {
        let mut showings = self.game().host.showings().iter().filter(|showing| showing.file.is_some());
        let began = showings.clone().find(|showing| !showing.is_over).or(showings.next_back())?.began;
        let world = self.game().world();
        (began as f64 >= EARLIEST * world.rate && world.entities.count() <= MOST_ENTITIES).then(|| began - 1)
    }

    /// Brings the understudy nearer to its cue. It gives way to all other work.
    pub(super) fn rehearse_until(&mut self, deadline: Instant) {
        let (take, cue) = (&self.run.take, self.cue().filter(|_| self.replay.is_none()));
        let scene = take.scenes.len() - 1;
        self.understudy.take_if(|run| cue.is_none() || run.take.scenes.len() != take.scenes.len());
        let Some(cue) = cue.filter(|_| Instant::now() < deadline) else { return };
        let mut run = self.understudy.take().unwrap_or_else(|| run_from(self, take, scene, true));
        if run.feed.ticks < cue {
            run.take_up(&take.scenes[scene..], true);
        }
        while run.tick() < cue && run.game.host.exit.is_none() && Instant::now() < deadline {
            run.step(None, &[]);
            run.game.take_output();
        }
        self.understudy = Some(run);
    }

    /// The understudy, fed with the rest of `source`, if all that it has been through is part of this replay.
    pub(super) fn stand_in(
        &mut self,
        source: &Take,
        scene: usize,
        target: u64,
        purpose: &Purpose,
    ) -> Option<Run> {
        let mut run = self.understudy.take().filter(|run| run.take.scenes.len() == scene + 1)?;
        let (own, wanted, tick) = (&run.take.scenes[scene], &source.scenes[scene], run.tick());
        let so_far = wanted.events.partition_point(|(at, _)| *at <= tick);
        let fits = run.game.host.exit.is_none()
            && tick <= target
            && !matches!(purpose, Purpose::Edit(edit) if edit.tick <= tick)
            && (&own.start, &own.events[..]) == (&wanted.start, &wanted.events[..so_far]);
        fits.then(|| {
            run.take_up(&source.scenes[scene..], self.run.feed.is_exact);
            run
        })
    }
}
