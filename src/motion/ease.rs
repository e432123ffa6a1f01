//! The easing curves, and curves sampled from a script's function.

use std::f64::consts::{FRAC_PI_2, TAU};
use std::rc::Rc;

#[derive(Clone, Debug, Default, PartialEq)]
pub enum Ease {
    #[default]
    Linear,
    Named(Side, Family),
    /// The curve's values at evenly spaced times from 0 to 1.
    Sampled(Rc<Vec<f64>>),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Side {
    In,
    Out,
    InOut,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Family {
    Sine,
    Quad,
    Cubic,
    Quart,
    Quint,
    Expo,
    Circ,
    Back,
    Elastic,
    Bounce,
}

const SIDES: [(&str, Side); 3] = [("in_out_", Side::InOut), ("in_", Side::In), ("out_", Side::Out)];

const FAMILIES: [(&str, Family); 10] = [
    ("sine", Family::Sine),
    ("quad", Family::Quad),
    ("cubic", Family::Cubic),
    ("quart", Family::Quart),
    ("quint", Family::Quint),
    ("expo", Family::Expo),
    ("circ", Family::Circ),
    ("back", Family::Back),
    ("elastic", Family::Elastic),
    ("bounce", Family::Bounce),
];

impl Ease {
    /// The number of steps in which a function is sampled. Multiples of 1/20 and of 1/64 both fall on a
    /// sample.
    pub const STEPS: usize = 960;

    pub fn named(name: &str) -> Option<Ease> {
        if name == "linear" {
            return Some(Ease::Linear);
        }
        let (rest, side) =
            SIDES.iter().find_map(|(prefix, side)| Some((name.strip_prefix(prefix)?, *side)))?;
        FAMILIES.iter().find(|(family, _)| *family == rest).map(|(_, family)| Ease::Named(side, *family))
    }

    pub fn names() -> Vec<String> {
        let curves = FAMILIES.iter().flat_map(|(family, _)| SIDES.map(|(side, _)| format!("{side}{family}")));
        std::iter::once("linear".to_owned()).chain(curves).collect()
    }

    /// Returns the curve's value at `t`, which runs from 0 to 1.
    #[inline(always)]
    pub fn at(&self, t: f64) -> f64 {
        match *self {
            Ease::Linear => t,
            Ease::Named(Side::In, family) => family.ease_in(t, false),
            Ease::Named(Side::Out, family) => 1.0 - family.ease_in(1.0 - t, false),
            Ease::Named(Side::InOut, family) if t < 0.5 => family.ease_in(2.0 * t, true) / 2.0,
            Ease::Named(Side::InOut, family) => 1.0 - family.ease_in(2.0 - 2.0 * t, true) / 2.0,
            Ease::Sampled(ref samples) => interpolate(samples, t),
        }
    }

    /// Returns an upper bound on how far the curve goes below 0 or above 1.
    pub fn overshoot(&self) -> f64 {
        match self {
            Ease::Named(_, Family::Back | Family::Elastic) => 0.4,
            Ease::Linear | Ease::Named(..) => 0.0,
            Ease::Sampled(samples) => samples.iter().fold(0.0, |max, it| (-it).max(it - 1.0).max(max)),
        }
    }

    /// Returns the first and second derivative at `t`.
    pub fn derivatives(&self, t: f64) -> (f64, f64) {
        let difference = |step: f64| {
            let t = t.clamp(step, 1.0 - step);
            let before = self.at(t - step);
            let here = self.at(t);
            let after = self.at(t + step);
            ((after - before) / (2.0 * step), (after - 2.0 * here + before) / (step * step))
        };
        match self {
            Ease::Linear => (1.0, 0.0),
            Ease::Named(..) => (difference(1e-7).0, difference(1e-4).1),
            Ease::Sampled(_) => difference(1.0 / Self::STEPS as f64),
        }
    }
}

fn interpolate(samples: &[f64], t: f64) -> f64 {
    let position = t.clamp(0.0, 1.0) * (samples.len() - 1) as f64;
    let index = (position as usize).min(samples.len() - 2);
    samples[index] + (samples[index + 1] - samples[index]) * (position - index as f64)
}

impl Family {
    /// Evaluates the family's `in_` curve. Back and elastic swing wider when they are half of an `in_out_`
    /// curve.
    #[inline(always)]
    fn ease_in(self, t: f64, is_half: bool) -> f64 {
        match self {
            Family::Quad => t * t,
            Family::Cubic => t * t * t,
            Family::Quart => t * t * t * t,
            Family::Quint => t * t * t * t * t,
            Family::Sine => 1.0 - libm::cos(t * FRAC_PI_2),
            Family::Circ => 1.0 - (1.0 - t * t).max(0.0).sqrt(),
            Family::Expo | Family::Elastic if t <= 0.0 => 0.0,
            Family::Expo | Family::Elastic if t >= 1.0 => 1.0,
            Family::Expo => libm::exp2(10.0 * (t - 1.0)),
            Family::Elastic => {
                let period = if is_half { 0.45 } else { 0.3 };
                libm::exp2(10.0 * (t - 1.0)) * libm::cos(TAU * (t - 1.0) / period)
            }
            Family::Back => {
                let overshoot = if is_half { 1.70158 * 1.525 } else { 1.70158 };
                t * t * (t + overshoot * (t - 1.0))
            }
            Family::Bounce => {
                // Four parabolic bounces, each half as wide as the next. The last bounce peaks at t = 1.
                let x = (1.0 - t) * 2.75;
                let bounces = [(0.0, 1.0), (1.5, 0.5), (2.25, 0.25), (2.625, 0.125)];
                bounces
                    .iter()
                    .map(|(top, half_width)| half_width * half_width - (x - top) * (x - top))
                    .fold(0.0, f64::max)
            }
        }
    }
}
