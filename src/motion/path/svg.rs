//! Paths from SVG path data. Arcs stay true arcs, and a straight line joins each subpath to the next.

use std::f64::consts::TAU;

use glam::DVec2;
use svgtypes::{PathParser, PathSegment};

use super::{MAX_POINTS, Path, PathError, PathKind, Piece, round::arc_pieces};
use crate::motion::{angle_of, heading};

#[derive(Default)]
struct Pen {
    at: DVec2,
    /// The first point of the whole path.
    start: Option<DVec2>,
    subpath_start: DVec2,
    /// The handles that `S` and `T` mirror. Each is set only if the previous command was of the same kind.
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
        self.at = to;
        self.cubic_handle = Some(second);
    }

    fn quadratic(&mut self, handle: DVec2, to: DVec2) {
        self.pieces.push(Piece::Cubic([
            self.at,
            self.at.lerp(handle, 2.0 / 3.0),
            to.lerp(handle, 2.0 / 3.0),
            to,
        ]));
        self.at = to;
        self.quadratic_handle = Some(handle);
    }

    fn arc(&mut self, radii: DVec2, tilt: f64, large: bool, clockwise: bool, to: DVec2) {
        // This works in the space where the ellipse is a unit circle and the chord's midpoint is the origin.
        let half = heading(-tilt).rotate(self.at - to) / 2.0 / radii;
        if half == DVec2::ZERO || !half.is_finite() {
            return self.line(to);
        }
        let scale = half.length().max(1.0);
        let half = half / scale;
        let radii = radii * scale;
        let side = if large == clockwise { 1.0 } else { -1.0 };
        let height = if scale > 1.0 { 0.0 } else { (1.0 - half.length_squared()).max(0.0).sqrt() };
        let centre = half.perp().normalize_or_zero() * height * side;
        let from = angle_of(half - centre);
        let sweep = (angle_of(-half - centre) - from).rem_euclid(TAU) - if clockwise { 0.0 } else { TAU };
        let x_axis = heading(tilt) * radii.x;
        let y_axis = heading(tilt).perp() * radii.y;
        let centre = self.at.midpoint(to) + x_axis * centre.x + y_axis * centre.y;
        self.pieces.extend(arc_pieces(centre, x_axis, y_axis, from, from + sweep));
        self.at = to;
    }

    fn draw(&mut self, segment: PathSegment) {
        let at = self.at;
        let point = |x, y| DVec2::new(x, y) + if segment.is_abs() { DVec2::ZERO } else { at };
        let mirrored = |handle: Option<DVec2>| handle.map_or(at, |handle| at * 2.0 - handle);
        let cubic = mirrored(self.cubic_handle.take());
        let quadratic = mirrored(self.quadratic_handle.take());
        match segment {
            PathSegment::MoveTo { x, y, .. } => {
                self.subpath_start = point(x, y);
                if self.pieces.is_empty() {
                    self.start = Some(self.subpath_start);
                    self.at = self.subpath_start;
                } else {
                    self.line(self.subpath_start);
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
            PathSegment::ClosePath { .. } => self.line(self.subpath_start),
        }
    }
}

impl Path {
    pub fn svg(data: &str) -> Result<Path, PathError> {
        let mut pen = Pen::default();
        for segment in PathParser::from(data) {
            pen.draw(segment.map_err(|error| PathError::Svg(error.to_string()))?);
            if pen.pieces.len() > MAX_POINTS {
                return Err(PathError::TooLong);
            }
        }
        Path::new(pen.start.ok_or(PathError::Empty)?, pen.pieces, PathKind::Plain)
    }
}
