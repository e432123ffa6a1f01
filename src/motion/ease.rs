//! The easing curves, and curves sampled from a script's function.

use std::f64::consts::{FRAC_PI_2, TAU};
use std::rc::Rc;

#[derive(Clone, Debug, Default, PartialEq)]
pub enum Ease {
    #[default]
    Linear,
    Named(Side, Family),
    /// Values at even steps from 0 to 1.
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
    /// The steps in which a function is sampled. Twentieths and sixty-fourths both fall on a sample.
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

    /// The curve at `t`, which runs from 0 to 1.
    #[inline(always)]
    pub fn at(&self, t: f64) -> f64 {
        match *self {
            Ease::Linear => t,
            Ease::Named(Side::In, family) => family.rise(t, false),
            Ease::Named(Side::Out, family) => 1.0 - family.rise(1.0 - t, false),
            Ease::Named(Side::InOut, family) if t < 0.5 => family.rise(2.0 * t, true) / 2.0,
            Ease::Named(Side::InOut, family) => 1.0 - family.rise(2.0 - 2.0 * t, true) / 2.0,
            Ease::Sampled(ref samples) => between(samples, t),
        }
    }

    /// How far it can go below 0 or above 1, at most.
    pub fn overshoot(&self) -> f64 {
        match self {
            Ease::Named(_, Family::Back | Family::Elastic) => 0.4,
            Ease::Linear | Ease::Named(..) => 0.0,
            Ease::Sampled(samples) => samples.iter().fold(0.0, |most, it| (-it).max(it - 1.0).max(most)),
        }
    }

    /// The first and second derivative at `t`.
    pub fn rates(&self, t: f64) -> (f64, f64) {
        let difference = |step: f64| {
            let t = t.clamp(step, 1.0 - step);
            let (before, here, after) = (self.at(t - step), self.at(t), self.at(t + step));
            ((after - before) / (2.0 * step), (after - 2.0 * here + before) / (step * step))
        };
        match self {
            Ease::Linear => (1.0, 0.0),
            Ease::Named(..) => (difference(1e-7).0, difference(1e-4).1),
            Ease::Sampled(_) => difference(1.0 / Self::STEPS as f64),
        }
    }
}

fn between(samples: &[f64], t: f64) -> f64 {
    let place = t.clamp(0.0, 1.0) * (samples.len() - 1) as f64;
    let index = (place as usize).min(samples.len() - 2);
    samples[index] + (samples[index + 1] - samples[index]) * (place - index as f64)
}

impl Family {
    /// The `in_` curve. As a `half` of an `in_out_` curve, back and elastic swing wider.
    #[inline(always)]
    fn rise(self, t: f64, half: bool) -> f64 {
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
                let period = if half { 0.45 } else { 0.3 };
                libm::exp2(10.0 * (t - 1.0)) * libm::cos(TAU * (t - 1.0) / period)
            }
            Family::Back => {
                let overshoot = if half { 1.70158 * 1.525 } else { 1.70158 };
                t * t * (t + overshoot * (t - 1.0))
            }
            Family::Bounce => {
                // Four parabolic hops, each half as wide as the next. The last one peaks at t = 1.
                let x = (1.0 - t) * 2.75;
                let hops = [(0.0, 1.0), (1.5, 0.5), (2.25, 0.25), (2.625, 0.125)];
                hops.iter().map(|(top, reach)| reach * reach - (x - top) * (x - top)).fold(0.0, f64::max)
            }
        }
    }
}
