//! Lines of sight on a layer of square tiles. Reading its cells as bits is much faster than testing its edges.

mod bits;
mod quadrant;
mod sector;

use glam::{DVec2, IVec2, UVec2};

use super::outline::{Corner, Edge};
use super::view::ViewPart;
use crate::motion::Transform;
use crate::space::Bounds;
use bits::{BAND, BitRows};
use quadrant::{Quadrant, Scan};
use sector::Field;
pub use sector::Sector;

/// From a corner, the corners exactly behind a nearer one are left out, since a route to them can just as well
/// touch the nearer one. This slope hides them. It is less than any two other corners of a map differ by.
const BEHIND_CORNER: f64 = 4e-9;

/// Which cells of a tile layer are walls.
pub struct WallCells {
    /// The cells by rows, and by columns.
    rows: [BitRows; 2],
    bands: [BitRows; 2],
    /// Takes a position in cells, multiplied by `tile`, to the world. It neither rotates nor mirrors.
    transform: Transform,
    tile: DVec2,
}

/// Where a view is from.
#[derive(Clone, Copy)]
pub(super) enum Eye<'a> {
    Point(DVec2),
    /// A corner, the sector that is looked at, and the `margin_for` the walker.
    Corner(&'a Corner, Sector, u32),
}

/// What a view has covered, in world space.
pub(super) struct Sight {
    pub bounds: Bounds,
    pub openings: Vec<Edge>,
}

/// Rounds down a number of cells, without the library call that `f64::floor` is on some targets. A number that
/// is far outside any map stays far outside.
#[inline]
fn floor(value: f64) -> i32 {
    let truncated = (value as i64).clamp(-1 << 30, 1 << 30) as i32;
    truncated - i32::from(value < f64::from(truncated))
}

impl WallCells {
    /// `each_wall` must call its argument with every cell that is a wall.
    pub fn new(
        size: UVec2,
        tile: DVec2,
        transform: Transform,
        each_wall: impl FnOnce(&mut dyn FnMut(UVec2)),
    ) -> WallCells {
        let mut rows = [BitRows::new(size), BitRows::new(UVec2::new(size.y, size.x))];
        each_wall(&mut |cell| {
            rows[0].set(cell.x, cell.y);
            rows[1].set(cell.y, cell.x);
        });
        WallCells { bands: rows.each_ref().map(BitRows::bands), rows, transform, tile }
    }

    /// Returns by how many cells a view must reach beyond its sector, for a walker of this radius.
    pub(super) fn margin_for(&self, radius: f64) -> u32 {
        sector::margin_for(radius, self.tile.min_element() * self.transform.scale)
    }

    /// Returns the sector in which a route can leave a corner that it reaches at this angle.
    #[inline]
    pub(super) fn sector(&self, is_clockwise: bool, angle: f64) -> Sector {
        // Only a square cell has its diagonal in the middle of the sector.
        Sector { is_clockwise, is_later_half: angle > -1e-7 && self.tile.x == self.tile.y }
    }

    #[inline]
    pub(super) fn to_world(&self, point: DVec2) -> DVec2 {
        self.transform.origin + point * self.tile * self.transform.scale
    }

    #[inline]
    fn to_cells(&self, point: DVec2) -> DVec2 {
        (point - self.transform.origin) / (self.tile * self.transform.scale)
    }

    /// Returns the corner between cells that is nearest to a point of the world.
    #[inline]
    pub(super) fn corner_at(&self, point: DVec2) -> IVec2 {
        let point = self.to_cells(point) + 0.5;
        IVec2::new(floor(point.x), floor(point.y))
    }

    /// Returns boxes around the cells that differ from those of another map of the same size.
    pub(super) fn changes_from(&self, before: &WallCells) -> Vec<Bounds> {
        let groups = self.rows[0].changes_from(&before.rows[0]).into_iter().map(|cell| cell.as_dvec2());
        groups
            .map(|cell| Bounds::between(self.to_world(cell), self.to_world(cell + DVec2::new(8.0, 1.0))))
            .collect()
    }

