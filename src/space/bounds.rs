//! An upright box.

use glam::DVec2;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Bounds {
    pub min: DVec2,
    pub max: DVec2,
}

impl Bounds {
    pub fn sized(min: DVec2, size: DVec2) -> Bounds {
        Bounds { min, max: min + size }
    }

    /// Of no points, a box that meets nothing.
    pub fn around(points: impl IntoIterator<Item = DVec2>) -> Bounds {
        let nothing = Bounds { min: DVec2::INFINITY, max: DVec2::NEG_INFINITY };
        points
            .into_iter()
            .fold(nothing, |all, point| Bounds { min: all.min.min(point), max: all.max.max(point) })
    }

    pub fn size(&self) -> DVec2 {
        self.max - self.min
    }

    pub fn centre(&self) -> DVec2 {
        self.min.midpoint(self.max)
    }

    /// Clockwise from the top left.
    pub fn corners(&self) -> [DVec2; 4] {
        [self.min, self.min.with_x(self.max.x), self.max, self.min.with_y(self.max.y)]
    }

    pub fn grown(&self, margin: f64) -> Bounds {
        Bounds { min: self.min - margin, max: self.max + margin }
    }

    pub fn shifted(&self, offset: DVec2) -> Bounds {
        Bounds { min: self.min + offset, max: self.max + offset }
    }

    pub fn with(&self, other: Bounds) -> Bounds {
        Bounds { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    /// Touching counts.
    pub fn meets(&self, other: &Bounds) -> bool {
        self.min.cmple(other.max).all() && other.min.cmple(self.max).all()
    }

    /// Touching does not count.
    pub fn overlaps(&self, other: &Bounds) -> bool {
        (self.max - other.min).min(other.max - self.min).min_element() > super::SKIN
    }

    pub fn holds(&self, point: DVec2) -> bool {
        self.min.cmple(point).all() && point.cmple(self.max).all()
    }
}
