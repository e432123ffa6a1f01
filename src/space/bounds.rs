//! An axis-aligned bounding box.

use glam::DVec2;

use super::Convex;
use crate::motion::Transform;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Bounds {
    pub min: DVec2,
    pub max: DVec2,
}

impl Bounds {
    #[inline]
    pub fn sized(min: DVec2, size: DVec2) -> Bounds {
        Bounds { min, max: min + size }
    }

    /// Returns the box that has these two points as opposite corners.
    #[inline]
    pub fn between(one: DVec2, other: DVec2) -> Bounds {
        Bounds { min: one.min(other), max: one.max(other) }
    }

    /// Returns the bounding box of the points. With no points, the box intersects nothing.
    #[inline]
    pub fn around(points: impl IntoIterator<Item = DVec2>) -> Bounds {
        let empty = Bounds { min: DVec2::INFINITY, max: DVec2::NEG_INFINITY };
        points
            .into_iter()
            .fold(empty, |all, point| Bounds { min: all.min.min(point), max: all.max.max(point) })
    }

    #[inline]
    pub fn size(&self) -> DVec2 {
        self.max - self.min
    }

    #[inline]
    pub fn centre(&self) -> DVec2 {
        self.min.midpoint(self.max)
    }

    /// Returns the corners clockwise from the top left.
    #[inline]
    pub fn corners(&self) -> [DVec2; 4] {
        [self.min, self.min.with_x(self.max.x), self.max, self.min.with_y(self.max.y)]
    }

    #[inline]
    pub fn grown(&self, margin: f64) -> Bounds {
        Bounds { min: self.min - margin, max: self.max + margin }
    }

    #[inline]
    pub fn shifted(&self, offset: DVec2) -> Bounds {
        Bounds { min: self.min + offset, max: self.max + offset }
    }

    #[inline]
    pub fn union(&self, other: Bounds) -> Bounds {
        Bounds { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    /// Returns the area that the box covers when it is shifted by any point of `offsets`.
    #[inline]
    pub fn swept(&self, offsets: Bounds) -> Bounds {
        Bounds { min: self.min + offsets.min, max: self.max + offsets.max }
    }

    /// Returns the bounding box of this box after the transform.
    #[inline(always)]
    pub fn transformed(&self, transform: &Transform) -> Bounds {
        match transform.angle == 0.0 {
            true => Bounds::between(
                transform.origin + self.min * transform.scale,
                transform.origin + self.max * transform.scale,
            ),
            false => self.rotated(transform),
        }
    }

    #[inline(never)]
    fn rotated(&self, transform: &Transform) -> Bounds {
        Convex::from(*self).transformed(transform).bounds()
    }

    /// Boxes that only touch do intersect.
    #[inline]
    pub fn intersects(&self, other: &Bounds) -> bool {
        (self.min - other.max).max(other.min - self.max).max_element() <= 0.0
    }

    /// Boxes that only touch do not overlap.
    #[inline]
    pub fn overlaps(&self, other: &Bounds) -> bool {
        (self.max - other.min).min(other.max - self.min).min_element() > super::SKIN
    }

    #[inline]
    pub fn nearest(&self, point: DVec2) -> DVec2 {
        point.max(self.min).min(self.max)
    }

    #[inline]
    pub fn contains(&self, point: DVec2) -> bool {
        self.min.cmple(point).all() && point.cmple(self.max).all()
    }

    #[inline]
    pub fn encloses(&self, other: &Bounds) -> bool {
        (self.min - other.min).max(other.max - self.max).max_element() <= 0.0
    }
}
