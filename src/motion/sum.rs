//! Motions: sums of path terms and spins. Each term is a pure function of the clock.

use std::cell::Cell;
use std::f64::consts::TAU;
use std::rc::Rc;

use glam::DVec2;

use super::{Ease, Looping, Path, Timer};

const MAX_TERMS: usize = 1_000;

#[derive(Debug, thiserror::Error)]
#[error("would make a motion of more than {MAX_TERMS} parts")]
pub struct MotionError;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Motion {
    path_terms: Vec<PathTerm>,
    /// Each spin's timer, and its turns per period.
    spins: Vec<(Timer, f64)>,
}

/// A term's offsets at the last two times that it was asked for. A tick asks for its own time and for the time of the
/// tick before, again and again.
#[derive(Clone, Debug, Default)]
struct RecentOffsets([Cell<Option<(f64, DVec2)>>; 2]);

/// What is cached makes no two motions differ.
impl PartialEq for RecentOffsets {
    fn eq(&self, _: &RecentOffsets) -> bool {
        true
    }
}

#[derive(Clone, Debug, PartialEq)]
struct PathTerm {
    path: Rc<Path>,
    timer: Timer,
    looping: Looping,
    ease: Ease,
    weight: f64,
    recent: RecentOffsets,
}

impl PathTerm {
    /// Returns the fraction of the path that is covered, before easing, and its rate of change per second.
    fn progress(&self, time: f64) -> (f64, f64) {
        let progress = self.timer.progress_at(time);
        let rate = 1.0 / self.timer.period;
        match self.looping {
            Looping::Repeat => (progress, rate),
            Looping::PingPong if progress < 0.5 => (2.0 * progress, 2.0 * rate),
            Looping::PingPong => (2.0 - 2.0 * progress, -2.0 * rate),
            Looping::Once => {
                let laps = self.timer.laps_at(time);
                (laps.clamp(0.0, 1.0), if (0.0..1.0).contains(&laps) { rate } else { 0.0 })
            }
        }
    }

    fn point(&self, progress: f64) -> DVec2 {
        let eased = self.ease.at(progress);
        let fraction = if self.path.is_pendulum() { 0.5 + 0.5 * libm::sin(TAU * eased) } else { eased };
        self.path.at_distance_extended(fraction * self.path.length()) * self.weight
    }

    #[inline]
    fn at(&self, time: f64) -> DVec2 {
        let known = self.recent.0.iter().filter_map(Cell::get).find(|(then, _)| *then == time);
        known.map_or_else(|| self.compute_at(time), |(_, offset)| offset)
    }

    /// Replaces the cached offset whose time is further from this one.
    fn compute_at(&self, time: f64) -> DVec2 {
        let offset = self.point(self.progress(time).0);
        let [first, second] = &self.recent.0;
        let gap =
            |it: &Cell<Option<(f64, DVec2)>>| it.get().map_or(f64::INFINITY, |(then, _)| (then - time).abs());
        if gap(first) >= gap(second) { first } else { second }.set(Some((time, offset)));
        offset
    }

    fn velocity_and_acceleration(&self, time: f64) -> (DVec2, DVec2) {
        let (progress, rate) = self.progress(time);
        let (derivative, second_derivative) = self.ease.derivatives(progress);
        let mut fraction = self.ease.at(progress);
        let mut fraction_rate = derivative * rate;
        let mut fraction_acceleration = second_derivative * rate * rate;
        if self.path.is_pendulum() {
            let (sin, cos) = libm::sincos(TAU * fraction);
            fraction_acceleration =
                0.5 * TAU * (cos * fraction_acceleration - TAU * sin * fraction_rate * fraction_rate);
            fraction_rate *= 0.5 * TAU * cos;
            fraction = 0.5 + 0.5 * sin;
        }
        let length = self.path.length();
        let (direction, curvature) = self.path.direction_and_curvature(fraction * length);
        let speed = fraction_rate * length;
        let acceleration =
            direction * fraction_acceleration * length + direction.perp() * curvature * speed * speed;
        (direction * speed * self.weight, acceleration * self.weight)
    }
}

