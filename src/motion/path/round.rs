//! Round paths centred on the origin: ellipses, arcs and pendulums.

use std::f64::consts::{FRAC_PI_2, TAU};

use glam::DVec2;

use super::{Path, PathError, PathKind, Piece};
use crate::motion::heading;

pub const MAX_TURNS: f64 = 1_000.0;

/// Splits an arc into pieces of at most a quarter turn.
pub fn arc_pieces(
    centre: DVec2,
    x_axis: DVec2,
    y_axis: DVec2,
    from: f64,
    to: f64,
) -> impl Iterator<Item = Piece> {
    let count = ((to - from).abs() / FRAC_PI_2).ceil() as u32;
    let angle = move |index: u32| from + (to - from) * f64::from(index) / f64::from(count);
    (0..count).map(move |index| Piece::Arc {
        centre,
        x_axis,
        y_axis,
        from: angle(index),
        to: angle(index + 1),
    })
}

fn elliptical_arc(radii: DVec2, from: f64, to: f64, kind: PathKind) -> Result<Path, PathError> {
    if (to - from).abs() > MAX_TURNS * TAU {
        return Err(PathError::TooManyTurns);
    }
    Path::new(
        radii * heading(from),
        arc_pieces(DVec2::ZERO, DVec2::X * radii.x, DVec2::Y * radii.y, from, to),
        kind,
    )
}

impl Path {
    pub fn ellipse(radii: DVec2) -> Result<Path, PathError> {
        elliptical_arc(radii, 0.0, TAU, PathKind::Plain)
    }

    pub fn arc(radius: f64, from: f64, to: f64) -> Result<Path, PathError> {
        elliptical_arc(DVec2::splat(radius), from, to, PathKind::Plain)
    }

    /// Returns the arc from the end of the swing on the -x side to the end on the +x side.
    pub fn pendulum(length: f64, swing: f64) -> Result<Path, PathError> {
        elliptical_arc(DVec2::splat(length), FRAC_PI_2 + swing, FRAC_PI_2 - swing, PathKind::Pendulum)
    }
}
