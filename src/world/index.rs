//! The spatial index: which entities' boxes meet an area.
//!
//! Each is filed under a wider box, which holds a few ticks of walking and the whole swing of a small motion, so that
//! most ticks file nothing. Answers are then narrowed to the exact boxes, and so never depend on how one was filed.

use std::collections::BTreeSet;

use glam::DVec2;
use smallvec::SmallVec;

use super::{EntityId, World};
use crate::motion::Frame;
use crate::pages::Pages;
use crate::space::{Bounds, Grid};

/// Pixels that an entity may go from where it was filed.
const LEEWAY: f64 = 11.0;
/// Motions that swing an entity across more pixels than this would make it turn up in too many answers.
const WIDEST_SWAY: f64 = 256.0;

#[derive(Default)]
pub struct Index {
    /// Each is built when it is first asked for, so a game that never asks pays nothing.
    walls: Option<Grid<EntityId>>,
    everything: Option<Grid<EntityId>>,
    /// By entity slot.
    covers: Pages<Cover>,
    /// Those that are filed again whenever the clock has moved, and the time at which they last were.
    restless: BTreeSet<EntityId>,
    time: f64,
}

#[derive(Default)]
struct Cover {
    /// The box round all that it draws or blocks, from its place in the world.
    bounds: Bounds,
    /// That place when it was filed.
    home: DVec2,
}

impl World {
    /// Says that any of an entity's fields may have changed, even whether it is a wall.
    pub fn reindex(&mut self, id: EntityId) {
        self.entities.place_mut(id).rigid = false;
        if self.entities.stale.last() != Some(&id) {
            self.entities.stale.push(id);
        }
        self.bound_stale();
    }

    /// The index is brought up to date when it is asked. This keeps spawns and edits from piling up until then.
    pub(super) fn bound_stale(&mut self) {
        if self.entities.stale.len() > 2 * self.entities.count() + 1024 || !self.has_index() {
            self.refresh_index();
        }
    }

    pub(super) fn has_index(&self) -> bool {
        self.index.walls.is_some() || self.index.everything.is_some()
    }

    #[inline]
    fn refresh_index(&mut self) {
        if !self.entities.stale.is_empty() || self.index.time != self.clock.time() {
            self.file_stale();
        }
    }

    fn file_stale(&mut self) {
        if !self.has_index() {
            return self.entities.stale.clear();
        }
        if std::mem::replace(&mut self.index.time, self.clock.time()) != self.index.time {
            let restless: SmallVec<[EntityId; 16]> = self.index.restless.iter().copied().collect();
            restless.into_iter().for_each(|id| self.file(id));
        }
        while let Some(id) = self.entities.stale.pop() {
            if !self.entities.is_alive(id) {
                continue;
            }
            let place = self.entities.place_mut(id);
            if place.rigid && (place.pos - self.index.covers[id.slot()].home).abs().max_element() <= LEEWAY {
                place.indexed = true;
            } else {
                self.file(id);
                let children = SmallVec::<[EntityId; 4]>::from_slice(self.entities[id].children());
                self.entities.stale.extend(children);
            }
        }
    }

