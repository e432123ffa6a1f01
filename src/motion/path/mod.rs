//! A path of any shape, measured by distance. Each constructor has a file of its own.

mod arc_length;
mod bezier;
mod curve;
mod line;
mod piece;
mod round;
mod svg;

use glam::{DAffine2, DVec2};

use arc_length::ArcLengths;
use piece::Piece;

const MAX_POINTS: usize = 100_000;
/// In pixels from the origin. Further out, an `f64` cannot hold a position to within 1e-4 px.
const MAX_COORDINATE: f64 = 1e11;
/// Points this close together, in pixels, count as the same. A path whose ends are this close is closed.
const SAME_POINT_DISTANCE: f64 = 1e-7;

#[derive(Debug, PartialEq, thiserror::Error)]
pub enum PathError {
    #[error("needs at least one point")]
    Empty,
    #[error("would make a path of more than {MAX_POINTS} points")]
    TooLong,
    #[error("would make a path that reaches beyond {MAX_COORDINATE:e} px")]
    TooFar,
    #[error("would turn more than {} times", round::MAX_TURNS)]
    TooManyTurns,
    #[error("needs 4, 7, 10… points (a start, then two handles and an end for each piece), got {0}")]
    BezierCount(usize),
    #[error("cannot read the SVG path data: {0}")]
    Svg(String),
}

#[derive(Debug, PartialEq)]
pub struct Path {
    start: DVec2,
    end: DVec2,
    /// Pieces of zero length are left out.
    measured_pieces: Vec<MeasuredPiece>,
    length: f64,
    /// The minimum and maximum corner of a box that contains the path.
    bounds: (DVec2, DVec2),
    kind: PathKind,
}

#[derive(Debug, PartialEq)]
struct MeasuredPiece {
    piece: Piece,
    lengths: ArcLengths,
    /// The distance along the path at which the piece begins.
    start_distance: f64,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum PathKind {
    Plain,
    /// A spline through the ends of its pieces, which stays smooth when the path is closed.
    Smooth,
    /// A pendulum's arc. A motion swings along it like a sine wave.
    Pendulum,
}

impl Path {
    fn new(start: DVec2, pieces: impl IntoIterator<Item = Piece>, kind: PathKind) -> Result<Path, PathError> {
        let is_in_range = |point: DVec2| point.abs().cmplt(DVec2::splat(MAX_COORDINATE)).all();
        let mut path = Path {
            start,
            end: start,
            measured_pieces: Vec::new(),
            length: 0.0,
            bounds: (start, start),
            kind,
        };
        for piece in pieces {
            if path.measured_pieces.len() == MAX_POINTS {
                return Err(PathError::TooLong);
            }
            if ![0.0, 0.5, 1.0].into_iter().all(|t| is_in_range(piece.point(t))) {
                return Err(PathError::TooFar);
            }
            let lengths = ArcLengths::new(&piece);
            let length = lengths.length();
            if length > 0.0 {
                path.end = piece.point(1.0);
                path.bounds = piece
                    .bounding_points()
                    .into_iter()
                    .fold(path.bounds, |(min, max), it| (min.min(it), max.max(it)));
                path.measured_pieces.push(MeasuredPiece { piece, lengths, start_distance: path.length });
                path.length += length;
            }
        }
        if is_in_range(start) { Ok(path) } else { Err(PathError::TooFar) }
    }

    fn pieces(&self) -> impl DoubleEndedIterator<Item = Piece> + '_ {
        self.measured_pieces.iter().map(|measured| measured.piece)
    }

    fn knots(&self) -> Vec<DVec2> {
        std::iter::once(self.start).chain(self.pieces().map(|piece| piece.point(1.0))).collect()
    }

    pub fn length(&self) -> f64 {
        self.length
    }

    pub(super) fn bounds(&self) -> (DVec2, DVec2) {
        self.bounds
    }

    pub fn is_closed(&self) -> bool {
        self.length > 0.0 && self.start.distance(self.end) <= SAME_POINT_DISTANCE
    }

    pub(super) fn is_pendulum(&self) -> bool {
        self.kind == PathKind::Pendulum
    }

    /// Returns the heap memory that the path uses.
    pub fn bytes(&self) -> usize {
        self.measured_pieces
            .iter()
            .map(|measured| size_of::<MeasuredPiece>() + measured.lengths.bytes())
            .sum()
    }

    /// Returns the path's corners if it consists only of straight lines.
    pub fn waypoints(&self) -> Option<Vec<DVec2>> {
        self.pieces().all(|piece| matches!(piece, Piece::Line(..))).then(|| self.knots())
    }

