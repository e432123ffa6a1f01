//! A spatial index: loose grids of doubling cell sizes, with each box in one cell, by its centre.

use glam::{DVec2, IVec2};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::Bounds;

const SMALLEST_CELL: f64 = 64.0;
/// So many boxes are kept in a plain list, which is quicker to read whole than cells are to look up.
const FEW: usize = 16;

/// Where a box was put, to find it again.
#[derive(Clone, Copy)]
struct Spot {
    level: u8,
    cell: IVec2,
    /// Its place in that cell.
    place: u32,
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
        let size = bounds.size().max_element();
        let level = (0..40).find(|level| size <= SMALLEST_CELL * (1u64 << level) as f64).unwrap_or(40);
        if self.levels.len() <= level {
            self.levels.resize_with(level + 1, || Level { cells: FxHashMap::default(), slack: DVec2::ZERO });
        }
        let cell = cell_of(bounds.centre(), level);
        let before = self.spots.get(&key).copied();
        let stays = before.filter(|spot| (usize::from(spot.level), spot.cell) == (level, cell));
        if let (Some(before), None) = (before, stays) {
            self.clear(before);
        }
        let Level { cells, slack } = &mut self.levels[level];
        *slack = slack.max(bounds.size() / 2.0);
        let boxes = cells.entry(cell).or_default();
        match stays {
            Some(spot) => boxes[spot.place as usize].1 = bounds,
            None => {
                self.spots.insert(key, Spot { level: level as u8, cell, place: boxes.len() as u32 });
                boxes.push((key, bounds));
            }
        }
    }

    pub fn len(&self) -> usize {
        self.few.len() + self.spots.len()
    }

    /// In no order that a game may see.
    pub fn keys(&self) -> impl Iterator<Item = K> {
        self.few.iter().map(|entry| entry.0).chain(self.spots.keys().copied())
    }

    pub fn is_empty(&self) -> bool {
        self.few.is_empty() && self.spots.is_empty()
    }

    pub fn remove(&mut self, key: K) {
        if let Some(spot) = self.spots.remove(&key) {
            self.clear(spot);
        }
        self.few.retain(|entry| entry.0 != key);
    }

    fn clear(&mut self, spot: Spot) {
        let cells = &mut self.levels[usize::from(spot.level)].cells;
        let Some(boxes) = cells.get_mut(&spot.cell) else { return };
        boxes.swap_remove(spot.place as usize);
        if let Some((moved, _)) = boxes.get(spot.place as usize) {
            self.spots.insert(*moved, spot);
        } else if boxes.is_empty() {
            cells.remove(&spot.cell);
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
