//! Angles and placements. Trigonometry goes through `libm`, which is the same on every machine.

use glam::DVec2;

/// The unit vector at `angle`, clockwise from +x.
#[inline]
pub fn heading(angle: f64) -> DVec2 {
    if angle == 0.0 {
        return DVec2::X;
    }
    let (sin, cos) = libm::sincos(angle);
    DVec2::new(cos, sin)
}

pub fn angle_of(direction: DVec2) -> f64 {
    libm::atan2(direction.y, direction.x)
}

/// A space inside another: scaled, then turned, then shifted.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Frame {
    pub origin: DVec2,
    pub angle: f64,
    pub scale: f64,
}

impl Frame {
    pub const WORLD: Frame = Frame { origin: DVec2::ZERO, angle: 0.0, scale: 1.0 };

    pub fn vector_out(&self, vector: DVec2) -> DVec2 {
        heading(self.angle).rotate(vector * self.scale)
    }

    pub fn point_out(&self, point: DVec2) -> DVec2 {
        self.origin + self.vector_out(point)
    }

    /// A frame of scale zero has only its origin.
    pub fn vector_in(&self, vector: DVec2) -> DVec2 {
        let inside = heading(-self.angle).rotate(vector) / self.scale;
        if inside.is_finite() { inside } else { DVec2::ZERO }
    }

    pub fn point_in(&self, point: DVec2) -> DVec2 {
        self.vector_in(point - self.origin)
    }

    /// Where `inner`, which is given in this frame, lies outside it.
    pub fn nest(&self, inner: Frame) -> Frame {
        Frame {
            origin: self.point_out(inner.origin),
            angle: self.angle + inner.angle,
            scale: self.scale * inner.scale,
        }
    }
}
