//! A one-dimensional depth buffer, which records what edges hide from an eye within a 90° field of view.

use glam::DVec2;

use crate::space::Bounds;

/// Directions that differ by less than this count as the same.
const EPSILON: f64 = 1e-12;

/// Stores the nearest edge in each direction `(1, t)`, for `t` from -1 to 1, as seen from the origin.
pub struct OcclusionBuffer {
    /// Each span runs from its `t` to the next span's `t`. Its edge lies on the line of the points `p` for
    /// which `line.dot(p)` is 1.
    spans: Vec<(f64, DVec2)>,
    scratch: Vec<(f64, DVec2)>,
}

/// This and `fast_max` are faster than `f64::min` and `f64::max`, which handle NaN.
#[inline]
fn fast_min(a: f64, b: f64) -> f64 {
    if a < b { a } else { b }
}

#[inline]
fn fast_max(a: f64, b: f64) -> f64 {
    if a > b { a } else { b }
}

/// Returns 1 / x for the point where the direction `(1, t)` meets a line.
#[inline]
fn inverse_depth(line: DVec2, t: f64) -> f64 {
    line.x + line.y * t
}

#[inline]
fn is_behind(line: DVec2, point: DVec2) -> bool {
    line.dot(point) > 1.0 + 1e-7 * line.abs().element_sum()
}

impl OcclusionBuffer {
    pub fn new() -> OcclusionBuffer {
        OcclusionBuffer { spans: Vec::with_capacity(64), scratch: Vec::with_capacity(16) }
    }

    pub fn clear(&mut self) {
        self.spans.clear();
        self.spans.push((-1.0, DVec2::ZERO));
    }

    /// Returns the spans that intersect a range of `t`, each clipped to that range.
    #[inline(always)]
    fn spans_in(&self, low: f64, high: f64) -> impl Iterator<Item = (usize, f64, f64, DVec2)> {
        let mut next = self.spans[1..].partition_point(|span| span.0 <= low);
        std::iter::from_fn(move || {
            let (start, line) = *self.spans.get(next).filter(|span| span.0 <= high)?;
            next += 1;
            Some((
                next - 1,
                fast_max(start, low),
                fast_min(self.spans.get(next).map_or(1.0, |it| it.0), high),
                line,
            ))
        })
    }

    /// Adds the edge from `a` to `b`. The edge hides nothing unless `t` increases from `a` to `b`.
    #[inline]
    pub fn add(&mut self, a: DVec2, b: DVec2) {
        let cross = a.perp_dot(b);
        if cross <= 0.0
            || (a.x < a.y && b.x < b.y)
            || (a.x < -a.y && b.x < -b.y)
            || (a.x <= 0.0 && b.x <= 0.0)
        {
            return;
        }
        let low = if a.x > 0.0 { fast_max(a.y / a.x, -1.0) } else { -1.0 };
        let high = if b.x > 0.0 { fast_min(b.y / b.x, 1.0) } else { 1.0 };
        // An edge hides nothing if the eye is on the edge or looks along it.
        if low >= high || cross <= 1e-9 * (b - a).abs().element_sum() {
            return;
        }
        let line = (a - b).perp() / cross;
        let is_nearer = |(_, from, to, old): (usize, f64, f64, DVec2)| {
            inverse_depth(line - old, from) > 0.0 || inverse_depth(line - old, to) > 0.0
        };
        if self.spans_in(low, high).any(is_nearer) {
            self.insert(low, high, line);
        }
    }

    fn insert(&mut self, low: f64, high: f64, line: DVec2) {
        let mut new = std::mem::take(&mut self.scratch);
        let mut replaced = None;
        for (index, from, to, old) in self.spans_in(low, high) {
            let first = replaced.map_or(index, |(first, _)| first);
            replaced = Some((first, index));
            let at_first = inverse_depth(line - old, from);
            let at_last = inverse_depth(line - old, to);
            let mut add = |start: f64, line: DVec2| {
                if new.last().or(self.spans[..first].last()).is_none_or(|last| last.1 != line) {
                    new.push((start, line));
                }
            };
            if self.spans[index].0 < from {
                add(self.spans[index].0, old);
            }
            if from < to {
                add(from, if at_first > 0.0 { line } else { old });
            }
            if from < to && (at_first > 0.0) != (at_last > 0.0) {
                let crossing = (from + (to - from) * at_first / (at_first - at_last)).clamp(from, to);
                add(crossing, if at_last > 0.0 { line } else { old });
            }
            if to < self.spans.get(index + 1).map_or(1.0, |next| next.0) {
                add(to, old);
            }
        }
        if let Some((first, last)) = replaced {
            self.spans.splice(first..=last, new.drain(..));
        }
        self.scratch = new;
    }

    #[inline]
    pub fn is_visible(&self, point: DVec2) -> bool {
        let t = point.y / point.x;
        t.abs() <= 1.0 + EPSILON
            && self.spans_in(t - EPSILON, t + EPSILON).any(|(.., line)| !is_behind(line, point))
    }

    #[inline]
    pub fn is_any_visible(&self, Bounds { min, max }: Bounds) -> bool {
        if max.x <= 0.0 || min.y > max.x || max.y < -max.x {
            return false;
        }
        let near = fast_max(min.x, 1e-300);
        let low = fast_max(min.y / if min.y < 0.0 { near } else { max.x }, -1.0);
        let high = fast_min(max.y / if max.y > 0.0 { near } else { max.x }, 1.0);
        self.spans_in(low, high).any(|(_, from, to, line)| {
            let is_further = fast_min(inverse_depth(line, from), inverse_depth(line, to)) * min.x
                > 1.0 + 1e-9
                && min.x > 0.0;
            to - from > EPSILON
                && !is_further
                && !is_behind(line, DVec2::select(line.cmpgt(DVec2::ZERO), min, max))
        })
    }

    /// Returns the ranges of `t` in which the eye sees further than `x`.
    pub fn open_beyond(&self, x: f64) -> impl Iterator<Item = (f64, f64)> {
        let is_open = move |(_, from, to, line): &(usize, f64, f64, DVec2)| {
            to - from > EPSILON && inverse_depth(*line, *from).min(inverse_depth(*line, *to)) <= 1.0 / x
        };
        self.spans_in(-1.0, 1.0).filter(is_open).map(|(_, from, to, _)| (from, to))
    }
}
