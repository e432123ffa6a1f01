//! Converting between a piece's parameter and the distance along it, to about 1e-8 px.

use super::piece::Piece;

/// Five-point Gauss–Legendre quadrature on [-1, 1]: places and weights.
const GAUSS: [(f64, f64); 5] = [
    (0.0, 0.568_888_888_888_888_9),
    (-0.538_469_310_105_683_1, 0.478_628_670_499_366_5),
    (0.538_469_310_105_683_1, 0.478_628_670_499_366_5),
    (-0.906_179_845_938_664, 0.236_926_885_056_189_1),
    (0.906_179_845_938_664, 0.236_926_885_056_189_1),
];

#[derive(Debug, PartialEq)]
pub enum Ruler {
    Even(f64),
    /// Parameters with their distances, so close that one quadrature between neighbours is exact enough.
    Marked(Vec<(f64, f64)>),
}

/// The length between two parameters, and how fast it grows at the second.
#[inline(always)]
fn measure_with_speed(piece: &Piece, from: f64, to: f64) -> (f64, f64) {
    let (middle, half) = ((from + to) / 2.0, (to - from) / 2.0);
    let [a, b, c, d, e] = GAUSS.map(|(place, _)| middle + half * place);
    let speeds = piece.speeds([a, b, c, d, e, to]);
    (GAUSS.iter().zip(speeds).map(|((_, weight), speed)| weight * speed).sum::<f64>() * half, speeds[5])
}

fn measure(piece: &Piece, from: f64, to: f64) -> f64 {
    measure_with_speed(piece, from, to).0
}

fn mark(piece: &Piece, from: f64, to: f64, whole: f64, marks: &mut Vec<(f64, f64)>) {
    let middle = (from + to) / 2.0;
    let (first, second) = (measure(piece, from, middle), measure(piece, middle, to));
    // Quadrature cannot see a turn about that lies between its last sample and the span's end.
    let turns_about = piece.slope(from).dot(piece.slope(to)) < 0.0;
    let rough = (first + second - whole).abs() > 1e-9 + whole * 1e-13 || (turns_about && whole > 1e-9);
    if to - from > 0.25 || (rough && to - from > 1e-9) {
        mark(piece, from, middle, first, marks);
        mark(piece, middle, to, second, marks);
    } else {
        let before = marks[marks.len() - 1].1;
        marks.push((to, before + whole));
    }
}

impl Ruler {
    pub fn along(piece: &Piece) -> Ruler {
        if piece.is_even() {
            return Ruler::Even(piece.slope(0.0).length());
        }
        let mut marks = vec![(0.0, 0.0)];
        mark(piece, 0.0, 1.0, measure(piece, 0.0, 1.0), &mut marks);
        Ruler::Marked(marks)
    }

    pub fn length(&self) -> f64 {
        match self {
            Ruler::Even(length) => *length,
            Ruler::Marked(marks) => marks[marks.len() - 1].1,
        }
    }

    pub fn bytes(&self) -> usize {
        match self {
            Ruler::Even(_) => 0,
            Ruler::Marked(marks) => size_of_val(&marks[..]),
        }
    }

    pub fn distance(&self, piece: &Piece, t: f64) -> f64 {
        match self {
            Ruler::Even(length) => length * t,
            Ruler::Marked(marks) => {
                let (from, before) = marks[marks.partition_point(|mark| mark.0 <= t).saturating_sub(1)];
                before + measure(piece, from, t)
            }
        }
    }

    pub fn parameter(&self, piece: &Piece, distance: f64) -> f64 {
        let marks = match self {
            Ruler::Even(length) => return (distance / length).clamp(0.0, 1.0),
            Ruler::Marked(marks) => marks,
        };
        let next = marks.partition_point(|mark| mark.1 <= distance).max(1);
        let Some(&(mut high, after)) = marks.get(next) else { return 1.0 };
        let (from, before) = marks[next - 1];
        let mut low = from;
        let mut t = from + (high - from) * (distance - before) / (after - before);
        // Newton's method, falling back on halving where the piece nearly stands still.
        for _ in 0..60 {
            let (length, speed) = measure_with_speed(piece, from, t);
            let excess = before + length - distance;
            if excess.abs() <= 1e-11 + distance * 1e-15 {
                break;
            }
            *(if excess < 0.0 { &mut low } else { &mut high }) = t;
            let guess = t - excess / speed;
            t = if low < guess && guess < high { guess } else { (low + high) / 2.0 };
        }
        t
    }
}
