//! An upright box.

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

    /// With these as opposite corners.
    #[inline]
    pub fn between(one: DVec2, other: DVec2) -> Bounds {
        Bounds { min: one.min(other), max: one.max(other) }
    }

    /// Of no points, a box that meets nothing.
    #[inline]
    pub fn around(points: impl IntoIterator<Item = DVec2>) -> Bounds {
        let nothing = Bounds { min: DVec2::INFINITY, max: DVec2::NEG_INFINITY };
        points
            .into_iter()
            .fold(nothing, |all, point| Bounds { min: all.min.min(point), max: all.max.max(point) })
    }

    #[inline]
    pub fn size(&self) -> DVec2 {
        self.max - self.min
    }

    #[inline]
    pub fn centre(&self) -> DVec2 {
        self.min.midpoint(self.max)
    }

    /// Clockwise from the top left.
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
    pub fn with(&self, other: Bounds) -> Bounds {
        Bounds { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    /// All that it covers when shifted by any point of `offsets`.
    #[inline]
    pub fn swept(&self, offsets: Bounds) -> Bounds {
        Bounds { min: self.min + offsets.min, max: self.max + offsets.max }
    }

    /// The upright box round it, seen from outside a frame.
    #[inline(always)]
    pub fn placed(&self, frame: &Transform) -> Bounds {
        match frame.angle == 0.0 {
            true => {
                Bounds::between(frame.origin + self.min * frame.scale, frame.origin + self.max * frame.scale)
            }
            false => self.turned(frame),
        }
    }

    #[inline(never)]
    fn turned(&self, frame: &Transform) -> Bounds {
        Convex::from(*self).placed(frame).bounds()
    }

    /// Touching counts.
    #[inline]
    pub fn meets(&self, other: &Bounds) -> bool {
        self.min.cmple(other.max).all() && other.min.cmple(self.max).all()
    }

    /// Touching does not count.
    #[inline]
    pub fn overlaps(&self, other: &Bounds) -> bool {
        (self.max - other.min).min(other.max - self.min).min_element() > super::SKIN
    }

    #[inline]
    pub fn nearest(&self, point: DVec2) -> DVec2 {
        point.max(self.min).min(self.max)
    }

    #[inline]
    pub fn holds(&self, point: DVec2) -> bool {
        self.min.cmple(point).all() && point.cmple(self.max).all()
    }
}
