//! A hierarchy of loose grids with doubling cell sizes. Each box is stored in the cell of its centre.

use glam::{DVec2, IVec2};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::Bounds;

const SMALLEST_CELL: f64 = 64.0;
/// Up to this many boxes are kept in a plain list, which is faster to scan than cells are to look up.
const MAX_UNINDEXED: usize = 16;

/// Where a box is stored.
#[derive(Clone, Copy)]
struct Location {
    level: u8,
    cell: IVec2,
    /// The box's index in its cell.
    index: u32,
}

#[derive(Clone)]
struct Level<K> {
    cells: FxHashMap<IVec2, SmallVec<[(K, Bounds); 1]>>,
    /// Half the size of the largest box that this level has ever stored.
    max_half_size: DVec2,
}

#[derive(Clone)]
pub struct Grid<K> {
    unindexed: Vec<(K, Bounds)>,
    levels: Vec<Level<K>>,
    locations: FxHashMap<K, Location>,
}

impl<K> Default for Grid<K> {
    fn default() -> Self {
        Grid { unindexed: Vec::new(), levels: Vec::new(), locations: FxHashMap::default() }
    }
}

fn cell_of(point: DVec2, level: usize) -> IVec2 {
    // Truncating makes the cells at zero twice as wide, which is harmless, and needs no call to `floor`.
    (point * (1.0 / (SMALLEST_CELL * (1u64 << level) as f64))).as_ivec2()
}

impl<K: Copy + Ord + std::hash::Hash> Grid<K> {
    pub fn insert(&mut self, key: K, bounds: Bounds) {
        if let Some(entry) = self.unindexed.iter_mut().find(|entry| entry.0 == key) {
            return entry.1 = bounds;
        }
        if self.unindexed.len() < MAX_UNINDEXED && !self.locations.contains_key(&key) {
            return self.unindexed.push((key, bounds));
        }
        let size = bounds.size().max_element();
        let level = (0..40).find(|level| size <= SMALLEST_CELL * (1u64 << level) as f64).unwrap_or(40);
        if self.levels.len() <= level {
            self.levels
                .resize_with(level + 1, || Level { cells: FxHashMap::default(), max_half_size: DVec2::ZERO });
        }
        let cell = cell_of(bounds.centre(), level);
        let before = self.locations.get(&key).copied();
        let same_cell =
            before.filter(|location| (usize::from(location.level), location.cell) == (level, cell));
        if let (Some(before), None) = (before, same_cell) {
            self.remove_from_cell(before);
        }
        let Level { cells, max_half_size } = &mut self.levels[level];
        *max_half_size = max_half_size.max(bounds.size() / 2.0);
        let boxes = cells.entry(cell).or_default();
        match same_cell {
            Some(location) => boxes[location.index as usize].1 = bounds,
            None => {
                self.locations.insert(key, Location { level: level as u8, cell, index: boxes.len() as u32 });
                boxes.push((key, bounds));
            }
        }
    }

    pub fn len(&self) -> usize {
        self.unindexed.len() + self.locations.len()
    }

    /// The order is arbitrary, and must not affect the game.
    pub fn keys(&self) -> impl Iterator<Item = K> {
        self.unindexed.iter().map(|entry| entry.0).chain(self.locations.keys().copied())
    }

    pub fn contains(&self, key: K) -> bool {
        self.unindexed.iter().any(|entry| entry.0 == key) || self.locations.contains_key(&key)
    }

    pub fn is_empty(&self) -> bool {
        self.unindexed.is_empty() && self.locations.is_empty()
    }

    pub fn remove(&mut self, key: K) {
        if let Some(location) = self.locations.remove(&key) {
            self.remove_from_cell(location);
        }
        self.unindexed.retain(|entry| entry.0 != key);
    }

    fn remove_from_cell(&mut self, location: Location) {
        let cells = &mut self.levels[usize::from(location.level)].cells;
        let Some(boxes) = cells.get_mut(&location.cell) else { return };
        boxes.swap_remove(location.index as usize);
        if let Some((moved, _)) = boxes.get(location.index as usize) {
            self.locations.insert(*moved, location);
        } else if boxes.is_empty() {
            cells.remove(&location.cell);
        }
    }

    /// Returns every key whose box intersects `area`. The keys are sorted, so the hash order has no effect.
    pub fn query(&self, area: &Bounds) -> SmallVec<[K; 8]> {
        self.query_filtered(area, |_| true)
    }

    /// Like `query`, but returns only the keys that pass `filter`.
    #[inline]
    pub fn query_filtered(&self, area: &Bounds, filter: impl Fn(K) -> bool) -> SmallVec<[K; 8]> {
        let mut found = SmallVec::<[K; 8]>::new();
        let mut gather = |cell: &[(K, Bounds)]| {
            let area = *area;
            for (key, bounds) in cell {
                if bounds.intersects(&area) && filter(*key) {
                    found.push(*key);
                }
            }
        };
        gather(&self.unindexed);
        for (index, level) in self.levels.iter().enumerate().filter(|(_, level)| !level.cells.is_empty()) {
            let first = cell_of(area.min - level.max_half_size, index);
            let last = cell_of(area.max + level.max_half_size, index);
            if (last.as_dvec2() - first.as_dvec2() + 1.0).element_product() >= level.cells.len() as f64 {
                level.cells.values().for_each(|cell| gather(cell));
                continue;
            }
            for y in first.y..=last.y {
                (first.x..=last.x)
                    .filter_map(|x| level.cells.get(&IVec2::new(x, y)))
                    .for_each(|cell| gather(cell));
            }
        }
        if found.len() > 1 {
            found.sort_unstable();
        }
        found
    }
}
