//! A layer of tiles, whether a script wrote it as rows or Tiled saved it.

use std::rc::Rc;

use glam::{BVec2, DVec2, IVec2};

use super::{Color, Lattice, Sheet};
use crate::motion::Transform;
use crate::space::{Bounds, Convex};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Solid {
    #[default]
    No,
    Yes,
    /// A platform that is only stood on.
    Top,
}

/// What scripts call a tile.
#[derive(Clone, Debug, PartialEq)]
pub enum TileKey {
    Letter(char),
    /// The number that the map's file gives it.
    Number(u32),
}

#[derive(Clone, Debug)]
pub struct Tile {
    pub key: TileKey,
    pub color: Color,
    pub sprite: Option<Rc<Sheet>>,
    /// Where it is drawn, from its cell's corner.
    pub place: Bounds,
    pub flip: BVec2,
    /// Mirrored in its diagonal, before `flip`.
    pub transposed: bool,
    /// Sixths of a turn clockwise about its middle, after `flip`.
    pub sixths: u8,
    /// `None` leaves it to the layer.
    pub solid: Option<Solid>,
    /// Whether its tileset gives it collision shapes, which are walls on any layer.
    pub has_collision: bool,
    /// What is solid of it, from its cell's corner. With none, the whole cell is.
    pub shapes: Vec<Convex>,
    /// `.` or a space that the legend does not name.
    pub blank: bool,
}

impl Tile {
    pub fn plain(key: TileKey, size: DVec2) -> Tile {
        let place = Bounds::sized(DVec2::ZERO, size);
        let (flip, shapes) = (BVec2::FALSE, Vec::new());
        Tile {
            key,
            color: Color::WHITE,
            sprite: None,
            place,
            flip,
            transposed: false,
            sixths: 0,
            solid: None,
            has_collision: false,
            shapes,
            blank: false,
        }
    }

    #[inline]
    pub fn solidity(&self, layer: Solid) -> Solid {
        self.solid.unwrap_or(if self.has_collision && layer == Solid::No { Solid::Yes } else { layer })
    }

    /// A box that holds its picture, from its cell's corner.
    pub fn drawn(&self) -> Bounds {
        if self.sixths == 0 { self.place } else { self.place.grown(self.place.size().max_element() / 2.0) }
    }
}

#[derive(Clone, Debug)]
pub struct Tiles {
    pub lattice: Lattice,
    /// The top left cell. Only an infinite map has one other than zero.
    pub first: IVec2,
    pub count: IVec2,
    /// Whether columns and rows are drawn last to first.
    pub backwards: BVec2,
    /// Row by row: zero for nothing, or one more than a place in `kinds`. Copies share them until one changes.
    cells: Rc<[u32]>,
    pub kinds: Rc<Vec<Tile>>,
    bounds: Bounds,
    /// How far any kind reaches out of its cell.
    overhang: f64,
    /// The sum of each cell's `mark`, so that changing one does not read them all.
    fingerprint: u64,
}

fn mark(index: usize, cell: u32) -> u64 {
    xxhash_rust::xxh3::xxh3_64(&((index as u64) << 32 | u64::from(cell)).to_le_bytes())
}

impl Tiles {
    pub const MOST_CELLS: u64 = 1 << 24;

    pub fn new(lattice: Lattice, first: IVec2, count: IVec2, cells: Vec<u32>, kinds: Rc<Vec<Tile>>) -> Tiles {
        let reach =
            kinds.iter().flat_map(|kind| kind.shapes.iter().map(Convex::bounds).chain([kind.drawn()]));
        let overhang =
            reach.map(|reach| (-reach.min).max(reach.max - lattice.tile).max_element()).fold(0.0, f64::max);
        let fingerprint =
            cells.iter().enumerate().fold(0u64, |sum, (index, cell)| sum.wrapping_add(mark(index, *cell)));
        Tiles {
            lattice,
            first,
            count,
            backwards: BVec2::FALSE,
            cells: cells.into(),
            kinds,
            bounds: lattice.extent(first, count),
            overhang,
            fingerprint,
        }
    }