    /// Wraps a distance around a closed path, or clamps it to the ends of an open path.
    fn wrap_or_clamp(&self, distance: f64) -> f64 {
        match distance {
            inside if (0.0..=self.length).contains(&inside) => inside,
            outside if self.is_closed() => outside.rem_euclid(self.length),
            outside => outside.clamp(0.0, self.length),
        }
    }

    #[inline(always)]
    fn locate(&self, distance: f64) -> Option<(&Piece, f64)> {
        let after = self.measured_pieces.partition_point(|measured| measured.start_distance <= distance);
        let measured = self.measured_pieces.get(after.saturating_sub(1))?;
        let t = if distance >= self.length {
            1.0
        } else {
            measured.lengths.parameter(&measured.piece, distance - measured.start_distance)
        };
        Some((&measured.piece, t))
    }

    pub fn at_distance(&self, distance: f64) -> DVec2 {
        self.locate(self.wrap_or_clamp(distance)).map_or(self.start, |(piece, t)| piece.point(t))
    }

    /// Like `at_distance`, but continues in a straight line past the ends of an open path.
    pub fn at_distance_extended(&self, distance: f64) -> DVec2 {
        let inside = self.wrap_or_clamp(distance);
        if inside == distance || self.is_closed() || self.length == 0.0 {
            return self.at_distance(inside);
        }
        self.at_distance(inside) + self.direction_and_curvature(inside).0 * (distance - inside)
    }

    /// Returns `at_distance_extended` and the unit direction of travel there.
    pub fn point_and_direction(&self, distance: f64) -> (DVec2, DVec2) {
        let inside = self.wrap_or_clamp(distance);
        let Some((piece, t)) = self.locate(inside) else { return (self.start, DVec2::X) };
        let direction = piece.direction_and_curvature(t).0;
        let beyond = if inside == distance || self.is_closed() { 0.0 } else { distance - inside };
        (piece.point(t) + direction * beyond, direction)
    }

    /// Returns the unit direction of travel, and the curvature in radians per pixel, clockwise.
    pub fn direction_and_curvature(&self, distance: f64) -> (DVec2, f64) {
        self.locate(self.wrap_or_clamp(distance))
            .map_or((DVec2::X, 0.0), |(piece, t)| piece.direction_and_curvature(t))
    }

    /// Returns the nearest point on the path, and the distance along the path to that point.
    pub fn nearest(&self, point: DVec2) -> (DVec2, f64) {
        let mut best = (self.start, 0.0);
        for MeasuredPiece { piece, lengths, start_distance } in &self.measured_pieces {
            let lower_bound = piece.point(0.0).distance(point) - lengths.length();
            if lower_bound > best.0.distance(point) {
                continue;
            }
            let t = piece.nearest(point);
            if piece.point(t).distance_squared(point) < best.0.distance_squared(point) {
                best = (piece.point(t), start_distance + lengths.distance(piece, t));
            }
        }
        best
    }

    /// Returns enough points to draw the path.
    pub fn outline(&self) -> Vec<DVec2> {
        let points = self.pieces().flat_map(|piece| {
            let steps = if matches!(piece, Piece::Line(..)) { 1 } else { 16 };
            (1..=steps).map(move |step| piece.point(f64::from(step) / f64::from(steps)))
        });
        std::iter::once(self.start).chain(points).collect()
    }

    pub fn closed(&self) -> Result<Path, PathError> {
        if self.kind == PathKind::Smooth {
            return Path::curve(&self.knots(), true);
        }
        let back = (!self.is_closed()).then_some(Piece::Line(self.end, self.start));
        Path::new(self.start, self.pieces().chain(back), PathKind::Plain)
    }

    pub fn reversed(&self) -> Result<Path, PathError> {
        Path::new(self.end, self.pieces().rev().map(Piece::reversed), self.kind)
    }

    pub fn transformed(&self, transform: DAffine2) -> Result<Path, PathError> {
        Path::new(
            transform.transform_point2(self.start),
            self.pieces().map(|piece| piece.transformed(transform)),
            self.kind,
        )
    }

    /// Returns this path followed by `next`, which is translated to begin where this path ends.
    pub fn joined(&self, next: &Path) -> Result<Path, PathError> {
        if self.measured_pieces.len() + next.measured_pieces.len() > MAX_POINTS {
            return Err(PathError::TooLong);
        }
        let shift = DAffine2::from_translation(self.end - next.start);
        let shifted = next.pieces().map(|piece| piece.transformed(shift));
        Path::new(self.start, self.pieces().chain(shifted), PathKind::Plain)
    }
}

/// Returns the first point. Fails if there are no points or too many.
fn first_point(points: &[DVec2]) -> Result<DVec2, PathError> {
    if points.len() > MAX_POINTS {
        return Err(PathError::TooLong);
    }
    points.first().copied().ok_or(PathError::Empty)
}
