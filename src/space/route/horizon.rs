//! What the edges met so far hide from an eye, in a quarter of all directions.

use glam::DVec2;

use crate::space::Bounds;

/// Directions this near each other are the same.
const HAIR: f64 = 1e-12;

/// The nearest edge in each direction `(1, t)`, for `t` from -1 to 1, as seen from the origin.
pub struct Horizon {
    /// Each from a `t` up to the next one's, with its edge's line as the points `p` for which `line.dot(p)` is 1.
    spans: Vec<(f64, DVec2)>,
    spare: Vec<(f64, DVec2)>,
}

/// These two are quicker than `min` and `max`, which look out for NaN.
#[inline]
fn lesser(a: f64, b: f64) -> f64 {
    if a < b { a } else { b }
}

#[inline]
fn greater(a: f64, b: f64) -> f64 {
    if a > b { a } else { b }
}

/// One over the x at which a direction meets a line.
#[inline]
fn nearness(line: DVec2, t: f64) -> f64 {
    line.x + line.y * t
}

#[inline]
fn is_behind(line: DVec2, point: DVec2) -> bool {
    line.dot(point) > 1.0 + 1e-7 * line.abs().element_sum()
}

impl Horizon {
    pub fn new() -> Horizon {
        Horizon { spans: Vec::with_capacity(64), spare: Vec::with_capacity(16) }
    }

    pub fn clear(&mut self) {
        self.spans.clear();
        self.spans.push((-1.0, DVec2::ZERO));
    }

    /// The spans that meet a range, each cut down to it.
    #[inline(always)]
    fn over(&self, low: f64, high: f64) -> impl Iterator<Item = (usize, f64, f64, DVec2)> {
        let mut next = self.spans[1..].partition_point(|span| span.0 <= low);
        std::iter::from_fn(move || {
            let (start, line) = *self.spans.get(next).filter(|span| span.0 <= high)?;
            next += 1;
            Some((
                next - 1,
                greater(start, low),
                lesser(self.spans.get(next).map_or(1.0, |it| it.0), high),
                line,
            ))
        })
    }

    /// The edge hides nothing unless `t` grows from its first end to its second.
    #[inline]
    pub fn add(&mut self, a: DVec2, b: DVec2) {
        let turn = a.perp_dot(b);
        if turn <= 0.0 || (a.x < a.y && b.x < b.y) || (a.x < -a.y && b.x < -b.y) || (a.x <= 0.0 && b.x <= 0.0)
        {
            return;
        }
        let low = if a.x > 0.0 { greater(a.y / a.x, -1.0) } else { -1.0 };
        let high = if b.x > 0.0 { lesser(b.y / b.x, 1.0) } else { 1.0 };
        // An edge that the eye is on, or looks along, hides nothing.
        if low >= high || turn <= 1e-9 * (b - a).abs().element_sum() {
            return;
        }
        let line = (a - b).perp() / turn;
        let gains = |(_, from, to, old): (usize, f64, f64, DVec2)| {
            nearness(line - old, from) > 0.0 || nearness(line - old, to) > 0.0
        };
        if self.over(low, high).any(gains) {
            self.insert(low, high, line);
        }
    }

    fn insert(&mut self, low: f64, high: f64, line: DVec2) {
        let (mut new, mut replaced) = (std::mem::take(&mut self.spare), None);
        for (place, from, to, old) in self.over(low, high) {
            let first = replaced.map_or(place, |(first, _)| first);
            replaced = Some((first, place));
            let (at_first, at_last) = (nearness(line - old, from), nearness(line - old, to));
            let mut add = |start: f64, line: DVec2| {
                if new.last().or(self.spans[..first].last()).is_none_or(|last| last.1 != line) {
                    new.push((start, line));
                }
            };
            if self.spans[place].0 < from {
                add(self.spans[place].0, old);
            }
            if from < to {
                add(from, if at_first > 0.0 { line } else { old });
            }
            if from < to && (at_first > 0.0) != (at_last > 0.0) {
                let crossing = (from + (to - from) * at_first / (at_first - at_last)).clamp(from, to);
                add(crossing, if at_last > 0.0 { line } else { old });
            }
            if to < self.spans.get(place + 1).map_or(1.0, |next| next.0) {
                add(to, old);
            }
        }
        if let Some((first, last)) = replaced {
            self.spans.splice(first..=last, new.drain(..));
        }
        self.spare = new;
    }

    #[inline]
    pub fn shows(&self, point: DVec2) -> bool {
        let t = point.y / point.x;
        t.abs() <= 1.0 + HAIR && self.over(t - HAIR, t + HAIR).any(|(.., line)| !is_behind(line, point))
    }

    #[inline]
    pub fn shows_any_of(&self, Bounds { min, max }: Bounds) -> bool {
        if max.x <= 0.0 || min.y > max.x || max.y < -max.x {
            return false;
        }
        let near = greater(min.x, 1e-300);
        let low = greater(min.y / if min.y < 0.0 { near } else { max.x }, -1.0);
        let high = lesser(max.y / if max.y > 0.0 { near } else { max.x }, 1.0);
        self.over(low, high).any(|(_, from, to, line)| {
            let is_further =
                lesser(nearness(line, from), nearness(line, to)) * min.x > 1.0 + 1e-9 && min.x > 0.0;
            to - from > HAIR
                && !is_further
                && !is_behind(line, DVec2::select(line.cmpgt(DVec2::ZERO), min, max))
        })
    }

    /// The ranges of `t` in which sight goes further than an x.
    pub fn open_beyond(&self, x: f64) -> impl Iterator<Item = (f64, f64)> {
        let is_open = move |(_, from, to, line): &(usize, f64, f64, DVec2)| {
            to - from > HAIR && nearness(*line, *from).min(nearness(*line, *to)) <= 1.0 / x
        };
        self.over(-1.0, 1.0).filter(is_open).map(|(_, from, to, _)| (from, to))
    }
}
