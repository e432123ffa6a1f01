//! A platform whose position is a known function of time.

use std::cell::RefCell;
use std::ops::RangeInclusive;

use glam::DVec2;

use super::terrain::{Surface, Terrain};
use crate::space::Bounds;

/// The most seconds that a route waits for one platform, or rides on it.
pub const MAX_WAIT: f64 = 120.0;
/// The seconds between the samples that find where a platform can be.
const RANGE_INTERVAL: f64 = 0.25;

/// Times are counted in samples from the present.
pub struct MovingPlatform<'a> {
    /// The platform where it is now.
    pub terrain: Terrain,
    /// Gives the offset from the present position after some seconds.
    offset_after: Box<dyn Fn(f64) -> DVec2 + 'a>,
    /// The seconds after which the platform repeats itself, if it does.
    pub(super) period: Option<f64>,
    /// The seconds between two samples.
    interval: f64,
    samples: RefCell<Vec<DVec2>>,
    /// A box around the platform where it is now.
    bounds: Bounds,
    /// A box around all the offsets.
    pub(super) range: Bounds,
    /// A box around all the places that the platform passes.
    pub(super) swept: Bounds,
}

impl<'a> MovingPlatform<'a> {
    pub fn new(
        terrain: Terrain,
        period: Option<f64>,
        interval: f64,
        offset_after: impl Fn(f64) -> DVec2 + 'a,
    ) -> MovingPlatform<'a> {
        let seconds = period.unwrap_or(MAX_WAIT).min(MAX_WAIT);
        let count = (seconds / RANGE_INTERVAL).ceil().max(32.0);
        let offsets: Vec<DVec2> =
            (0..=count as u32).map(|index| offset_after(seconds * f64::from(index) / count)).collect();
        let margin = offsets.windows(2).map(|pair| pair[0].distance(pair[1])).fold(0.0, f64::max);
        let range = Bounds::around(offsets).grown(margin);
        let slabs = terrain.slabs.iter().flat_map(|slab| [slab.bounds.min, slab.bounds.max]);
        let bounds = Bounds::around(slabs);
        let swept = bounds.swept(range);
        let offset_after = Box::new(offset_after);
        MovingPlatform {
            terrain,
            offset_after,
            period,
            interval,
            samples: RefCell::default(),
            bounds,
            range,
            swept,
        }
    }

    #[inline]
    pub(super) fn offset(&self, sample: usize) -> DVec2 {
        let known = self.samples.borrow().get(sample).copied();
        known.unwrap_or_else(|| self.sample_up_to(sample))
    }

    /// Returns a box around the places that the platform passes in some samples.
    pub(super) fn swept_during(&self, samples: RangeInclusive<usize>) -> Bounds {
        self.bounds.swept(Bounds::around(samples.map(|sample| self.offset(sample))))
    }

    #[cold]
    fn sample_up_to(&self, sample: usize) -> DVec2 {
        let mut samples = self.samples.borrow_mut();
        let missing = samples.len()..=sample;
        samples.extend(missing.map(|index| (self.offset_after)(index as f64 * self.interval)));
        samples[sample]
    }

    /// Interpolates between two samples.
    pub(super) fn offset_between(&self, sample: f64) -> DVec2 {
        self.offset(sample as usize).lerp(self.offset(sample as usize + 1), sample.fract())
    }

    /// Returns the first sample from `first` on at which a body in the middle of a surface can ride no
    /// further: a wall is in the way, or the platform jumps back to the start of its path.
    pub(super) fn ride_end(&self, surface: &Surface, first: usize, walls: &Terrain) -> Option<usize> {
        let seconds = self.period.map_or(MAX_WAIT, |period| (period + 1.0).min(MAX_WAIT));
        let step = |sample: usize| self.offset(sample + 1) - self.offset(sample);
        (first..first + (seconds / self.interval) as usize).find(|sample| {
            let usual = step(sample.saturating_sub(1)).length().min(step(sample + 1).length());
            step(*sample).length() > 3.0 * usual + 8.0
                || walls.is_inside_wall(surface.point(surface.middle()) + self.offset(*sample))
        })
    }
}