    fn file(&mut self, id: EntityId) {
        let entity = &self.entities[id];
        let is_scenery = entity.extras.parallax.is_some() || entity.extras.layer_of.is_some();
        let counts = id != self.camera.id && !self.entities.is_hud(id) && !is_scenery;
        let wanted = [
            counts && entity.is_wall() && self.index.walls.is_some(),
            counts && self.index.everything.is_some(),
        ];
        let (mut reach, mut is_restless) = (None, false);
        if wanted.contains(&true) {
            let tiles =
                entity.extras.tiles.as_ref().map(|tiles| tiles.reach().shifted(entity.tiles_origin()));
            let area = tiles.unwrap_or_else(|| entity.area().with(entity.hit_area())).with(Bounds::default());
            let (frame, sway) = (self.frame(id), self.sway(id));
            let bounds = area.placed(&Frame { origin: DVec2::ZERO, ..frame });
            // The extra pixel is for rounding.
            reach = Some(bounds.swept(sway.unwrap_or_default()).shifted(frame.origin).grown(LEEWAY + 1.0));
            is_restless = sway.is_none();
            self.index.covers.set(id.slot(), Cover { bounds, home: frame.origin });
        }
        for (grid, wanted) in [&mut self.index.walls, &mut self.index.everything].into_iter().zip(wanted) {
            match (grid, reach.filter(|_| wanted)) {
                (Some(grid), Some(reach)) => grid.put(id, reach),
                (Some(grid), None) => grid.remove(id),
                (None, _) => {}
            }
        }
        _ = if is_restless { self.index.restless.insert(id) } else { self.index.restless.remove(&id) };
        let (is_parent, is_plain) = (!entity.children().is_empty(), self.is_plain(id));
        let place = self.entities.place_mut(id);
        place.indexed = reach.is_some() || is_parent;
        place.rigid = reach.is_some() && !is_parent && is_plain && !place.deep;
    }

    /// How far from where it is the clock can take it, if that is not far and neither turns nor scales it.
    fn sway(&self, id: EntityId) -> Option<Bounds> {
        let (mut sway, mut is_deep) = (Bounds::default(), false);
        for entity in self.entities.lineage(id) {
            is_deep |= self.entities.place(entity.id).deep;
            if let Some(motion) = entity.motion() {
                let (min, max) = motion.span().filter(|_| !is_deep && entity.rail().is_none())?;
                let outer = entity.parent.map_or(Frame::WORLD, |parent| self.frame(parent));
                let own = Bounds { min, max }.shifted(-motion.at(self.clock.time()));
                sway = sway.swept(own.placed(&Frame { origin: DVec2::ZERO, ..outer }));
            }
        }
        (sway.size().max_element() <= WIDEST_SWAY).then_some(sway)
    }

    pub(super) fn forget_in_index(&mut self, id: EntityId) {
        let Index { walls, everything, restless, .. } = &mut self.index;
        [walls, everything].into_iter().flatten().for_each(|grid| grid.remove(id));
        restless.remove(&id);
    }

    /// Builds one of the grids if it is not there yet, and brings the index up to date.
    #[inline]
    fn prepare(&mut self, which: impl Fn(&mut Index) -> &mut Option<Grid<EntityId>>) {
        if which(&mut self.index).is_none() {
            *which(&mut self.index) = Some(Grid::default());
            self.file_all();
        }
        self.refresh_index();
    }

    #[cold]
    fn file_all(&mut self) {
        let all: Vec<EntityId> = self.entities.living().map(|entity| entity.id).collect();
        all.into_iter().for_each(|id| self.file(id));
    }

    fn meeting(&self, grid: Option<&Grid<EntityId>>, area: &Bounds) -> SmallVec<[EntityId; 8]> {
        let meets =
            |id: EntityId| self.index.covers[id.slot()].bounds.shifted(self.world_pos(id)).meets(area);
        grid.map(|grid| grid.meeting_if(area, meets)).unwrap_or_default()
    }

    #[inline]
    pub(super) fn has_no_walls(&mut self) -> bool {
        self.prepare(|index| &mut index.walls);
        self.navigation.area().is_none() && self.index.walls.as_ref().is_none_or(Grid::is_empty)
    }

    /// The walls whose boxes meet `area`, in spawn order.
    #[inline]
    pub(super) fn wall_entities(&mut self, area: &Bounds) -> SmallVec<[EntityId; 8]> {
        self.prepare(|index| &mut index.walls);
        self.meeting(self.index.walls.as_ref(), area)
    }

    /// The entities whose boxes meet `area`, in spawn order.
    pub(super) fn entities_in(&mut self, area: &Bounds) -> SmallVec<[EntityId; 8]> {
        self.prepare(|index| &mut index.everything);
        self.meeting(self.index.everything.as_ref(), area)
    }
}
