//! The three kinds of piece that every path is made of, each over a parameter from 0 to 1.

use glam::{DAffine2, DVec2};

use crate::motion::heading;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Piece {
    Line(DVec2, DVec2),
    Cubic([DVec2; 4]),
    /// `centre + across · cos + down · sin`, for angles between `from` and `to`.
    Arc {
        centre: DVec2,
        across: DVec2,
        down: DVec2,
        from: f64,
        to: f64,
    },
}

/// Along one axis.
#[inline(always)]
fn cubic_slope([a, b, c, d]: [f64; 4], t: f64) -> f64 {
    let s = 1.0 - t;
    ((b - a) * (s * s) + (c - b) * (2.0 * s * t) + (d - c) * (t * t)) * 3.0
}

impl Piece {
    pub fn point(&self, t: f64) -> DVec2 {
        let s = 1.0 - t;
        match *self {
            Piece::Line(_, end) if t == 1.0 => end,
            Piece::Line(start, end) => start + (end - start) * t,
            Piece::Cubic([a, b, c, d]) => {
                a * (s * s * s) + b * (3.0 * s * s * t) + c * (3.0 * s * t * t) + d * (t * t * t)
            }
            Piece::Arc { centre, across, down, from, to } => {
                let turn = heading(from * s + to * t);
                centre + across * turn.x + down * turn.y
            }
        }
    }

    /// The first derivative.
    pub fn slope(&self, t: f64) -> DVec2 {
        match *self {
            Piece::Line(start, end) => end - start,
            Piece::Cubic(points) => [0, 1].map(|axis| cubic_slope(points.map(|it| it[axis]), t)).into(),
            Piece::Arc { across, down, from, to, .. } => {
                let turn = heading(from * (1.0 - t) + to * t);
                (down * turn.x - across * turn.y) * (to - from)
            }
        }
    }

    /// The length of the first derivative at several places. A cubic's are worked out side by side.
    #[inline(always)]
    pub fn speeds<const N: usize>(&self, places: [f64; N]) -> [f64; N] {
        match *self {
            Piece::Cubic(points) => {
                let (xs, ys, mut speeds) = (points.map(|it| it.x), points.map(|it| it.y), places);
                for speed in &mut speeds {
                    let (x, y) = (cubic_slope(xs, *speed), cubic_slope(ys, *speed));
                    *speed = (x * x + y * y).sqrt();
                }
                speeds
            }
            _ => places.map(|t| self.slope(t).length()),
        }
    }

    /// Points whose upright box holds it.
    pub fn hull(&self) -> [DVec2; 4] {
        match *self {
            Piece::Line(start, end) => [start, start, end, end],
            Piece::Cubic(points) => points,
            Piece::Arc { centre, across, down, .. } => {
                let reach = (across * across + down * down).map(f64::sqrt);
                [centre - reach, centre, centre, centre + reach]
            }
        }
    }

    /// The second derivative.
    fn bend(&self, t: f64) -> DVec2 {
        match *self {
            Piece::Line(..) => DVec2::ZERO,
            Piece::Cubic([a, b, c, d]) => ((c - b * 2.0 + a) * (1.0 - t) + (d - c * 2.0 + b) * t) * 6.0,
            Piece::Arc { centre, from, to, .. } => (centre - self.point(t)) * ((to - from) * (to - from)),
        }
    }

    /// Whether equal steps of the parameter are equal distances.
    pub fn is_even(&self) -> bool {
        match *self {
            Piece::Line(..) => true,
            Piece::Cubic(_) => false,
            Piece::Arc { across, down, .. } => {
                let skew = across.perp().distance(down).min(across.perp().distance(-down));
                skew <= across.length() * 1e-14
            }
        }
    }

    /// The unit direction and the curvature. Where a handle lies on its end, they are taken just inside.
    pub fn bearing(&self, t: f64) -> (DVec2, f64) {
        let inside = if t < 0.5 { t + 1e-6 } else { t - 1e-6 };
        let t = if self.slope(t).length_squared() < 1e-24 { inside } else { t };
        let slope = self.slope(t);
        let speed = slope.length();
        let curvature = slope.perp_dot(self.bend(t)) / (speed * speed * speed);
        (slope.normalize_or(DVec2::X), if curvature.is_finite() { curvature } else { 0.0 })
    }

    /// The parameter of the point nearest to `target`.
    pub fn nearest(&self, target: DVec2) -> f64 {
        const SPANS: u32 = 32;
        if let Piece::Line(start, end) = *self {
            return ((target - start).dot(end - start) / start.distance_squared(end)).clamp(0.0, 1.0);
        }
        let nearing = |t: f64| (self.point(t) - target).dot(self.slope(t)) <= 0.0;
        let dips = (0..SPANS).filter_map(|span| {
            let (mut low, mut high) =
                (f64::from(span) / f64::from(SPANS), f64::from(span + 1) / f64::from(SPANS));
            if !nearing(low) || (nearing(high) && high < 1.0) {
                return None;
            }
            for _ in 0..48 {
                let middle = (low + high) / 2.0;
                *(if nearing(middle) { &mut low } else { &mut high }) = middle;
            }
            Some(low)
        });
        let gap = |t: f64| self.point(t).distance_squared(target);
        dips.chain([1.0]).fold(0.0, |best, t| if gap(t) < gap(best) { t } else { best })
    }

    pub fn reversed(self) -> Piece {
        match self {
            Piece::Line(start, end) => Piece::Line(end, start),
            Piece::Cubic([a, b, c, d]) => Piece::Cubic([d, c, b, a]),
            Piece::Arc { centre, across, down, from, to } => {
                Piece::Arc { centre, across, down, from: to, to: from }
            }
        }
    }

    pub fn transformed(self, by: DAffine2) -> Piece {
        match self {
            Piece::Line(start, end) => Piece::Line(by.transform_point2(start), by.transform_point2(end)),
            Piece::Cubic(points) => Piece::Cubic(points.map(|point| by.transform_point2(point))),
            Piece::Arc { centre, across, down, from, to } => Piece::Arc {
                centre: by.transform_point2(centre),
                across: by.transform_vector2(across),
                down: by.transform_vector2(down),
                from,
                to,
            },
        }
    }
}