impl Motion {
    pub fn along(path: Rc<Path>, timer: Timer, looping: Looping, ease: Ease) -> Motion {
        let term = PathTerm { path, timer, looping, ease, weight: 1.0, recent: RecentOffsets::default() };
        Motion { path_terms: vec![term], ..Motion::default() }
    }

    pub fn spin(timer: Timer, turns: f64) -> Motion {
        Motion { spins: vec![(timer, turns)], ..Motion::default() }
    }

    pub fn plus(&self, other: &Motion) -> Result<Motion, MotionError> {
        if self.terms() + other.terms() > MAX_TERMS {
            return Err(MotionError);
        }
        Ok(Motion {
            path_terms: [&self.path_terms[..], &other.path_terms].concat(),
            spins: [&self.spins[..], &other.spins].concat(),
        })
    }

    pub fn times(&self, factor: f64) -> Motion {
        let mut scaled = self.clone();
        for term in &mut scaled.path_terms {
            term.weight *= factor;
            term.recent = RecentOffsets::default();
        }
        scaled.spins.iter_mut().for_each(|(_, turns)| *turns *= factor);
        scaled
    }

    pub fn terms(&self) -> usize {
        self.path_terms.len() + self.spins.len()
    }

    /// Returns the period of each term, in seconds.
    pub fn periods(&self) -> impl Iterator<Item = f64> {
        self.path_terms
            .iter()
            .map(|term| term.timer.period)
            .chain(self.spins.iter().map(|spin| spin.0.period))
    }

    /// Returns the largest factor that any term is scaled by.
    pub fn weight(&self) -> f64 {
        let weights = self.path_terms.iter().map(|term| term.weight);
        weights.chain(self.spins.iter().map(|spin| spin.1)).fold(0.0, |max, weight| weight.abs().max(max))
    }

    pub fn at(&self, time: f64) -> DVec2 {
        self.path_terms.iter().map(|term| term.at(time)).sum()
    }

    /// Returns conservative minimum and maximum values of the offset, or `None` if the motion spins.
    pub fn offset_bounds(&self) -> Option<(DVec2, DVec2)> {
        let spans = self.path_terms.iter().map(|term| {
            let (min, max) = term.path.bounds();
            let overshoot = term.ease.overshoot() * term.path.length();
            let (one, other) = ((min - overshoot) * term.weight, (max + overshoot) * term.weight);
            (one.min(other), one.max(other))
        });
        self.spins
            .is_empty()
            .then(|| spans.fold((DVec2::ZERO, DVec2::ZERO), |all, one| (all.0 + one.0, all.1 + one.1)))
    }

    /// The angle does not wrap, so a spin of half a turn has no jump at the end of a period.
    pub fn angle_at(&self, time: f64) -> f64 {
        self.spins.iter().fold(0.0, |angle, (timer, turns)| angle + TAU * turns * timer.laps_at(time))
    }

    pub fn velocity_at(&self, time: f64) -> DVec2 {
        self.path_terms.iter().map(|term| term.velocity_and_acceleration(time).0).sum()
    }

    pub fn acceleration_at(&self, time: f64) -> DVec2 {
        self.path_terms.iter().map(|term| term.velocity_and_acceleration(time).1).sum()
    }

    /// Returns the displacement between two times, without the jumps back to the start of open paths.
    pub fn travelled(&self, from: f64, to: f64) -> DVec2 {
        let each = self.path_terms.iter().map(|term| {
            let laps = term.timer.laps_at(to).floor() - term.timer.laps_at(from).floor();
            let jumps = term.looping == Looping::Repeat && laps != 0.0;
            let jumped = if jumps { (term.point(1.0) - term.point(0.0)) * laps } else { DVec2::ZERO };
            term.at(to) - term.at(from) + jumped
        });
        each.sum()
    }

    /// Returns each term's path as points, shifted by the offset that the other terms give at `time`.
    pub fn outlines(&self, time: f64) -> Vec<Vec<DVec2>> {
        let total = self.at(time);
        let outline = |term: &PathTerm| {
            let other_terms = total - term.at(time);
            term.path.outline().iter().map(|point| *point * term.weight + other_terms).collect()
        };
        self.path_terms.iter().map(outline).collect()
    }
}
