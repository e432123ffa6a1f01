//! A path: any shape, measured by distance. Each way to make one is a file of its own.

mod bezier;
mod curve;
mod line;
mod piece;
mod round;
mod ruler;
mod svg;

use glam::{DAffine2, DVec2};

use piece::Piece;
use ruler::Ruler;

const MOST_POINTS: usize = 100_000;
/// Pixels from the origin. Beyond it, doubles no longer hold a place to 1e-4 px.
const FARTHEST: f64 = 1e11;
/// Ends this near each other make a path closed.
const SEAM: f64 = 1e-7;

#[derive(Debug, PartialEq, thiserror::Error)]
pub enum PathError {
    #[error("needs at least one point")]
    Empty,
    #[error("would make a path of more than {MOST_POINTS} points")]
    TooLong,
    #[error("would make a path that reaches beyond {FARTHEST:e} px")]
    TooFar,
    #[error("would turn more than {} times", round::MOST_TURNS)]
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
    /// Only pieces that have a length.
    stretches: Vec<Stretch>,
    length: f64,
    /// The least and most corner of a box that holds it.
    span: (DVec2, DVec2),
    manner: Manner,
}

#[derive(Debug, PartialEq)]
struct Stretch {
    piece: Piece,
    ruler: Ruler,
    /// The distance along the path at which it begins.
    from: f64,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Manner {
    Plain,
    /// A curve through the ends of its pieces, which stays smooth when it is closed.
    Smooth,
    /// A pendulum, which a timer swings.
    Swinging,
}

impl Path {
    fn new(start: DVec2, pieces: impl IntoIterator<Item = Piece>, manner: Manner) -> Result<Path, PathError> {
        let near = |point: DVec2| point.abs().cmplt(DVec2::splat(FARTHEST)).all();
        let mut path =
            Path { start, end: start, stretches: Vec::new(), length: 0.0, span: (start, start), manner };
        for piece in pieces {
            if path.stretches.len() == MOST_POINTS {
                return Err(PathError::TooLong);
            }
            if ![0.0, 0.5, 1.0].into_iter().all(|t| near(piece.point(t))) {
                return Err(PathError::TooFar);
            }
            let ruler = Ruler::along(&piece);
            let length = ruler.length();
            if length > 0.0 {
                path.end = piece.point(1.0);
                path.span =
                    piece.hull().into_iter().fold(path.span, |(min, max), it| (min.min(it), max.max(it)));
                path.stretches.push(Stretch { piece, ruler, from: path.length });
                path.length += length;
            }
        }
        if near(start) { Ok(path) } else { Err(PathError::TooFar) }
    }

    fn pieces(&self) -> impl DoubleEndedIterator<Item = Piece> + '_ {
        self.stretches.iter().map(|stretch| stretch.piece)
    }

    fn knots(&self) -> Vec<DVec2> {
        std::iter::once(self.start).chain(self.pieces().map(|piece| piece.point(1.0))).collect()
    }

    pub fn length(&self) -> f64 {
        self.length
    }

    pub(super) fn span(&self) -> (DVec2, DVec2) {
        self.span
    }

    pub fn is_closed(&self) -> bool {
        self.length > 0.0 && self.start.distance(self.end) <= SEAM
    }

    pub(super) fn swings(&self) -> bool {
        self.manner == Manner::Swinging
    }

    /// The memory that it holds.
    pub fn bytes(&self) -> usize {
        self.stretches.iter().map(|stretch| size_of::<Stretch>() + stretch.ruler.bytes()).sum()
    }

    /// Its corners, if it is made of straight lines alone.
    pub fn waypoints(&self) -> Option<Vec<DVec2>> {
        self.pieces().all(|piece| matches!(piece, Piece::Line(..))).then(|| self.knots())
    }

