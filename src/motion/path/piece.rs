//! The three kinds of piece that every path is made of, each over a parameter from 0 to 1.

use glam::{DAffine2, DVec2};

use crate::motion::heading;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Piece {
    Line(DVec2, DVec2),
    Cubic([DVec2; 4]),
    /// The points `centre + x_axis · cos + y_axis · sin`, for angles between `from` and `to`.
    Arc {
        centre: DVec2,
        x_axis: DVec2,
        y_axis: DVec2,
        from: f64,
        to: f64,
    },
}

impl Piece {
    #[inline(always)]
    pub fn point(&self, t: f64) -> DVec2 {
        let s = 1.0 - t;
        match *self {
            Piece::Line(_, end) if t == 1.0 => end,
            Piece::Line(start, end) => start + (end - start) * t,
            Piece::Cubic([a, b, c, d]) => {
                a * (s * s * s) + b * (3.0 * s * s * t) + c * (3.0 * s * t * t) + d * (t * t * t)
            }
            Piece::Arc { centre, x_axis, y_axis, from, to } => {
                let unit = heading(from * s + to * t);
                centre + x_axis * unit.x + y_axis * unit.y
            }
        }
    }

    #[inline]
    pub fn derivative(&self, t: f64) -> DVec2 {
        match *self {
            Piece::Line(start, end) => end - start,
            Piece::Cubic([a, b, c, d]) => {
                let s = 1.0 - t;
                ((b - a) * (s * s) + (c - b) * (2.0 * s * t) + (d - c) * (t * t)) * 3.0
            }
            Piece::Arc { x_axis, y_axis, from, to, .. } => {
                let unit = heading(from * (1.0 - t) + to * t);
                (y_axis * unit.x - x_axis * unit.y) * (to - from)
            }
        }
    }

    /// Returns the length of the derivative at several parameters. A cubic computes them together, which
    /// vectorizes.
    #[inline(always)]
    pub fn speeds<const N: usize>(&self, parameters: [f64; N]) -> [f64; N] {
        match *self {
            Piece::Cubic([a, b, c, d]) => {
                let [first, second, third] = [(b - a) * 3.0, (c - b) * 3.0, (d - c) * 3.0];
                let (linear, square) = ((second - first) * 2.0, first - second * 2.0 + third);
                let mut speeds = parameters;
                for speed in &mut speeds {
                    *speed = ((square * *speed + linear) * *speed + first).length();
                }
                speeds
            }
            _ => parameters.map(|t| self.derivative(t).length()),
        }
    }

    /// Returns points whose bounding box contains the piece.
    pub fn bounding_points(&self) -> [DVec2; 4] {
        match *self {
            Piece::Line(start, end) => [start, start, end, end],
            Piece::Cubic(points) => points,
            Piece::Arc { centre, x_axis, y_axis, .. } => {
                let half_size = (x_axis * x_axis + y_axis * y_axis).map(f64::sqrt);
                [centre - half_size, centre, centre, centre + half_size]
            }
        }
    }

    pub fn second_derivative(&self, t: f64) -> DVec2 {
        match *self {
            Piece::Line(..) => DVec2::ZERO,
            Piece::Cubic([a, b, c, d]) => ((c - b * 2.0 + a) * (1.0 - t) + (d - c * 2.0 + b) * t) * 6.0,
            Piece::Arc { centre, from, to, .. } => (centre - self.point(t)) * ((to - from) * (to - from)),
        }
    }

    /// Returns whether equal steps of the parameter cover equal distances.
    pub fn has_constant_speed(&self) -> bool {
        match *self {
            Piece::Line(..) => true,
            Piece::Cubic(_) => false,
            Piece::Arc { x_axis, y_axis, .. } => {
                let skew = x_axis.perp().distance(y_axis).min(x_axis.perp().distance(-y_axis));
                skew <= x_axis.length() * 1e-14
            }
        }
    }

    /// Returns the unit direction and the curvature. Where a handle coincides with an end point, the
    /// derivative is zero, so both are measured just inside the piece.
    #[inline]
    pub fn direction_and_curvature(&self, t: f64) -> (DVec2, f64) {
        let inside = if t < 0.5 { t + 1e-6 } else { t - 1e-6 };
        let t = if self.derivative(t).length_squared() < 1e-24 { inside } else { t };
        let derivative = self.derivative(t);
        let speed = derivative.length();
        let curvature = derivative.perp_dot(self.second_derivative(t)) / (speed * speed * speed);
        (derivative.normalize_or(DVec2::X), if curvature.is_finite() { curvature } else { 0.0 })
    }

    /// Returns the parameter of the point nearest to `target`.
    pub fn nearest(&self, target: DVec2) -> f64 {
        const SPANS: u32 = 32;
        if let Piece::Line(start, end) = *self {
            return ((target - start).dot(end - start) / start.distance_squared(end)).clamp(0.0, 1.0);
        }
        let is_approaching = |t: f64| (self.point(t) - target).dot(self.derivative(t)) <= 0.0;
        let local_minima = (0..SPANS).filter_map(|span| {
            let mut low = f64::from(span) / f64::from(SPANS);
            let mut high = f64::from(span + 1) / f64::from(SPANS);
            if !is_approaching(low) || (is_approaching(high) && high < 1.0) {
                return None;
            }
            for _ in 0..48 {
                let middle = (low + high) / 2.0;
                *(if is_approaching(middle) { &mut low } else { &mut high }) = middle;
            }
            Some(low)
        });
        let distance_squared = |t: f64| self.point(t).distance_squared(target);
        local_minima
            .chain([1.0])
            .fold(0.0, |best, t| if distance_squared(t) < distance_squared(best) { t } else { best })
    }

    pub fn reversed(self) -> Piece {
        match self {
            Piece::Line(start, end) => Piece::Line(end, start),
            Piece::Cubic([a, b, c, d]) => Piece::Cubic([d, c, b, a]),
            Piece::Arc { centre, x_axis, y_axis, from, to } => {
                Piece::Arc { centre, x_axis, y_axis, from: to, to: from }
            }
        }
    }

    pub fn transformed(self, transform: DAffine2) -> Piece {
        match self {
            Piece::Line(start, end) => {
                Piece::Line(transform.transform_point2(start), transform.transform_point2(end))
            }
            Piece::Cubic(points) => Piece::Cubic(points.map(|point| transform.transform_point2(point))),
            Piece::Arc { centre, x_axis, y_axis, from, to } => Piece::Arc {
                centre: transform.transform_point2(centre),
                x_axis: transform.transform_vector2(x_axis),
                y_axis: transform.transform_vector2(y_axis),
                from,
                to,
            },
        }
    }
}
