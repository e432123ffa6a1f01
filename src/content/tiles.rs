//! A layer of tiles, either written as rows in a script or loaded from Tiled.

use std::rc::Rc;

use glam::{BVec2, DVec2, IVec2};

use super::{Color, Sheet, TileGrid};
use crate::motion::Transform;
use crate::space::{Bounds, Convex};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Solid {
    #[default]
    No,
    Yes,
    /// A one-way platform, which is solid only from above.
    Top,
}

/// How scripts identify a tile.
#[derive(Clone, Debug, PartialEq)]
pub enum TileKey {
    Letter(char),
    /// The tile's number in the map's file.
    Number(u32),
}

#[derive(Clone, Debug)]
pub struct Tile {
    pub key: TileKey,
    pub color: Color,
    pub sprite: Option<Rc<Sheet>>,
    /// Where the tile is drawn, relative to its cell's corner.
    pub rect: Bounds,
    pub flip: BVec2,
    /// Whether the tile is mirrored in its diagonal, before `flip`.
    pub transposed: bool,
    /// The clockwise rotation about the tile's centre in sixths of a turn, after `flip`.
    pub sixths: u8,
    /// With `None`, the layer decides.
    pub solid: Option<Solid>,
    /// Whether the tileset gives the tile collision shapes, which are walls on any layer.
    pub has_collision: bool,
    /// The solid parts of the tile, relative to its cell's corner. If this is empty, the whole cell is solid.
    pub shapes: Vec<Convex>,
    /// Whether the tile is a `.` or a space that the legend does not define.
    pub blank: bool,
}

impl Tile {
    pub fn plain(key: TileKey, size: DVec2) -> Tile {
        let rect = Bounds::sized(DVec2::ZERO, size);
        Tile {
            key,
            color: Color::WHITE,
            sprite: None,
            rect,
            flip: BVec2::FALSE,
            transposed: false,
            sixths: 0,
            solid: None,
            has_collision: false,
            shapes: Vec::new(),
            blank: false,
        }
    }

    #[inline]
    pub fn solidity(&self, layer: Solid) -> Solid {
        self.solid.unwrap_or(if self.has_collision && layer == Solid::No { Solid::Yes } else { layer })
    }

    /// Returns a box that contains the tile's image, relative to its cell's corner.
    pub fn drawn_bounds(&self) -> Bounds {
        if self.sixths == 0 { self.rect } else { self.rect.grown(self.rect.size().max_element() / 2.0) }
    }
}

#[derive(Clone, Debug)]
pub struct Tiles {
    pub grid: TileGrid,
    /// The top left cell, which is zero unless the map is infinite.
    pub first: IVec2,
    pub count: IVec2,
    /// Whether columns and rows are drawn last to first.
    pub draws_reversed: BVec2,
    /// Row by row: zero for no tile, or an index into `kinds` plus one. Clones share the cells until a cell
    /// changes.
    cells: Rc<[u32]>,
    pub kinds: Rc<Vec<Tile>>,
    bounds: Bounds,
    /// How far any kind of tile extends outside its cell.
    overhang: f64,
    /// The sum of every cell's `cell_hash`, so that a change to one cell updates the sum without reading the
    /// others.
    fingerprint: u64,
}

fn cell_hash(index: usize, cell: u32) -> u64 {
    xxhash_rust::xxh3::xxh3_64(&((index as u64) << 32 | u64::from(cell)).to_le_bytes())
}

impl Tiles {
    pub const MAX_CELLS: u64 = 1 << 24;

    pub fn new(grid: TileGrid, first: IVec2, count: IVec2, cells: Vec<u32>, kinds: Rc<Vec<Tile>>) -> Tiles {
        let extent =
            kinds.iter().flat_map(|kind| kind.shapes.iter().map(Convex::bounds).chain([kind.drawn_bounds()]));
        let overhang =
            extent.map(|extent| (-extent.min).max(extent.max - grid.tile).max_element()).fold(0.0, f64::max);
        let fingerprint = cells
            .iter()
            .enumerate()
            .fold(0u64, |sum, (index, cell)| sum.wrapping_add(cell_hash(index, *cell)));
        Tiles {
            grid,
            first,
            count,
            draws_reversed: BVec2::FALSE,
            cells: cells.into(),
            kinds,
            bounds: grid.bounds_of(first, count),
            overhang,
            fingerprint,
        }
    }

    pub fn bounds(&self) -> Bounds {
        self.bounds
    }

    /// Returns a box that contains everything that the layer draws or blocks.
    pub fn extent(&self) -> Bounds {
        self.bounds().grown(self.overhang)
    }

    fn index(&self, cell: IVec2) -> Option<usize> {
        let at = cell.saturating_sub(self.first);
        (at.cmpge(IVec2::ZERO).all() && at.cmplt(self.count).all())
            .then(|| (at.y * self.count.x + at.x) as usize)
    }

