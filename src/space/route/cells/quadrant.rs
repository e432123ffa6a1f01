//! Shadow casting in the 90° field of view around one axis. Here, y is that axis, and units are cells.

use glam::{DVec2, IVec2};

use super::bits::{BAND, BitRows};
use super::floor;
use super::sector::Field;
use crate::space::route::view::ViewPart;

/// Slopes that differ by less than this count as the same.
const EPSILON: f64 = 1e-12;
/// A corner that is within this many cells of a beam is in the beam.
const TOUCH: f64 = 1e-9;
/// The near part of a quadrant goes on past its range until it has this many corners.
const NEAR_CORNERS: usize = 64;

/// Directions that are still open, as a range of slopes.
#[derive(Clone, Copy)]
pub struct Beam {
    pub low: f64,
    pub high: f64,
}

pub struct Quadrant<'a> {
    pub rows: &'a BitRows,
    pub bands: &'a BitRows,
    pub eye: DVec2,
    /// 1 or -1.
    pub ahead: i32,
    /// The slope by which a beam is narrowed at a corner, to hide the corners exactly behind that one.
    pub narrowing: f64,
    pub field: Field,
}

/// The state of a scan. It is reused from quadrant to quadrant.
#[derive(Default)]
pub struct Scan {
    /// The beams that are open where the scan has got to, from left to right.
    pub beams: Vec<Beam>,
    /// How far ahead those beams are known to have no further corners.
    pub distance: f64,
    /// The line between two rows that the scan would reach next.
    pub line: i32,
    /// The least and the greatest x that has been looked at.
    pub extent: (i32, i32),
    next_band: Vec<Beam>,
    /// The beams that have yet to cross the current band, each with the line that it reaches next.
    in_band: Vec<(Beam, i32)>,
}

impl Quadrant<'_> {
    /// Returns the distances of the near and the far side of the row before a line.
    #[inline]
    fn distances(&self, line: i32) -> (f64, f64) {
        let far = (f64::from(line) - self.eye.y).abs();
        (if far > 1.0 { far - 1.0 } else { EPSILON }, far)
    }

    /// Returns the first and the last column that a beam touches between two distances.
    #[inline]
    fn columns(&self, Beam { low, high }: Beam, (near, far): (f64, f64)) -> (i32, i32) {
        let first = floor(self.eye.x + low * if low < 0.0 { far } else { near } - TOUCH);
        (first, floor(self.eye.x + high * if high > 0.0 { far } else { near } + TOUCH))
    }

    /// Calls `add` with what is left of a beam behind the row before a line.
    #[inline]
    fn cross_row(
        &self,
        Beam { mut low, high }: Beam,
        line: i32,
        (first, last): (i32, i32),
        mut add: impl FnMut(Beam),
    ) {
        let (near, far) = self.distances(line);
        self.rows.each_run(line - i32::from(self.ahead > 0), first, last, |start, end| {
            let (left, right) = (f64::from(start) - self.eye.x, f64::from(end) - self.eye.x);
            let shadow_low = if left < 0.0 { left / near - self.narrowing } else { left / far };
            let shadow_high = if right > 0.0 { right / near + self.narrowing } else { right / far };
            let before = Beam { low, high: if shadow_low < high { shadow_low } else { high } };
            if before.high - before.low > EPSILON {
                add(before);
            }
            low = if shadow_high > low { shadow_high } else { low };
        });
        if high - low > EPSILON {
            add(Beam { low, high });
        }
    }

    /// Calls `visit` with each corner that a beam meets on a line.
    #[inline]
    fn meet_corners(
        &self,
        beam: &mut Beam,
        line: i32,
        (first, last): (i32, i32),
        visit: &mut impl FnMut(IVec2),
    ) {
        let distance = self.distances(line).1;
        self.rows.each_corner(line, first, last, |x| {
            let offset = f64::from(x) - self.eye.x;
            let (from_low, from_high) = (offset - beam.low * distance, beam.high * distance - offset);
            if from_low > -TOUCH && from_high > -TOUCH {
                beam.low += if from_low < TOUCH { self.narrowing } else { 0.0 };
                beam.high -= if from_high < TOUCH { self.narrowing } else { 0.0 };
                visit(IVec2::new(x, line));
            }
        });
    }

    /// Takes all the beams from `scan.line` to the line `end`, which is in the same band.
    fn cross_band(&self, scan: &mut Scan, end: i32, visit: &mut impl FnMut(IVec2)) {
        let band = (scan.line - i32::from(self.ahead > 0)).max(0) / BAND;
        let (near, far) = self.distances(scan.line);
        let Field { slopes, margins, .. } = self.field;
        let (left, right) = (slopes.low - margins[0] / far, slopes.high + margins[1] / far);
        let Scan { beams, next_band, in_band, extent, .. } = scan;
        for Beam { low, high } in beams.drain(..) {
            let beam = Beam {
                low: if low > left { low } else { left },
                high: if high < right { high } else { right },
            };
            if beam.high - beam.low <= EPSILON {
                continue;
            }
            let (first, last) = self.columns(beam, (near, self.distances(end).1));
            *extent = (extent.0.min(first), extent.1.max(last));
            if !self.bands.has_wall(band, first, last) {
                next_band.push(beam);
                continue;
            }
            let passed = next_band.len();
            let mut current = Some((beam, scan.line));
            while let Some((beam, line)) = current.take().or_else(|| in_band.pop()) {
                let columns = self.columns(beam, self.distances(line));
                self.cross_row(beam, line, columns, |mut beam| {
                    self.meet_corners(&mut beam, line, columns, visit);
                    match line == end {
                        true => next_band.push(beam),
                        false => in_band.extend(current.replace((beam, line + self.ahead))),
                    }
                });
            }
            next_band[passed..].sort_unstable_by(|a, b| a.low.total_cmp(&b.low));
        }
        std::mem::swap(beams, next_band);
    }

    /// Calls `visit` with each corner of one part of the view. The near part reaches at least `range` ahead.
    pub fn scan(&self, scan: &mut Scan, part: ViewPart, range: f64, mut visit: impl FnMut(IVec2)) {
        let height = self.rows.size.y;
        scan.line = match self.ahead {
            1 => floor(self.eye.y).saturating_add(1).max(0),
            _ => (-floor(-self.eye.y) - 1).min(height),
        };
        scan.beams.clear();
        scan.beams.push(Beam { low: -1.0, high: 1.0 });
        scan.extent = (i32::MAX, i32::MIN);
        let mut corner_count = 0;
        let mut is_far = false;
        while !scan.beams.is_empty() && (0..=height).contains(&scan.line) {
            scan.distance = self.distances(scan.line).0;
            if scan.distance >= self.field.depth {
                return scan.beams.clear();
            }
            is_far |= scan.distance >= range && corner_count >= NEAR_CORNERS;
            if is_far && part == ViewPart::Near {
                return;
            }
            let end = match self.ahead {
                1 => ((scan.line + BAND - 1) / BAND * BAND).min(height),
                _ => scan.line / BAND * BAND,
            };
            self.cross_band(scan, end, &mut |corner| {
                corner_count += 1;
                if is_far == (part == ViewPart::Far) {
                    visit(corner);
                }
            });
            scan.line = end + self.ahead;
        }
        // The beams that are left have left the map.
        scan.distance = 1e16;
    }
}