    /// Wraps round a closed path, and stops at the ends of an open one.
    fn confine(&self, distance: f64) -> f64 {
        match distance {
            inside if (0.0..=self.length).contains(&inside) => inside,
            outside if self.is_closed() => outside.rem_euclid(self.length),
            outside => outside.clamp(0.0, self.length),
        }
    }

    fn locate(&self, distance: f64) -> Option<(&Piece, f64)> {
        let after = self.stretches.partition_point(|stretch| stretch.from <= distance);
        let stretch = self.stretches.get(after.saturating_sub(1))?;
        let t = if distance >= self.length {
            1.0
        } else {
            stretch.ruler.parameter(&stretch.piece, distance - stretch.from)
        };
        Some((&stretch.piece, t))
    }

    pub fn at_distance(&self, distance: f64) -> DVec2 {
        self.locate(self.confine(distance)).map_or(self.start, |(piece, t)| piece.point(t))
    }

    /// Like `at_distance`, but goes straight on past the ends of an open path.
    pub fn beyond(&self, distance: f64) -> DVec2 {
        let inside = self.confine(distance);
        if inside == distance || self.is_closed() || self.length == 0.0 {
            return self.at_distance(inside);
        }
        self.at_distance(inside) + self.bearing(inside).0 * (distance - inside)
    }

    /// The unit direction of travel, and the curvature in radians a pixel, clockwise.
    pub fn bearing(&self, distance: f64) -> (DVec2, f64) {
        self.locate(self.confine(distance)).map_or((DVec2::X, 0.0), |(piece, t)| piece.bearing(t))
    }

    /// The nearest point, and the distance along the path to it.
    pub fn nearest(&self, point: DVec2) -> (DVec2, f64) {
        let mut best = (self.start, 0.0);
        for Stretch { piece, ruler, from } in &self.stretches {
            let reach = piece.point(0.0).distance(point) - ruler.length();
            if reach > best.0.distance(point) {
                continue;
            }
            let t = piece.nearest(point);
            if piece.point(t).distance_squared(point) < best.0.distance_squared(point) {
                best = (piece.point(t), from + ruler.distance(piece, t));
            }
        }
        best
    }

    /// Enough points to draw it.
    pub fn outline(&self) -> Vec<DVec2> {
        let points = self.pieces().flat_map(|piece| {
            let steps = if matches!(piece, Piece::Line(..)) { 1 } else { 16 };
            (1..=steps).map(move |step| piece.point(f64::from(step) / f64::from(steps)))
        });
        std::iter::once(self.start).chain(points).collect()
    }

    pub fn closed(&self) -> Result<Path, PathError> {
        if self.manner == Manner::Smooth {
            return Path::curve(&self.knots(), true);
        }
        let back = (!self.is_closed()).then_some(Piece::Line(self.end, self.start));
        Path::new(self.start, self.pieces().chain(back), Manner::Plain)
    }

    pub fn reversed(&self) -> Result<Path, PathError> {
        Path::new(self.end, self.pieces().rev().map(Piece::reversed), self.manner)
    }

    pub fn transformed(&self, by: DAffine2) -> Result<Path, PathError> {
        Path::new(
            by.transform_point2(self.start),
            self.pieces().map(|piece| piece.transformed(by)),
            self.manner,
        )
    }

    /// This path, then `next`, shifted to begin where this one ends.
    pub fn joined(&self, next: &Path) -> Result<Path, PathError> {
        if self.stretches.len() + next.stretches.len() > MOST_POINTS {
            return Err(PathError::TooLong);
        }
        let shift = DAffine2::from_translation(self.end - next.start);
        let shifted = next.pieces().map(|piece| piece.transformed(shift));
        Path::new(self.start, self.pieces().chain(shifted), Manner::Plain)
    }
}

/// The first of `points`, if there are neither none nor too many.
fn first_of(points: &[DVec2]) -> Result<DVec2, PathError> {
    if points.len() > MOST_POINTS {
        return Err(PathError::TooLong);
    }
    points.first().copied().ok_or(PathError::Empty)
}
