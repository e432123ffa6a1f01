//! Round shapes about the origin: ellipses, arcs and pendulums.

use std::f64::consts::{FRAC_PI_2, TAU};

use glam::DVec2;

use super::{Manner, Path, PathError, Piece};
use crate::motion::heading;

pub const MOST_TURNS: f64 = 1_000.0;

/// An arc in pieces of at most a quarter turn.
pub fn quarters(
    centre: DVec2,
    across: DVec2,
    down: DVec2,
    from: f64,
    to: f64,
) -> impl Iterator<Item = Piece> {
    let count = ((to - from).abs() / FRAC_PI_2).ceil() as u32;
    let angle = move |index: u32| from + (to - from) * f64::from(index) / f64::from(count);
    (0..count).map(move |index| Piece::Arc { centre, across, down, from: angle(index), to: angle(index + 1) })
}

fn round(radii: DVec2, from: f64, to: f64, manner: Manner) -> Result<Path, PathError> {
    if (to - from).abs() > MOST_TURNS * TAU {
        return Err(PathError::TooManyTurns);
    }
    Path::new(
        radii * heading(from),
        quarters(DVec2::ZERO, DVec2::X * radii.x, DVec2::Y * radii.y, from, to),
        manner,
    )
}

impl Path {
    pub fn ellipse(radii: DVec2) -> Result<Path, PathError> {
        round(radii, 0.0, TAU, Manner::Plain)
    }

    pub fn arc(radius: f64, from: f64, to: f64) -> Result<Path, PathError> {
        round(DVec2::splat(radius), from, to, Manner::Plain)
    }

    /// The arc from the far end of the swing on the -x side to the one on the +x side.
    pub fn pendulum(length: f64, swing: f64) -> Result<Path, PathError> {
        round(DVec2::splat(length), FRAC_PI_2 + swing, FRAC_PI_2 - swing, Manner::Swinging)
    }
}
