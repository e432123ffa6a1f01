//! SVG path data. Arcs stay true arcs, and a straight line joins one subpath to the next.

use std::f64::consts::TAU;

use glam::DVec2;
use svgtypes::{PathParser, PathSegment};

use super::{MOST_POINTS, Manner, Path, PathError, Piece, round::quarters};
use crate::motion::{angle_of, heading};

#[derive(Default)]
struct Pen {
    at: DVec2,
    /// Where the path began, and where this subpath did.
    start: Option<DVec2>,
    home: DVec2,
    /// The handles that `S` and `T` mirror, when the command before was of their kind.
    cubic_handle: Option<DVec2>,
    quadratic_handle: Option<DVec2>,
    pieces: Vec<Piece>,
}

impl Pen {
    fn line(&mut self, to: DVec2) {
        self.pieces.push(Piece::Line(self.at, to));
        self.at = to;
    }

    fn cubic(&mut self, first: DVec2, second: DVec2, to: DVec2) {
        self.pieces.push(Piece::Cubic([self.at, first, second, to]));
        (self.at, self.cubic_handle) = (to, Some(second));
    }

    fn quadratic(&mut self, handle: DVec2, to: DVec2) {
        self.pieces.push(Piece::Cubic([
            self.at,
            self.at.lerp(handle, 2.0 / 3.0),
            to.lerp(handle, 2.0 / 3.0),
            to,
        ]));
        (self.at, self.quadratic_handle) = (to, Some(handle));
    }

    fn arc(&mut self, radii: DVec2, tilt: f64, large: bool, clockwise: bool, to: DVec2) {
        // Worked out where the ellipse is a unit circle and the chord's middle is the origin.
        let half = heading(-tilt).rotate(self.at - to) / 2.0 / radii;
        if half == DVec2::ZERO || !half.is_finite() {
            return self.line(to);
        }
        let stretch = half.length().max(1.0);
        let (half, radii) = (half / stretch, radii * stretch);
        let side = if large == clockwise { 1.0 } else { -1.0 };
        let height = if stretch > 1.0 { 0.0 } else { (1.0 - half.length_squared()).max(0.0).sqrt() };
        let centre = half.perp().normalize_or_zero() * height * side;
        let from = angle_of(half - centre);
        let sweep = (angle_of(-half - centre) - from).rem_euclid(TAU) - if clockwise { 0.0 } else { TAU };
        let (across, down) = (heading(tilt) * radii.x, heading(tilt).perp() * radii.y);
        let centre = self.at.midpoint(to) + across * centre.x + down * centre.y;
        self.pieces.extend(quarters(centre, across, down, from, from + sweep));
        self.at = to;
    }

    fn draw(&mut self, segment: PathSegment) {
        let at = self.at;
        let point = |x, y| DVec2::new(x, y) + if segment.is_abs() { DVec2::ZERO } else { at };
        let mirrored = |handle: Option<DVec2>| handle.map_or(at, |handle| at * 2.0 - handle);
        let (cubic, quadratic) = (mirrored(self.cubic_handle.take()), mirrored(self.quadratic_handle.take()));
        match segment {
            PathSegment::MoveTo { x, y, .. } => {
                self.home = point(x, y);
                if self.pieces.is_empty() {
                    (self.start, self.at) = (Some(self.home), self.home);
                } else {
                    self.line(self.home);
                }
            }
            PathSegment::LineTo { x, y, .. } => self.line(point(x, y)),
            PathSegment::HorizontalLineTo { x, .. } => self.line(point(x, 0.0).with_y(at.y)),
            PathSegment::VerticalLineTo { y, .. } => self.line(point(0.0, y).with_x(at.x)),
            PathSegment::CurveTo { x1, y1, x2, y2, x, y, .. } => {
                self.cubic(point(x1, y1), point(x2, y2), point(x, y))
            }
            PathSegment::SmoothCurveTo { x2, y2, x, y, .. } => self.cubic(cubic, point(x2, y2), point(x, y)),
            PathSegment::Quadratic { x1, y1, x, y, .. } => self.quadratic(point(x1, y1), point(x, y)),
            PathSegment::SmoothQuadratic { x, y, .. } => self.quadratic(quadratic, point(x, y)),
            PathSegment::EllipticalArc { rx, ry, x_axis_rotation, large_arc, sweep, x, y, .. } => {
                self.arc(
                    DVec2::new(rx, ry).abs(),
                    x_axis_rotation.to_radians(),
                    large_arc,
                    sweep,
                    point(x, y),
                );
            }
            PathSegment::ClosePath { .. } => self.line(self.home),
        }
    }
}

impl Path {
    pub fn svg(data: &str) -> Result<Path, PathError> {
        let mut pen = Pen::default();
        for segment in PathParser::from(data) {
            pen.draw(segment.map_err(|error| PathError::Svg(error.to_string()))?);
            if pen.pieces.len() > MOST_POINTS {
                return Err(PathError::TooLong);
            }
        }
        Path::new(pen.start.ok_or(PathError::Empty)?, pen.pieces, Manner::Plain)
    }
}
