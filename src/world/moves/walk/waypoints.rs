//! The points of a route that a walker has yet to reach.

use std::collections::VecDeque;
use std::ops::Deref;

use glam::DVec2;

/// The points are in world space.
#[derive(Clone, Default, PartialEq)]
pub struct Waypoints {
    points: VecDeque<DVec2>,
    /// From the first point to the last.
    length: f64,
}

impl Deref for Waypoints {
    type Target = VecDeque<DVec2>;

    fn deref(&self) -> &VecDeque<DVec2> {
        &self.points
    }
}

impl Waypoints {
    pub fn edit(&mut self, edit: impl FnOnce(&mut VecDeque<DVec2>)) {
        edit(&mut self.points);
        let legs = self.points.iter().zip(self.points.iter().skip(1));
        self.length = legs.map(|(from, to)| from.distance(*to)).sum();
    }

    pub fn drop_first(&mut self, count: usize) {
        self.edit(|points| drop(points.drain(..count)));
    }

    pub fn length(&self) -> f64 {
        self.length
    }

    /// Returns the length of the way from a position through all the points.
    #[inline]
    pub fn length_from(&self, pos: DVec2) -> f64 {
        self.points.front().map_or(0.0, |first| pos.distance(*first) + self.length)
    }
}
