//! Angles and transforms. Trigonometry goes through `libm`, which gives the same results on every machine.

use glam::DVec2;

/// Returns the unit vector at `angle`, clockwise from +x.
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

/// Maps a local space to its parent space: scales, then rotates, then translates.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Transform {
    pub origin: DVec2,
    pub angle: f64,
    pub scale: f64,
}

impl Transform {
    pub const IDENTITY: Transform = Transform { origin: DVec2::ZERO, angle: 0.0, scale: 1.0 };

    #[inline]
    pub fn transform_vector(&self, vector: DVec2) -> DVec2 {
        heading(self.angle).rotate(vector * self.scale)
    }

    #[inline]
    pub fn transform_point(&self, point: DVec2) -> DVec2 {
        self.origin + self.transform_vector(point)
    }

    /// Returns zero if the scale is zero, because such a transform has no inverse.
    #[inline]
    pub fn inverse_transform_vector(&self, vector: DVec2) -> DVec2 {
        let local = heading(-self.angle).rotate(vector) / self.scale;
        if local.is_finite() { local } else { DVec2::ZERO }
    }

    #[inline]
    pub fn inverse_transform_point(&self, point: DVec2) -> DVec2 {
        self.inverse_transform_vector(point - self.origin)
    }

    /// Returns the transform that applies `inner` first and then `self`.
    #[inline]
    pub fn compose(&self, inner: Transform) -> Transform {
        Transform {
            origin: self.transform_point(inner.origin),
            angle: self.angle + inner.angle,
            scale: self.scale * inner.scale,
        }
    }
}
