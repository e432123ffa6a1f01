//! Converting between a piece's parameter and the distance along it, to about 1e-6 px.

use super::piece::Piece;

/// The abscissas and weights of five-point Gauss–Legendre quadrature on [-1, 1].
const GAUSS: [(f64, f64); 5] = [
    (0.0, 0.568_888_888_888_888_9),
    (-0.538_469_310_105_683_1, 0.478_628_670_499_366_5),
    (0.538_469_310_105_683_1, 0.478_628_670_499_366_5),
    (-0.906_179_845_938_664, 0.236_926_885_056_189_1),
    (0.906_179_845_938_664, 0.236_926_885_056_189_1),
];

/// The pixels by which an interpolated parameter may miss its distance.
const TOLERANCE: f64 = 1e-6;
/// A span of the parameter that is this short is not divided for the sake of interpolation.
const MIN_INTERPOLATED_SPAN: f64 = 1.0 / 64.0;

#[derive(Debug, PartialEq)]
pub enum ArcLengths {
    /// The total length of a piece that has a constant speed.
    Uniform(f64),
    /// Samples that are so close together that one quadrature between neighbours is accurate enough.
    Table(Vec<Sample>),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sample {
    t: f64,
    distance: f64,
    /// The first and second derivative of the parameter by the distance.
    derivatives: [f64; 2],
    /// Whether interpolation is accurate from the previous sample to this one. It is not where the piece nearly stops.
    can_interpolate: bool,
}

impl Sample {
    fn new(piece: &Piece, t: f64, distance: f64) -> Sample {
        let velocity = piece.derivative(t);
        let slope = 1.0 / velocity.length().max(1e-30);
        let bend = -velocity.dot(piece.second_derivative(t)) * (slope * slope) * (slope * slope);
        Sample { t, distance, derivatives: [slope, bend], can_interpolate: false }
    }

    /// Returns the parameter at a distance before the next sample, by quintic Hermite interpolation.
    #[inline(always)]
    fn interpolate(&self, next: &Sample, distance: f64) -> f64 {
        let length = next.distance - self.distance;
        let u = (distance - self.distance) / length;
        let v = 1.0 - u;
        let ([slope, bend], [next_slope, next_bend]) = (self.derivatives, next.derivatives);
        let leaving = slope * (1.0 + 3.0 * u) + bend * (0.5 * length * u);
        let arriving = next_slope * (1.0 + 3.0 * v) - next_bend * (0.5 * length * v);
        let blend = u * u * u * (1.0 + 3.0 * v + 6.0 * v * v);
        self.t + (next.t - self.t) * blend + length * u * v * (v * v * leaving - u * u * arriving)
    }
}

/// Returns the arc length between two parameters, and the piece's speed at the second.
#[inline(always)]
fn measure_with_speed(piece: &Piece, from: f64, to: f64) -> (f64, f64) {
    let middle = (from + to) / 2.0;
    let half = (to - from) / 2.0;
    let at = |index: usize| middle + half * GAUSS[index].0;
    let speeds = piece.speeds([at(0), at(1), at(2), at(3), at(4), to]);
    (GAUSS.iter().zip(speeds).map(|((_, weight), speed)| weight * speed).sum::<f64>() * half, speeds[5])
}

fn measure(piece: &Piece, from: f64, to: f64) -> f64 {
    measure_with_speed(piece, from, to).0
}

/// Adds samples up to the parameter `to`, which is about `length` beyond the last sample.
fn subdivide(piece: &Piece, to: f64, length: f64, samples: &mut Vec<Sample>) {
    let start = samples[samples.len() - 1];
    let from = start.t;
    let middle = (from + to) / 2.0;
    let (first, second) = (measure(piece, from, middle), measure(piece, middle, to));
    // Quadrature misses a reversal of direction that lies between its last sample and the end of the span.
    let reverses = piece.derivative(from).dot(piece.derivative(to)) < 0.0;
    let is_inaccurate =
        (first + second - length).abs() > 1e-9 + length * 1e-13 || (reverses && length > 1e-9);
    if to - from <= 0.25 && (!is_inaccurate || to - from <= 1e-9) {
        let end = Sample::new(piece, to, start.distance + length);
        let is_close = |t: f64, part: f64| {
            (start.interpolate(&end, start.distance + part) - t).abs() * length <= TOLERANCE * (to - from)
        };
        // The error can pass through zero at one point, so two are tested.
        let quarter = (from + middle) / 2.0;
        let can_interpolate = is_close(middle, first) && is_close(quarter, measure(piece, from, quarter));
        if can_interpolate || to - from <= MIN_INTERPOLATED_SPAN {
            return samples.push(Sample { can_interpolate, ..end });
        }
    }
    subdivide(piece, middle, first, samples);
    subdivide(piece, to, second, samples);
}

/// Finds the parameter at a distance between two samples by Newton's method. That falls back on bisection where the
/// piece's speed is nearly zero.
#[inline(never)]
fn solve(piece: &Piece, start: &Sample, end: &Sample, distance: f64) -> f64 {
    let (mut low, mut high) = (start.t, end.t);
    let mut t = low + (high - low) * (distance - start.distance) / (end.distance - start.distance);
    for _ in 0..60 {
        let (partial, speed) = measure_with_speed(piece, start.t, t);
        let excess = start.distance + partial - distance;
        if excess.abs() <= 1e-11 + distance * 1e-15 {
            break;
        }
        *(if excess < 0.0 { &mut low } else { &mut high }) = t;
        let guess = t - excess / speed;
        t = if low < guess && guess < high { guess } else { (low + high) / 2.0 };
    }
    t
}

impl ArcLengths {
    pub fn new(piece: &Piece) -> ArcLengths {
        if piece.has_constant_speed() {
            return ArcLengths::Uniform(piece.derivative(0.0).length());
        }
        let mut samples = vec![Sample::new(piece, 0.0, 0.0)];
        subdivide(piece, 1.0, measure(piece, 0.0, 1.0), &mut samples);
        ArcLengths::Table(samples)
    }

