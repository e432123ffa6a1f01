//! Walls in patches, with what has been found out about their corners. It serves walkers of every size.
//!
//! All of it is worked out when a search first needs it, and none of it changes what a search finds.

use std::cell::{Cell, OnceCell, RefCell};
use std::rc::Rc;

use super::links::Links;
use super::outline::{Corner, Edge, Outline};
use super::view::{Part, View};
use crate::space::{Bounds, Tree};

/// Past so many sightings of one corner from another, all is forgotten before the next search.
const MOST_SIGHTINGS: usize = 4_000_000;
/// The near part of a view reaches across about so many patches.
const NEAR: f64 = 2.0;

/// A corner, and what is known of it.
pub struct Site {
    pub corner: Corner,
    /// For each part of its view.
    pub views: [OnceCell<Box<View>>; 2],
    /// The same, for the last radius that was asked for.
    pub links: [RefCell<Option<Rc<Links>>>; 2],
}

pub struct Patch {
    pub edges: Box<[Edge]>,
    pub sites: Box<[Site]>,
    /// What its source was like.
    stamp: u64,
    /// Holds all that its sites' knowledge rests on, for each part of their views.
    relies_on: [Cell<Option<Bounds>>; 2],
}

impl Patch {
    fn new(outline: Outline, stamp: u64) -> Patch {
        let site = |corner| Site { corner, views: Default::default(), links: Default::default() };
        let sites = outline.corners.into_iter().map(site).collect();
        Patch { edges: outline.edges.into(), sites, stamp, relies_on: Default::default() }
    }

    pub fn rely_on(&self, part: Part, area: Bounds) {
        self.relies_on[part as usize].update(|before| Some(before.map_or(area, |before| before.with(area))));
    }
}

/// Where a chart's patches come from.
pub trait Survey {
    fn outline(&self, patch: usize) -> Outline;
    /// A number that changes with the patch.
    fn stamp(&self, patch: usize) -> u64;
    /// Whether a point is in one of the walls, or on its edge.
    fn covers(&self, point: glam::DVec2) -> bool;
}

#[derive(Default)]
pub struct Chart {
    pub(super) tree: Tree,
    boxes: Vec<Bounds>,
    patches: Vec<OnceCell<Box<Patch>>>,
    pub(super) sightings: Cell<usize>,
}

impl Chart {
    /// The first patches are those that a `Survey` will give, each in its box. The others never change.
    pub fn new(mut boxes: Vec<Bounds>, fixed: impl IntoIterator<Item = Outline>) -> Chart {
        let mut patches: Vec<_> = boxes.iter().map(|_| OnceCell::new()).collect();
        for outline in fixed.into_iter().flat_map(Outline::parts) {
            boxes.push(outline.bounds());
            patches.push(Box::new(Patch::new(outline, 0)).into());
        }
        boxes.iter_mut().for_each(|bounds| *bounds = bounds.grown(1e-3));
        Chart { tree: Tree::new(boxes.iter().copied()), boxes, patches, sightings: Cell::new(0) }
    }

    /// How far the near part of a view reaches.
    pub(super) fn range(&self) -> f64 {
        if self.tree.is_empty() {
            return f64::INFINITY;
        }
        let (size, count) = (self.tree.node(0).0.size(), self.boxes.len() as f64);
        NEAR * (size.element_product() / count).sqrt().max(size.max_element() / count)
    }

    #[inline]
    pub(super) fn patch(&self, place: usize, survey: &dyn Survey) -> &Patch {
        self.patches[place].get_or_init(|| Box::new(Patch::new(survey.outline(place), survey.stamp(place))))
    }

    /// Forgets the patches that have changed, and what was known of the corners that could see them.
    pub fn revise(&mut self, survey: &dyn Survey) {
        let mut changed = Vec::new();
        for (place, patch) in self.patches.iter_mut().enumerate() {
            if patch.get().is_some_and(|patch| patch.stamp != survey.stamp(place)) {
                patch.take();
                changed.push(place as u32);
            }
        }
        let boxes = Tree::new(changed.iter().map(|place| self.boxes[*place as usize]));
        self.forget(
            |area| boxes.any(|bounds| bounds.meets(area), |_| true),
            |view| view.patches.iter().any(|patch| changed.binary_search(patch).is_ok()),
        );
    }

    /// Keeps its memory within bounds.
    pub fn trim(&mut self) {
        if self.sightings.get() > MOST_SIGHTINGS {
            self.forget(|_| true, |_| true);
        }
    }

    /// A view rests only on the patches that it has looked at, but any wall near a link may be in its way.
    fn forget(&mut self, has_changed: impl Fn(&Bounds) -> bool, is_outdated: impl Fn(&View) -> bool) {
        for patch in self.patches.iter_mut().filter_map(OnceCell::get_mut) {
            let parts = (0..2).filter(|part| patch.relies_on[*part].get().is_some_and(|it| has_changed(&it)));
            for part in parts {
                for site in &mut patch.sites {
                    if site.views[part].get().is_some_and(|view| is_outdated(view)) {
                        *self.sightings.get_mut() -=
                            site.views[part].take().map_or(0, |view| view.sites.len());
                    }
                    let (has_view, links) = (site.views[part].get().is_some(), site.links[part].get_mut());
                    links.take_if(|links| !has_view || has_changed(&links.surroundings()));
                    if let Some(links) = links {
                        links.forget_tries();
                    }
                }
            }
        }
    }
}
