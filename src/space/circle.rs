//! Circles. Overlaps and rays meet the true circle, and whatever moves against it meets a polygon around it.

use std::f64::consts::TAU;
use std::sync::LazyLock;

use glam::DVec2;

use super::{Bounds, Convex, SKIN};
use crate::motion::heading;

/// For the radii up to each number of pixels, the sides of the polygon. Up to a radius of 80, a corner is at
/// most 0.1 px outside the circle, and beyond that at most 0.12% of the radius.
const SIDES: [(f64, u32); 3] = [(5.0, 16), (20.0, 32), (f64::INFINITY, 64)];

/// The corners of each polygon around a circle of radius 1. Each has a level top and bottom, and upright sides.
static UNIT_POLYGONS: LazyLock<[Vec<DVec2>; 3]> = LazyLock::new(|| {
    SIDES.map(|(_, sides)| {
        let half_angle = TAU / f64::from(2 * sides);
        let corner = |index: u32| heading(half_angle * f64::from(2 * index + 1)) / libm::cos(half_angle);
        // One eighth is mirrored and turned, so that the symmetry is exact.
        let mut eighth: Vec<DVec2> = (0..sides / 8).map(corner).collect();
        eighth[0].x = 1.0;
        let mirrored = eighth.iter().rev().map(|it| DVec2::new(it.y, it.x));
        let quarter: Vec<DVec2> = eighth.iter().copied().chain(mirrored).collect();
        let turns = [DVec2::X, DVec2::Y, DVec2::NEG_X, DVec2::NEG_Y];
        turns.into_iter().flat_map(|turn| quarter.iter().map(move |it| turn.rotate(*it))).collect()
    })
});

#[derive(Clone, Copy)]
pub struct Circle {
    pub centre: DVec2,
    pub radius: f64,
}

/// Returns a polygon around the ellipse that fills a box. `scale` is how much larger it will be in the world.
pub fn polygon_around_ellipse(bounds: Bounds, scale: f64) -> Convex {
    let half = bounds.size() / 2.0;
    let size = SIDES.iter().position(|(radius, _)| half.max_element() * scale <= *radius).unwrap_or(0);
    Convex::from_clockwise(UNIT_POLYGONS[size].iter().map(|corner| bounds.centre() + *corner * half))
}

impl Circle {
    pub fn bounds(&self) -> Bounds {
        Bounds::around([self.centre]).grown(self.radius)
    }

    /// Shapes that only touch do not overlap.
    pub fn overlaps(&self, shape: &Convex) -> bool {
        shape.contains(self.centre) || shape.nearest(self.centre).distance(self.centre) < self.radius - SKIN
    }

    pub fn overlaps_circle(&self, other: &Circle) -> bool {
        self.centre.distance(other.centre) < self.radius + other.radius - SKIN
    }

    /// Returns the distances along a line at which the line enters and exits the circle. `direction` has
    /// length 1.
    pub fn line_intersection(&self, through: DVec2, direction: DVec2) -> Option<(f64, f64)> {
        let offset = self.centre - through;
        let miss = offset.perp_dot(direction);
        let squared = self.radius * self.radius - miss * miss;
        (squared >= 0.0)
            .then(|| (offset.dot(direction) - squared.sqrt(), offset.dot(direction) + squared.sqrt()))
    }
}