    pub fn length(&self) -> f64 {
        match self {
            ArcLengths::Uniform(length) => *length,
            ArcLengths::Table(samples) => samples[samples.len() - 1].distance,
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
                let start = &samples[samples.partition_point(|sample| sample.t <= t).saturating_sub(1)];
                start.distance + measure(piece, start.t, t)
            }
        }
    }

    #[inline]
    pub fn parameter(&self, piece: &Piece, distance: f64) -> f64 {
        let samples = match self {
            ArcLengths::Uniform(length) => return (distance / length).clamp(0.0, 1.0),
            ArcLengths::Table(samples) => samples,
        };
        let next = samples.partition_point(|sample| sample.distance <= distance).max(1);
        let Some([start, end]) = samples[next - 1..].first_chunk() else { return 1.0 };
        if end.can_interpolate {
            start.interpolate(end, distance)
        } else {
            solve(piece, start, end, distance)
        }
    }
}

#[cfg(test)]
#[test]
fn the_parameter_at_a_distance_lies_at_that_distance() {
    use glam::DVec2;

    for mut rng in crate::rng::Rng::seeds(300) {
        let size = [0.01, 30.0, 500.0, 1e5, 1e9][rng.number(0.0, 5.0) as usize];
        let [a, b, c, d] = [(); 4].map(|()| rng.point(-size, size));
        let arc = Piece::Arc { centre: a, x_axis: b, y_axis: c, from: rng.number(-7.0, 0.0), to: 1.0 };
        let cusp = [a, a + DVec2::splat(size), a + DVec2::Y * size, a + DVec2::X * size];
        for piece in [Piece::Cubic([a, b, c, d]), Piece::Cubic([a, a, d, d]), Piece::Cubic(cusp), arc] {
            let lengths = ArcLengths::new(&piece);
            for distance in (0..200).map(|_| rng.number(0.0, lengths.length())) {
                let error = lengths.distance(&piece, lengths.parameter(&piece, distance)) - distance;
                assert!(error.abs() < 2e-5, "{piece:?} is {error} off at {distance}");
            }
        }
    }
}
