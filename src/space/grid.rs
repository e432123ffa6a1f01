//! A spatial index: loose grids of doubling cell sizes, with each box in one cell, by its centre.

use glam::{DVec2, IVec2};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::Bounds;

const SMALLEST_CELL: f64 = 64.0;
/// So many boxes are kept in a plain list, which is quicker to read whole than cells are to look up.
const FEW: usize = 16;

/// Where a box was put, to find it again.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Spot {
    level: u8,
    cell: IVec2,
}

#[derive(Clone)]
struct Level<K> {
    cells: FxHashMap<IVec2, SmallVec<[(K, Bounds); 1]>>,
    /// Half the size of the largest box that it has held.
    slack: DVec2,
}

#[derive(Clone)]
pub struct Grid<K> {
    few: Vec<(K, Bounds)>,
    levels: Vec<Level<K>>,
    spots: FxHashMap<K, Spot>,
}

impl<K> Default for Grid<K> {
    fn default() -> Self {
        Grid { few: Vec::new(), levels: Vec::new(), spots: FxHashMap::default() }
    }
}

fn cell_of(point: DVec2, level: usize) -> IVec2 {
    // Truncating makes the cells at zero twice as wide, which is harmless, and needs no call to `floor`.
    (point * (1.0 / (SMALLEST_CELL * (1u64 << level) as f64))).as_ivec2()
}

impl<K: Copy + Ord + std::hash::Hash> Grid<K> {
    pub fn put(&mut self, key: K, bounds: Bounds) {
        if let Some(entry) = self.few.iter_mut().find(|entry| entry.0 == key) {
            return entry.1 = bounds;
        }
        if self.few.len() < FEW && !self.spots.contains_key(&key) {
            return self.few.push((key, bounds));
        }
        let cells = (bounds.size().max_element() / SMALLEST_CELL).ceil().clamp(1.0, 1e12) as u64;
        let level = cells.next_power_of_two().trailing_zeros() as usize;
        let spot = Spot { level: level as u8, cell: cell_of(bounds.centre(), level) };
        if let Some(before) = self.spots.insert(key, spot).filter(|before| *before != spot) {
            self.clear(key, before);
        }
        if self.levels.len() <= level {
            self.levels.resize_with(level + 1, || Level { cells: FxHashMap::default(), slack: DVec2::ZERO });
        }
        let level = &mut self.levels[level];
        level.slack = level.slack.max(bounds.size() / 2.0);
        let cell = level.cells.entry(spot.cell).or_default();
        match cell.iter_mut().find(|entry| entry.0 == key) {
            Some(entry) => entry.1 = bounds,
            None => cell.push((key, bounds)),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.few.is_empty() && self.spots.is_empty()
    }

    pub fn remove(&mut self, key: K) {
        if let Some(spot) = self.spots.remove(&key) {
            self.clear(key, spot);
        }
        self.few.retain(|entry| entry.0 != key);
    }

    fn clear(&mut self, key: K, spot: Spot) {
        let cells = &mut self.levels[usize::from(spot.level)].cells;
        if let Some(cell) = cells.get_mut(&spot.cell) {
            cell.retain(|entry| entry.0 != key);
            if cell.is_empty() {
                cells.remove(&spot.cell);
            }
        }
    }

    /// Every key whose box meets `area`, in the keys' own order, so that no hash order shows.
    pub fn meeting(&self, area: &Bounds) -> SmallVec<[K; 8]> {
        self.meeting_if(area, |_| true)
    }

    /// The same, for those that are `wanted`.
    #[inline]
    pub fn meeting_if(&self, area: &Bounds, wanted: impl Fn(K) -> bool) -> SmallVec<[K; 8]> {
        let mut found = SmallVec::<[K; 8]>::new();
        let mut gather = |cell: &[(K, Bounds)]| {
            for (key, bounds) in cell {
                if bounds.meets(area) && wanted(*key) {
                    found.push(*key);
                }
            }
        };
        gather(&self.few);
        for (index, level) in self.levels.iter().enumerate().filter(|(_, level)| !level.cells.is_empty()) {
            let (first, last) =
                (cell_of(area.min - level.slack, index), cell_of(area.max + level.slack, index));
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
