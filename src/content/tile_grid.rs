//! The positions of a tile layer's cells, in each of Tiled's orientations.

use glam::{DVec2, IVec2};

use crate::space::{Bounds, Convex};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Orientation {
    /// Each cell is shifted by `skew.x` per row and by `skew.y` per column.
    Square {
        skew: DVec2,
    },
    Isometric {
        rows: u32,
    },
    /// Hexagons, or diamonds if `side` is zero. Every other column is shifted if `columns` is set, and
    /// otherwise every other row.
    Staggered {
        columns: bool,
        odd: bool,
        side: f64,
    },
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TileGrid {
    pub tile: DVec2,
    pub orientation: Orientation,
}

/// Avoids `floor`, which is a call into the C library on baseline x86-64.
#[inline]
fn round_down(point: DVec2) -> IVec2 {
    let truncated = point.as_ivec2();
    truncated.saturating_sub(truncated.as_dvec2().cmpgt(point).into())
}

impl TileGrid {
    pub fn square(tile: DVec2) -> TileGrid {
        TileGrid { tile, orientation: Orientation::Square { skew: DVec2::ZERO } }
    }

    #[inline]
    pub fn is_square(&self) -> bool {
        self.orientation == Orientation::Square { skew: DVec2::ZERO }
    }

    /// Returns the offsets from a cell to the next column and to the next row, without staggering.
    fn steps(&self) -> glam::DMat2 {
        let DVec2 { x: width, y: height } = self.tile;
        let half = |length: f64, side: f64| ((length - side) / 2.0).floor() + side;
        glam::DMat2::from_cols_array(&match self.orientation {
            Orientation::Square { skew } => [width, skew.y, skew.x, height],
            Orientation::Isometric { .. } => [width / 2.0, height / 2.0, -width / 2.0, height / 2.0],
            Orientation::Staggered { columns: true, side, .. } => [half(width, side), 0.0, 0.0, height],
            Orientation::Staggered { side, .. } => [width, 0.0, 0.0, half(height, side)],
        })
    }

    /// Returns the top left of a cell's bounding box.
    #[inline(always)]
    pub fn corner(&self, cell: IVec2) -> DVec2 {
        if self.is_square() { self.tile * cell.as_dvec2() } else { self.slanted_corner(cell) }
    }

    fn slanted_corner(&self, cell: IVec2) -> DVec2 {
        let shift = match self.orientation {
            Orientation::Isometric { rows } => DVec2::X * (f64::from(rows) - 1.0),
            Orientation::Staggered { columns: true, odd, .. } if (cell.x & 1 == 1) == odd => DVec2::Y,
            Orientation::Staggered { columns: false, odd, .. } if (cell.y & 1 == 1) == odd => DVec2::X,
            _ => DVec2::ZERO,
        };
        self.steps() * cell.as_dvec2() + shift * self.tile / 2.0
    }

    pub fn centre(&self, cell: IVec2) -> DVec2 {
        self.corner(cell) + self.tile / 2.0
    }

    /// Returns where an object that Tiled stores at `point` is drawn.
    pub fn project(&self, point: DVec2) -> DVec2 {
        match self.orientation {
            Orientation::Isometric { rows } => {
                self.steps() * (point / self.tile.y) + DVec2::X * f64::from(rows) * self.tile.x / 2.0
            }
            Orientation::Square { skew } if skew != DVec2::ZERO => self.steps() * (point / self.tile),
            _ => point,
        }
    }

    /// Returns a cell's shape, relative to its corner.
    pub fn outline(&self) -> Convex {
        let hexagon = |columns: bool, side: f64| {
            let flat = DVec2::splat(side / 2.0);
            let middle = self.tile / 2.0;
            let tips = [DVec2::X * middle.x, DVec2::Y * middle.y];
            let (tip, wall, along) =
                if columns { (tips[0], tips[1], DVec2::X) } else { (tips[1], tips[0], DVec2::Y) };
            let half = [tip, wall + flat * along, wall - flat * along];
            Convex::hull(half.into_iter().flat_map(|offset| [middle + offset, middle - offset]))
        };
        match self.orientation {
            Orientation::Square { .. } => Bounds::sized(DVec2::ZERO, self.tile).into(),
            Orientation::Isometric { .. } => hexagon(false, 0.0),
            Orientation::Staggered { columns, side, .. } => hexagon(columns, side),
        }
    }

    /// Returns the first and last cell of a block that includes every cell whose box intersects `area`.
    #[inline(always)]
    pub fn cell_range(&self, area: &Bounds) -> (IVec2, IVec2) {
        match self.is_square() {
            true => (round_down(area.min / self.tile), round_down(area.max / self.tile)),
            false => self.slanted_cell_range(area),
        }
    }

    fn slanted_cell_range(&self, area: &Bounds) -> (IVec2, IVec2) {
        let origin = self.corner(IVec2::ZERO);
        let inverse = self.steps().inverse();
        let cells = Bounds::around(area.corners().map(|corner| inverse * (corner - origin))).grown(3.0);
        (cells.min.as_ivec2(), cells.max.as_ivec2())
    }

    pub fn cell_at(&self, point: DVec2) -> IVec2 {
        let (first, last) = self.cell_range(&Bounds::around([point]));
        if first == last || (last.as_dvec2() - first.as_dvec2()).max_element() > 8.0 {
            return first;
        }
        let outline = self.outline();
        let cells = (first.y..=last.y).flat_map(|y| (first.x..=last.x).map(move |x| IVec2::new(x, y)));
        let depth = |cell: &IVec2| outline.depth(point - self.corner(*cell));
        cells.max_by(|a, b| depth(a).total_cmp(&depth(b))).unwrap_or(first)
    }

    /// Returns the bounding box of a block of cells.
    pub fn bounds_of(&self, first: IVec2, count: IVec2) -> Bounds {
        let last = first + (count - 1).max(IVec2::ZERO);
        let ends = |low: i32, high: i32| [low, (low + 1).min(high), (high - 1).max(low), high];
        let cells =
            ends(first.x, last.x).into_iter().flat_map(|x| ends(first.y, last.y).map(|y| IVec2::new(x, y)));
        Bounds::around(cells.flat_map(|cell| [self.corner(cell), self.corner(cell) + self.tile]))
    }
}