    pub fn bounds(&self) -> Bounds {
        self.bounds
    }

    /// The box that holds all that it draws or blocks.
    pub fn reach(&self) -> Bounds {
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

    /// Puts one of `kinds`, or nothing, in a cell. Returns whether the layer has that cell.
    pub fn set(&mut self, cell: IVec2, kind: Option<usize>) -> bool {
        let Some(index) = self.index(cell) else { return false };
        let now = kind.map_or(0, |kind| kind as u32 + 1);
        let before = std::mem::replace(&mut Rc::make_mut(&mut self.cells)[index], now);
        self.fingerprint = self.fingerprint.wrapping_sub(mark(index, before)).wrapping_add(mark(index, now));
        true
    }

    /// The memory that it holds.
    pub fn bytes(&self) -> usize {
        size_of_val(&self.cells[..])
    }

    /// The same, unless a copy holds it too.
    pub fn unshared_bytes(&self) -> usize {
        if Rc::strong_count(&self.cells) == 1 { self.bytes() } else { 0 }
    }

    /// A hash of the cells.
    pub fn fingerprint(&self) -> u64 {
        self.fingerprint
    }

    /// A hash of the tiles that may reach into `area`.
    pub fn fingerprint_near(&self, area: &Bounds) -> u64 {
        let mut sum = 0u64;
        self.near(area, |cell, _| {
            sum = sum.wrapping_add(self.index(cell).map_or(0, |index| mark(index, self.cells[index])));
        });
        sum
    }

    /// Visits the tiles that may reach into `area`, row by row.
    #[inline]
    pub fn near<'a>(&'a self, area: &Bounds, mut visit: impl FnMut(IVec2, &'a Tile)) {
        let (first, last) = self.lattice.covering(&area.grown(self.overhang));
        let (first, last) = (first.max(self.first), last.min(self.first + self.count - 1));
        if first.cmpgt(last).any() {
            return;
        }
        let (width, from, count) =
            (self.count.x as usize, (first - self.first).as_usizevec2(), (last - first + 1).as_usizevec2());
        for row in 0..count.y {
            for (column, kind) in self.cells[(from.y + row) * width + from.x..][..count.x].iter().enumerate()
            {
                if let Some(tile) =
                    self.kinds.get((*kind as usize).wrapping_sub(1)).filter(|tile| !tile.blank)
                {
                    visit(first + IVec2::new(column as i32, row as i32), tile);
                }
            }
        }
    }

    /// The shapes of a tile in the layer's own space.
    #[inline]
    pub fn shapes(&self, cell: IVec2, tile: &Tile, mut each: impl FnMut(Convex)) {
        let frame = Transform { origin: self.lattice.corner(cell), ..Transform::IDENTITY };
        match tile.shapes.is_empty() {
            true if self.lattice.is_square() => each(Bounds::sized(frame.origin, self.lattice.tile).into()),
            true => each(self.lattice.outline().transformed(&frame)),
            false => tile.shapes.iter().for_each(|shape| each(shape.transformed(&frame))),
        }
    }

    /// The shapes of all tiles that are solid in this way, with whole square cells joined along each row.
    pub fn walls(&self, layer: Solid, wanted: Solid) -> Vec<Convex> {
        let (mut walls, mut runs) = (Vec::new(), Vec::<(IVec2, IVec2)>::new());
        self.near(&self.reach(), |cell, tile| match runs.last_mut() {
            _ if tile.solidity(layer) != wanted => {}
            _ if !tile.shapes.is_empty() || !self.lattice.is_square() => {
                self.shapes(cell, tile, |it| walls.push(it))
            }
            Some((_, last)) if *last + IVec2::X == cell => *last = cell,
            _ => runs.push((cell, cell)),
        });
        let corner = |cell| self.lattice.corner(cell);
        walls.extend(
            runs.into_iter().map(|(a, b)| Convex::from(Bounds { min: corner(a), max: corner(b + 1) })),
        );
        walls
    }
}
