//! The walls that one search goes among: a chart that is kept, and solids that are its own.

use std::cell::RefCell;
use std::rc::Rc;

use glam::DVec2;
use rustc_hash::FxHashMap;

use super::chart::{Chart, Patch, Site, Survey};
use super::links::Links;
use super::outline::{Edge, Outline};
use super::view::{Part, View};
use crate::space::{Bounds, Convex, Tree};

/// Pixels by which a way may come nearer to a wall than its radius, for rounding.
pub const SLACK: f64 = 1e-6;
/// The patches of solids are numbered from here.
const SOLIDS: usize = 1 << 31;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct SiteId {
    pub patch: u32,
    pub place: u32,
}

pub struct Walls<'a> {
    ground: &'a Chart,
    survey: &'a dyn Survey,
    solids: Chart,
    /// The convex pieces of each.
    pieces: &'a [Vec<Convex>],
    pub(super) radius: f64,
    /// For the corners of the ground that have solids in view.
    own_links: RefCell<FxHashMap<(SiteId, Part), Rc<Links>>>,
}

impl<'a> Walls<'a> {
    pub fn new(
        ground: &'a Chart,
        survey: &'a dyn Survey,
        solids: &'a [Vec<Convex>],
        radius: f64,
    ) -> Walls<'a> {
        // A gap just as wide as the walker lets it through, and one with no radius passes no seam.
        let radius = (radius - 1e-5).max(2e-5);
        let chart = Chart::new(Vec::new(), solids.iter().map(|pieces| Outline::around(pieces)));
        Walls { ground, survey, solids: chart, pieces: solids, radius, own_links: RefCell::default() }
    }

    pub(super) fn has_solids(&self) -> bool {
        !self.solids.tree.is_empty()
    }

    pub(super) fn without_solids(&self) -> Walls<'a> {
        Walls { solids: Chart::default(), pieces: &[], own_links: RefCell::default(), ..*self }
    }

    /// Each with the number of its first patch.
    #[inline]
    pub(super) fn trees(&self) -> impl Iterator<Item = (usize, &Tree)> {
        [(0, &self.ground.tree), (SOLIDS, &self.solids.tree)].into_iter().filter(|(_, tree)| !tree.is_empty())
    }

    #[inline]
    pub(super) fn patch(&self, number: usize) -> &Patch {
        if number < SOLIDS { self.ground } else { &self.solids }.patch(number % SOLIDS, self.survey)
    }

    #[inline]
    pub(super) fn site(&self, id: SiteId) -> &Site {
        &self.patch(id.patch as usize).sites[id.place as usize]
    }

    pub(super) fn each_patch(&self, area: &Bounds, mut visit: impl FnMut(&Patch)) {
        for (first, tree) in self.trees() {
            tree.each_meeting(area, |place| visit(self.patch(first + place)));
        }
    }

    pub(super) fn each_edge(&self, area: &Bounds, mut visit: impl FnMut(&Edge)) {
        self.each_patch(area, |patch| {
            patch.edges.iter().filter(|edge| edge.bounds().meets(area)).for_each(&mut visit)
        });
    }

    /// Whether a walker can go along a line.
    pub(super) fn is_clear(&self, line: &Edge) -> bool {
        self.keeps_clear(line, self.radius - SLACK)
    }

    #[inline]
    fn keeps_clear(&self, line: &Edge, distance: f64) -> bool {
        let (area, normal) =
            (line.bounds().grown(self.radius), (line.to - line.from).perp().normalize_or_zero());
        let is_near = |bounds: &Bounds| {
            bounds.meets(&area)
                && (bounds.centre() - line.from).dot(normal).abs()
                    <= bounds.size().dot(normal.abs()) / 2.0 + self.radius
        };
        let is_in_the_way = |edge: &Edge| is_near(&edge.bounds()) && edge.comes_within(line, distance);
        !self.trees().any(|(first, tree)| {
            tree.any(is_near, |place| self.patch(first + place).edges.iter().any(is_in_the_way))
        })
    }

    /// Whether a walker can stand at a point, with some slack left for the lines that leave it.
    pub(super) fn is_free(&self, point: DVec2) -> bool {
        self.keeps_clear(&Edge { from: point, to: point }, self.radius - SLACK / 2.0)
            && !self.survey.covers(point)
            && !self.pieces.iter().flatten().any(|piece| piece.holds(point))
    }

    #[inline]
    pub(super) fn links(&self, id: SiteId, part: Part) -> Rc<Links> {
        let (site, is_solid) = (self.site(id), id.patch as usize >= SOLIDS);
        let look = |walls: &Walls| {
            let range = self.ground.range().min(if is_solid { self.solids.range() } else { f64::INFINITY });
            View::from_corner(walls, &site.corner, part, range)
        };
        let among_solids = || Rc::new(Links::from_corner(self, &site.corner, &look(self)));
        let mut kept = site.links[part as usize].borrow_mut();
        let links = match kept.as_ref().filter(|links| links.radius == self.radius) {
            Some(links) => links,
            None if is_solid => kept.insert(among_solids()),
            None => {
                let bare = self.without_solids();
                let view = site.views[part as usize].get_or_init(|| {
                    let view = look(&bare);
                    self.ground.sightings.update(|count| count + view.sites.len());
                    Box::new(view)
                });
                let links = Links::from_corner(&bare, &site.corner, view);
                self.patch(id.patch as usize).rely_on(part, links.bounds);
                kept.insert(Rc::new(links))
            }
        };
        if is_solid
            || !self.has_solids()
            || !self.solids.tree.any(|bounds| bounds.meets(&links.field()), |_| true)
        {
            return links.clone();
        }
        self.own_links.borrow_mut().entry((id, part)).or_insert_with(among_solids).clone()
    }
}
