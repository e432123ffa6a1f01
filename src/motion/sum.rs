//! Motions: sums of travel along paths and of spins, each a pure function of the clock.

use std::cell::Cell;
use std::f64::consts::TAU;
use std::rc::Rc;

use glam::DVec2;

use super::{Ease, Looping, Path, Timer};

const MOST_TERMS: usize = 1_000;

#[derive(Debug, thiserror::Error)]
#[error("would make a motion of more than {MOST_TERMS} parts")]
pub struct MotionError;

#[derive(Clone, Debug, Default)]
pub struct Motion {
    travels: Vec<Travel>,
    /// Each timer, with its turns a period.
    spins: Vec<(Timer, f64)>,
    /// The last time asked for, and the offset then. A tick asks for the same one again and again.
    last: Cell<Option<(f64, DVec2)>>,
}

impl PartialEq for Motion {
    fn eq(&self, other: &Motion) -> bool {
        self.travels == other.travels && self.spins == other.spins
    }
}

#[derive(Clone, Debug, PartialEq)]
struct Travel {
    path: Rc<Path>,
    timer: Timer,
    looping: Looping,
    ease: Ease,
    weight: f64,
}

impl Travel {
    /// The timer's share of the way, before easing, and its change each second.
    fn progress(&self, time: f64) -> (f64, f64) {
        let (progress, rate) = (self.timer.progress_at(time), 1.0 / self.timer.period);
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
        let share = if self.path.swings() { 0.5 + 0.5 * libm::sin(TAU * eased) } else { eased };
        self.path.beyond(share * self.path.length()) * self.weight
    }

    fn at(&self, time: f64) -> DVec2 {
        self.point(self.progress(time).0)
    }

    /// Velocity and acceleration.
    fn rates(&self, time: f64) -> (DVec2, DVec2) {
        let (progress, rate) = self.progress(time);
        let (slope, bend) = self.ease.rates(progress);
        let (mut share, mut pace, mut gain) = (self.ease.at(progress), slope * rate, bend * rate * rate);
        if self.path.swings() {
            let (sin, cos) = libm::sincos(TAU * share);
            gain = 0.5 * TAU * (cos * gain - TAU * sin * pace * pace);
            pace *= 0.5 * TAU * cos;
            share = 0.5 + 0.5 * sin;
        }
        let length = self.path.length();
        let (direction, curvature) = self.path.bearing(share * length);
        let speed = pace * length;
        let acceleration = direction * gain * length + direction.perp() * curvature * speed * speed;
        (direction * speed * self.weight, acceleration * self.weight)
    }
}

impl Motion {
    pub fn along(path: Rc<Path>, timer: Timer, looping: Looping, ease: Ease) -> Motion {
        Motion { travels: vec![Travel { path, timer, looping, ease, weight: 1.0 }], ..Motion::default() }
    }

    pub fn spin(timer: Timer, turns: f64) -> Motion {
        Motion { spins: vec![(timer, turns)], ..Motion::default() }
    }

    pub fn plus(&self, other: &Motion) -> Result<Motion, MotionError> {
        if self.terms() + other.terms() > MOST_TERMS {
            return Err(MotionError);
        }
        Ok(Motion {
            travels: [&self.travels[..], &other.travels].concat(),
            spins: [&self.spins[..], &other.spins].concat(),
            last: Cell::default(),
        })
    }

    pub fn times(&self, factor: f64) -> Motion {
        let mut scaled = Motion { last: Cell::default(), ..self.clone() };
        scaled.travels.iter_mut().for_each(|travel| travel.weight *= factor);
        scaled.spins.iter_mut().for_each(|(_, turns)| *turns *= factor);
        scaled
    }

    pub fn terms(&self) -> usize {
        self.travels.len() + self.spins.len()
    }

    /// The largest factor that any part is scaled by.
    pub fn weight(&self) -> f64 {
        let weights = self.travels.iter().map(|travel| travel.weight);
        weights.chain(self.spins.iter().map(|spin| spin.1)).fold(0.0, |most, weight| weight.abs().max(most))
    }

    pub fn at(&self, time: f64) -> DVec2 {
        let known = self.last.get().filter(|(then, _)| *then == time).map(|(_, offset)| offset);
        let offset = known.unwrap_or_else(|| self.travels.iter().map(|travel| travel.at(time)).sum());
        self.last.set(Some((time, offset)));
        offset
    }

    /// The least and most offset that it can ever give, or further. None if it spins.
    pub fn span(&self) -> Option<(DVec2, DVec2)> {
        let spans = self.travels.iter().map(|travel| {
            let ((min, max), past) = (travel.path.span(), travel.ease.overshoot() * travel.path.length());
            let (one, other) = ((min - past) * travel.weight, (max + past) * travel.weight);
            (one.min(other), one.max(other))
        });
        self.spins
            .is_empty()
            .then(|| spans.fold((DVec2::ZERO, DVec2::ZERO), |all, one| (all.0 + one.0, all.1 + one.1)))
    }

    /// It keeps growing, so a spin of half a turn has no jump at the end of a period.
    pub fn angle_at(&self, time: f64) -> f64 {
        self.spins.iter().fold(0.0, |angle, (timer, turns)| angle + TAU * turns * timer.laps_at(time))
    }

    pub fn velocity_at(&self, time: f64) -> DVec2 {
        self.travels.iter().map(|travel| travel.rates(time).0).sum()
    }

    pub fn acceleration_at(&self, time: f64) -> DVec2 {
        self.travels.iter().map(|travel| travel.rates(time).1).sum()
    }

    /// The way covered between two times, without the jumps back to the start of open paths.
    pub fn travelled(&self, from: f64, to: f64) -> DVec2 {
        let each = self.travels.iter().map(|travel| {
            let laps = travel.timer.laps_at(to).floor() - travel.timer.laps_at(from).floor();
            let jumps = travel.looping == Looping::Repeat && laps != 0.0;
            let jumped = if jumps { (travel.point(1.0) - travel.point(0.0)) * laps } else { DVec2::ZERO };
            travel.at(to) - travel.at(from) + jumped
        });
        each.sum()
    }

    /// Each part's path as points, with the offset that the other parts give it at `time`.
    pub fn outlines(&self, time: f64) -> Vec<Vec<DVec2>> {
        let total = self.at(time);
        let outline = |travel: &Travel| {
            let rest = total - travel.at(time);
            travel.path.outline().iter().map(|point| *point * travel.weight + rest).collect()
        };
        self.travels.iter().map(outline).collect()
    }
}
