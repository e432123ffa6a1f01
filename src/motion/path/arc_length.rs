//! Converting between a piece's parameter and the distance along it, to about 1e-8 px.

use super::piece::Piece;

/// The abscissas and weights of five-point Gauss–Legendre quadrature on [-1, 1].
const GAUSS: [(f64, f64); 5] = [
    (0.0, 0.568_888_888_888_888_9),
    (-0.538_469_310_105_683_1, 0.478_628_670_499_366_5),
    (0.538_469_310_105_683_1, 0.478_628_670_499_366_5),
    (-0.906_179_845_938_664, 0.236_926_885_056_189_1),
    (0.906_179_845_938_664, 0.236_926_885_056_189_1),
];

#[derive(Debug, PartialEq)]
pub enum ArcLengths {
    /// The total length of a piece that has a constant speed.
    Uniform(f64),
    /// Pairs of a parameter and its distance, so close together that one quadrature between neighbours is
    /// accurate enough.
    Table(Vec<(f64, f64)>),
}

/// Returns the arc length between two parameters, and the piece's speed at the second.
#[inline(always)]
fn measure_with_speed(piece: &Piece, from: f64, to: f64) -> (f64, f64) {
    let middle = (from + to) / 2.0;
    let half = (to - from) / 2.0;
    let [a, b, c, d, e] = GAUSS.map(|(abscissa, _)| middle + half * abscissa);
    let speeds = piece.speeds([a, b, c, d, e, to]);
    (GAUSS.iter().zip(speeds).map(|((_, weight), speed)| weight * speed).sum::<f64>() * half, speeds[5])
}

fn measure(piece: &Piece, from: f64, to: f64) -> f64 {
    measure_with_speed(piece, from, to).0
}

fn subdivide(piece: &Piece, from: f64, to: f64, length: f64, samples: &mut Vec<(f64, f64)>) {
    let middle = (from + to) / 2.0;
    let (first, second) = (measure(piece, from, middle), measure(piece, middle, to));
    // Quadrature misses a reversal of direction that lies between its last sample and the end of the span.
    let reverses = piece.derivative(from).dot(piece.derivative(to)) < 0.0;
    let is_inaccurate =
        (first + second - length).abs() > 1e-9 + length * 1e-13 || (reverses && length > 1e-9);
    if to - from > 0.25 || (is_inaccurate && to - from > 1e-9) {
        subdivide(piece, from, middle, first, samples);
        subdivide(piece, middle, to, second, samples);
    } else {
        let before = samples[samples.len() - 1].1;
        samples.push((to, before + length));
    }
}

impl ArcLengths {
    pub fn new(piece: &Piece) -> ArcLengths {
        if piece.has_constant_speed() {
            return ArcLengths::Uniform(piece.derivative(0.0).length());
        }
        let mut samples = vec![(0.0, 0.0)];
        subdivide(piece, 0.0, 1.0, measure(piece, 0.0, 1.0), &mut samples);
        ArcLengths::Table(samples)
    }

    pub fn length(&self) -> f64 {
        match self {
            ArcLengths::Uniform(length) => *length,
            ArcLengths::Table(samples) => samples[samples.len() - 1].1,
        }
    }

    pub fn bytes(&self) -> usize {
        match self {
            ArcLengths::Uniform(_) => 0,
            ArcLengths::Table(samples) => size_of_val(&samples[..]),
        }
    }

    pub fn distance(&self, piece: &Piece, t: f64) -> f64 {
        match self {
            ArcLengths::Uniform(length) => length * t,
            ArcLengths::Table(samples) => {
                let (from, before) =
                    samples[samples.partition_point(|sample| sample.0 <= t).saturating_sub(1)];
                before + measure(piece, from, t)
            }
        }
    }

    pub fn parameter(&self, piece: &Piece, distance: f64) -> f64 {
        let samples = match self {
            ArcLengths::Uniform(length) => return (distance / length).clamp(0.0, 1.0),
            ArcLengths::Table(samples) => samples,
        };
        let next = samples.partition_point(|sample| sample.1 <= distance).max(1);
        let Some(&(mut high, after)) = samples.get(next) else { return 1.0 };
        let (from, before) = samples[next - 1];
        let mut low = from;
        let mut t = from + (high - from) * (distance - before) / (after - before);
        // Newton's method, which falls back on bisection where the piece's speed is nearly zero.
        for _ in 0..60 {
            let (partial, speed) = measure_with_speed(piece, from, t);
            let excess = before + partial - distance;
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