    #[inline]
    pub fn get(&self, cell: IVec2) -> Option<&Tile> {
        self.kinds.get((self.cells[self.index(cell)?] as usize).checked_sub(1)?)
    }

    /// Sets a cell to one of `kinds`, or clears the cell. Returns whether the layer has that cell.
    pub fn set(&mut self, cell: IVec2, kind: Option<usize>) -> bool {
        let Some(index) = self.index(cell) else { return false };
        let now = kind.map_or(0, |kind| kind as u32 + 1);
        let before = std::mem::replace(&mut Rc::make_mut(&mut self.cells)[index], now);
        self.fingerprint =
            self.fingerprint.wrapping_sub(cell_hash(index, before)).wrapping_add(cell_hash(index, now));
        true
    }

    /// Returns the memory that the cells use.
    pub fn bytes(&self) -> usize {
        size_of_val(&self.cells[..])
    }

    /// Like `bytes`, but returns zero if a clone shares the cells.
    pub fn unshared_bytes(&self) -> usize {
        if Rc::strong_count(&self.cells) == 1 { self.bytes() } else { 0 }
    }

    /// Returns a hash of the cells.
    pub fn fingerprint(&self) -> u64 {
        self.fingerprint
    }

    /// Returns a hash of the tiles that may extend into `area`.
    pub fn fingerprint_near(&self, area: &Bounds) -> u64 {
        let mut sum = 0u64;
        self.for_each_near(area, |cell, _| {
            sum = sum.wrapping_add(self.index(cell).map_or(0, |index| cell_hash(index, self.cells[index])));
        });
        sum
    }

    /// Visits the tiles that may extend into `area`, row by row.
    #[inline]
    pub fn for_each_near<'a>(&'a self, area: &Bounds, mut visit: impl FnMut(IVec2, &'a Tile)) {
        self.any_near(area, |cell, tile| {
            visit(cell, tile);
            false
        });
    }

    /// Like `for_each_near`, but stops at the first tile that passes `test`, and returns whether there is one.
    #[inline]
    pub fn any_near<'a>(&'a self, area: &Bounds, mut test: impl FnMut(IVec2, &'a Tile) -> bool) -> bool {
        let (first, last) = self.grid.cell_range(&area.grown(self.overhang));
        let (first, last) = (first.max(self.first), last.min(self.first + self.count - 1));
        if first.cmpgt(last).any() {
            return false;
        }
        let width = self.count.x as usize;
        let from = (first - self.first).as_usizevec2();
        let count = (last - first + 1).as_usizevec2();
        for row in 0..count.y {
            for (column, kind) in self.cells[(from.y + row) * width + from.x..][..count.x].iter().enumerate()
            {
                if let Some(tile) =
                    self.kinds.get((*kind as usize).wrapping_sub(1)).filter(|tile| !tile.blank)
                    && test(first + IVec2::new(column as i32, row as i32), tile)
                {
                    return true;
                }
            }
        }
        false
    }

    /// Returns a tile's shape in the layer's local space, if that is a box.
    #[inline(always)]
    pub fn as_box(&self, cell: IVec2, tile: &Tile) -> Option<Bounds> {
        (tile.shapes.is_empty() && self.grid.is_square())
            .then(|| Bounds::sized(self.grid.corner(cell), self.grid.tile))
    }

    /// Calls `each` with the shapes of a tile, in the layer's local space.
    #[inline]
    pub fn shapes(&self, cell: IVec2, tile: &Tile, mut each: impl FnMut(Convex)) {
        let transform = Transform { origin: self.grid.corner(cell), ..Transform::IDENTITY };
        match self.as_box(cell, tile) {
            Some(bounds) => each(bounds.into()),
            None if tile.shapes.is_empty() => each(self.grid.outline().transformed(&transform)),
            None => tile.shapes.iter().for_each(|shape| each(shape.transformed(&transform))),
        }
    }

    /// Returns the shapes of all tiles whose solidity is `wanted`. Adjacent full square cells in a row are
    /// merged.
    pub fn walls(&self, layer: Solid, wanted: Solid) -> Vec<Convex> {
        let mut walls = Vec::new();
        let mut runs = Vec::<(IVec2, IVec2)>::new();
        self.for_each_near(&self.extent(), |cell, tile| match runs.last_mut() {
            _ if tile.solidity(layer) != wanted => {}
            _ if !tile.shapes.is_empty() || !self.grid.is_square() => {
                self.shapes(cell, tile, |it| walls.push(it))
            }
            Some((_, last)) if *last + IVec2::X == cell => *last = cell,
            _ => runs.push((cell, cell)),
        });
        let corner = |cell| self.grid.corner(cell);
        walls.extend(
            runs.into_iter().map(|(a, b)| Convex::from(Bounds { min: corner(a), max: corner(b + 1) })),
        );
        walls
    }
}
