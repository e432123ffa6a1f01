//! The corners that can be seen from a point. A walker of any size that goes straight to a corner can see it.

use glam::DVec2;

use super::outline::{Corner, Edge};
use super::walls::{SiteId, Walls};
use crate::space::Bounds;

/// Directions this near each other are the same.
const HAIR: f64 = 1e-12;

/// A corner's view is taken in two parts, since a search seldom needs the far one, and that can be long.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Part {
    Near,
    Far,
}

pub struct View {
    /// In order.
    pub sites: Vec<SiteId>,
    /// Holds the patches that were looked at.
    pub bounds: Bounds,
    /// Where sight leaves the square that was looked in. A square with no end counts as a vast one.
    pub openings: Vec<Edge>,
}

/// The nearest edge in each direction `(1, t)`, for `t` from -1 to 1, as seen from the origin.
struct Horizon {
    /// Each from a `t` up to the next one's, with its edge's line as the points `p` for which `line.dot(p)` is 1.
    spans: Vec<(f64, DVec2)>,
    spare: Vec<(f64, DVec2)>,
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
    /// The spans that meet a range, each cut down to it.
    #[inline]
    fn over(&self, low: f64, high: f64) -> impl Iterator<Item = (usize, f64, f64, DVec2)> {
        let first = self.spans.partition_point(|span| span.0 <= low).saturating_sub(1);
        (first..self.spans.len()).take_while(move |place| self.spans[*place].0 <= high).map(move |place| {
            let (start, line) = self.spans[place];
            (place, start.max(low), self.spans.get(place + 1).map_or(1.0, |next| next.0).min(high), line)
        })
    }

    /// The edge hides nothing unless `t` grows from its first end to its second.
    #[inline]
    fn add(&mut self, a: DVec2, b: DVec2) {
        let turn = a.perp_dot(b);
        if turn <= 0.0 || (a.x < a.y && b.x < b.y) || (a.x < -a.y && b.x < -b.y) || (a.x <= 0.0 && b.x <= 0.0)
        {
            return;
        }
        let low = if a.x > 0.0 { (a.y / a.x).max(-1.0) } else { -1.0 };
        let high = if b.x > 0.0 { (b.y / b.x).min(1.0) } else { 1.0 };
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
        let mut new = std::mem::take(&mut self.spare);
        let mut last = 0;
        for (place, from, to, old) in self.over(low, high) {
            if new.is_empty() {
                new.extend_from_slice(&self.spans[..place]);
            }
            last = place;
            let (at_first, at_last) = (nearness(line - old, from), nearness(line - old, to));
            let mut add = |start: f64, line: DVec2| {
                if new.last().is_none_or(|last| last.1 != line) {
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
        new.extend_from_slice(&self.spans[last + 1..]);
        self.spare = std::mem::replace(&mut self.spans, new);
        self.spare.clear();
    }

    #[inline]
    fn shows(&self, point: DVec2) -> bool {
        let t = point.y / point.x;
        t.abs() <= 1.0 + HAIR && self.over(t - HAIR, t + HAIR).any(|(.., line)| !is_behind(line, point))
    }

    #[inline]
    fn shows_any_of(&self, Bounds { min, max }: Bounds) -> bool {
        if max.x <= 0.0 || min.y > max.x || max.y < -max.x {
            return false;
        }
        let near = min.x.max(1e-300);
        let low = (min.y / if min.y < 0.0 { near } else { max.x }).max(-1.0);
        let high = (max.y / if max.y > 0.0 { near } else { max.x }).min(1.0);
        self.over(low, high).any(|(_, from, to, line)| {
            let is_further = nearness(line, from).min(nearness(line, to)) * min.x > 1.0 + 1e-9 && min.x > 0.0;
            to - from > HAIR
                && !is_further
                && !is_behind(line, DVec2::select(line.cmpgt(DVec2::ZERO), min, max))
        })
    }

    /// The ranges of `t` in which sight goes further than an x.
    fn open_beyond(&self, x: f64) -> Vec<(f64, f64)> {
        let is_open = |(_, from, to, line): &(usize, f64, f64, DVec2)| {
            to - from > HAIR && nearness(*line, *from).min(nearness(*line, *to)) <= 1.0 / x
        };
        let mut ranges: Vec<_> =
            self.over(-1.0, 1.0).filter(is_open).map(|(_, from, to, _)| (from, to)).collect();
        ranges.dedup_by(|next, last| {
            let is_close = next.0 - last.1 < 0.1;
            last.1 = if is_close { next.1 } else { last.1 };
            is_close
        });
        ranges
    }
}

impl View {
    pub fn from_point(walls: &Walls, eye: DVec2) -> View {
        View::new(walls, eye, None, (0.0, f64::INFINITY))
    }

    /// The near part is the square that reaches `range` from it.
    pub fn from_corner(walls: &Walls, corner: &Corner, part: Part, range: f64) -> View {
        let between = if part == Part::Near { (0.0, range) } else { (range, f64::INFINITY) };
        View::new(walls, corner.at, Some(corner.sides), between)
    }

    fn new(walls: &Walls, eye: DVec2, sides: Option<[DVec2; 2]>, (least, most): (f64, f64)) -> View {
        let mut view =
            View { sites: Vec::with_capacity(16), bounds: Bounds::around([eye]), openings: Vec::new() };
        let mut horizon = Horizon { spans: Vec::with_capacity(32), spare: Vec::with_capacity(32) };
        let mut met = Vec::with_capacity(64);
        for ahead in [DVec2::X, DVec2::Y, DVec2::NEG_X, DVec2::NEG_Y] {
            let turned = |offset: DVec2| DVec2::new(offset.dot(ahead), ahead.perp_dot(offset));
            horizon.spans.clear();
            horizon.spans.push((-1.0, DVec2::ZERO));
            if let Some([one, other]) = sides {
                horizon.add(turned(other) * 1e-3, turned(one) * 1e-3);
            }
            for (first, tree) in walls.trees() {
                tree.spread(eye, |bounds, item| {
                    let own = Bounds::between(turned(bounds.min - eye), turned(bounds.max - eye));
                    let is_seen = own.min.x <= most && horizon.shows_any_of(own);
                    if let Some(place) = item.filter(|_| is_seen) {
                        for Edge { from, to } in &walls.patch(first + place).edges {
                            horizon.add(turned(*to - eye), turned(*from - eye));
                        }
                        view.bounds = view.bounds.with(*bounds);
                        met.push(first + place);
                    }
                    is_seen
                });
            }
            for patch in met.drain(..) {
                for (place, site) in (0..).zip(&walls.patch(patch).sites) {
                    let own = turned(site.corner.at - eye);
                    if own.x > least && own.x <= most && horizon.shows(own) {
                        view.sites.push(SiteId { patch: patch as u32, place });
                    }
                }
            }
            let on_the_square = |t: f64| eye + (ahead + ahead.perp() * t) * most.min(1e18);
            let ranges = horizon.open_beyond(most).into_iter();
            view.openings
                .extend(ranges.map(|(from, to)| Edge { from: on_the_square(from), to: on_the_square(to) }));
        }
        view.sites.sort_unstable();
        view.sites.dedup();
        view
    }
}