    /// Returns whether a line crosses the edge of a wall, or comes nearer to one than `distance` pixels.
    pub(super) fn comes_within(&self, line: &Edge, distance: f64) -> bool {
        let [from, to] = [self.to_cells(line.from), self.to_cells(line.to)];
        // A line crosses fewer rows if they run along it.
        let by_columns = (to.y - from.y).abs() > (to.x - from.x).abs();
        let turn = |point: DVec2| if by_columns { DVec2::new(point.y, point.x) } else { point };
        let rows = &self.rows[usize::from(by_columns)];
        let margin = turn(distance / (self.tile * self.transform.scale)) + 1e-9;
        let (from, to) =
            if turn(from).y <= turn(to).y { (turn(from), turn(to)) } else { (turn(to), turn(from)) };
        let slope = (to.x - from.x) / (to.y - from.y);
        let columns = |first_row: i32, last_row: i32| {
            let (top, bottom) = (f64::from(first_row) - margin.y, f64::from(last_row + 1) + margin.y);
            let one = if top > from.y && top < to.y { from.x + (top - from.y) * slope } else { from.x };
            let other =
                if bottom < to.y && bottom > from.y { from.x + (bottom - from.y) * slope } else { to.x };
            let (left, right) = if one < other { (one, other) } else { (other, one) };
            (floor(left - margin.x), floor(right + margin.x))
        };
        let is_hit_in_row = |row: i32| {
            let (first, last) = columns(row, row);
            let mut is_hit = false;
            rows.each_run(row, first, last, |start, end| {
                let corner = |x: i32, y: i32| self.to_world(turn(IVec2::new(x, y).as_dvec2()));
                is_hit = is_hit
                    || line.comes_within_box(
                        &Bounds::between(corner(start, row), corner(end, row + 1)),
                        distance,
                    );
            });
            is_hit
        };
        let (top, bottom) = (floor(from.y - margin.y).max(0), floor(to.y + margin.y).min(rows.size.y - 1));
        (top / BAND..=bottom / BAND).any(|band| {
            let (top, bottom) = (top.max(band * BAND), bottom.min(band * BAND + BAND - 1));
            let (first, last) = columns(top, bottom);
            self.bands[usize::from(by_columns)].has_wall(band, first, last)
                && (top..=bottom).any(is_hit_in_row)
        })
    }

    /// Calls `visit` with each convex corner in one part of a view. The near part reaches at least `range`
    /// pixels along either axis. A corner may be given twice.
    pub(super) fn look(&self, eye: Eye, part: ViewPart, range: f64, mut visit: impl FnMut(IVec2)) -> Sight {
        let (at, narrowing) = match eye {
            Eye::Point(point) => (self.to_cells(point), 0.0),
            Eye::Corner(corner, ..) => (self.corner_at(corner.at).as_dvec2(), BEHIND_CORNER),
        };
        let mut seen = Bounds::around([at]);
        let mut openings = Vec::new();
        let mut scan = Scan::default();
        for (by_columns, ahead) in [(false, 1), (false, -1), (true, 1), (true, -1)] {
            let turn = |point: DVec2| if by_columns { DVec2::new(point.y, point.x) } else { point };
            let cell = turn(self.tile * self.transform.scale);
            let field = match eye {
                Eye::Point(_) => Some(Field::WHOLE),
                Eye::Corner(corner, sector, margin) => {
                    sector.field(corner, margin, turn(DVec2::Y * f64::from(ahead)), turn(DVec2::X))
                }
            };
            let Some(field) = field else { continue };
            let quadrant = Quadrant {
                rows: &self.rows[usize::from(by_columns)],
                bands: &self.bands[usize::from(by_columns)],
                eye: turn(at),
                ahead,
                narrowing,
                field,
            };
            quadrant.scan(&mut scan, part, range / cell.y, |corner| {
                visit(if by_columns { IVec2::new(corner.y, corner.x) } else { corner });
            });
            if scan.extent.0 <= scan.extent.1 {
                let end = |x: i32| turn(IVec2::new(x, scan.line).as_dvec2());
                seen = seen.union(Bounds::between(end(scan.extent.0), end(scan.extent.1)));
            }
            let point_at =
                |slope: f64| self.to_world(at + turn(DVec2::new(slope, f64::from(ahead))) * scan.distance);
            // Openings that are close together are merged.
            for group in scan.beams.chunk_by(|one, next| next.low - one.high < 0.1) {
                openings
                    .push(Edge { from: point_at(group[0].low), to: point_at(group[group.len() - 1].high) });
            }
        }
        let seen = seen.grown(1.0);
        Sight { bounds: Bounds::between(self.to_world(seen.min), self.to_world(seen.max)), openings }
    }
}
