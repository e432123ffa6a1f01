//! A* over the visibility graph. A link is tested against the walls only when the search takes it.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::f64::consts::PI;
use std::rc::Rc;

use glam::DVec2;

use super::links::{Bend, End, Link, LinkState, Links, Tangent};
use super::marks::Marks;
use super::outline::Edge;
use super::pathfinder::{Pathfinder, VertexId};
use super::view::{View, ViewPart};
use crate::motion::heading;
use crate::space::Bounds;

/// On a huge map, a search that has seen this many pairs of corners moves on to the second heuristic weight.
const VISIBLE_PAIRS_BEFORE_WEIGHTING: usize = 600_000;
/// After that, the search moves on to the next weight each time that it has seen this many more.
const VISIBLE_PAIRS_PER_WEIGHT: usize = 100_000;
/// A greater weight finds a route sooner, but the route may be longer by that factor.
const HEURISTIC_WEIGHTS: [f64; 5] = [1.0, 1.05, 1.1, 1.25, 1.5];

/// What the search can do next from a node.
#[derive(Clone, Copy, PartialEq)]
enum Step {
    Finish,
    ExpandFar,
    Link(ViewPart, usize),
}

/// An entry of the open list. It packs an estimate of the route's total length, a node and a step into one
/// number. The lowest estimate sorts as the greatest.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct OpenEntry(Reverse<u128>);

impl OpenEntry {
    #[inline]
    fn new(estimate: f64, node_index: u32, step: Step) -> OpenEntry {
        let step = match step {
            Step::Finish => 0,
            Step::ExpandFar => 1,
            Step::Link(part, link_index) => 2 + 2 * link_index + part as usize,
        };
        OpenEntry(Reverse(u128::from(estimate.to_bits()) << 64 | u128::from(node_index) << 32 | step as u128))
    }

    #[inline]
    fn node_index(&self) -> u32 {
        (self.0.0 >> 32) as u32
    }

    #[inline]
    fn step(&self) -> Step {
        match self.0.0 as u32 as usize {
            0 => Step::Finish,
            1 => Step::ExpandFar,
            step => Step::Link([ViewPart::Near, ViewPart::Far][step % 2], step / 2 - 1),
        }
    }
}

/// How the search reached a bend. The first node is the start, which has no bend.
struct SearchNode {
    bend: Option<Bend>,
    links: Rc<Links>,
    far_links: Option<Rc<Links>>,
    /// A copy of `links.is_partly_blocked()`, which is faster to read.
    is_partly_blocked: bool,
    angle: f64,
    length: f64,
    /// The previous node, and the angle at which the route left that node.
    parent: (u32, f64),
    /// An earlier node at the same vertex.
    previous_at_vertex: Option<u32>,
}

impl SearchNode {
    #[inline]
    fn is_clockwise(&self) -> bool {
        self.bend.is_some_and(|bend| bend.is_clockwise)
    }

    #[inline]
    fn links(&self, part: ViewPart) -> &[Link] {
        let links = if part == ViewPart::Near { Some(&self.links) } else { self.far_links.as_ref() };
        links.map_or(&[], |links| links.for_direction(self.is_clockwise()))
    }
}

pub enum Outcome {
    Found(Vec<DVec2>),
    /// The search has visited everything that it can reach.
    Exhausted,
}

pub struct Search<'a> {
    pathfinder: &'a Pathfinder<'a>,
    start: DVec2,
    target: DVec2,
    /// The view from the target.
    target_view: Rc<View>,
    /// Whether the search leaves out the links that earlier searches found to lead nowhere. That never changes
    /// which route it finds.
    skips_dead_ends: bool,
    /// Whether the search may settle for a longer route. What it has seen then decides when, so it learns
    /// nothing from earlier searches.
    may_settle: bool,
    nodes: Vec<SearchNode>,
    marks: Marks<'a>,
    open: BinaryHeap<OpenEntry>,
    visible_count: usize,
    /// An index into `HEURISTIC_WEIGHTS`.
    weight_index: usize,
    /// Contains all the walls around the area that the search has visited.
    pub bounds: Bounds,
}

impl<'a> Search<'a> {
    /// Each end comes with the view from it. A search that `is_thorough` visits every bend that it can reach,
    /// which `reaches` needs.
    pub fn new(
        pathfinder: &'a Pathfinder<'a>,
        (start, view): (DVec2, &View),
        (target, target_view): (DVec2, Rc<View>),
        is_thorough: bool,
    ) -> Search<'a> {
        let links = Links::from_point(pathfinder, start, view);
        let may_settle = pathfinder.source.is_huge();
        let mut search = Search {
            pathfinder,
            start,
            target,
            target_view,
            skips_dead_ends: !is_thorough && !may_settle && !pathfinder.has_solids(),
            may_settle,
            nodes: Vec::with_capacity(1024),
            marks: Marks::new(pathfinder),
            open: BinaryHeap::with_capacity(256),
            visible_count: 0,
            weight_index: 0,
            bounds: links.bounds,
        };
        search.nodes.push(SearchNode {
            bend: None,
            links: Rc::new(links),
            is_partly_blocked: false,
            far_links: None,
            angle: 0.0,
            length: 0.0,
            parent: (0, 0.0),
            previous_at_vertex: None,
        });
        search.enqueue_links(0, ViewPart::Near);
        search
    }

    /// Returns the route's length up to the end of a tangent that leaves a node, or `None` if the walker
    /// cannot get around the corner to that tangent.
    #[inline]
    fn length_via(&self, node: &SearchNode, exit_angle: f64, length: f64) -> Option<f64> {
        let swept_angle = exit_angle - node.angle;
        let is_clockwise = node.is_clockwise();
        (swept_angle >= -1e-9
            && (!node.is_partly_blocked || node.links.can_turn_between(is_clockwise, node.angle, exit_angle)))
        .then(|| node.length + swept_angle.max(0.0) * self.pathfinder.radius + length)
    }

    #[inline]
    fn nodes_at(&self, vertex: VertexId) -> impl Iterator<Item = (u32, &SearchNode)> {
        let indices = std::iter::successors(self.marks.get(vertex).latest, |it| {
            self.nodes[*it as usize].previous_at_vertex
        });
        indices.map(|node_index| (node_index, &self.nodes[node_index as usize]))
    }

    /// Returns whether a shorter route is known to lead to this angle of a bend, going either way around it.
    #[inline]
    fn has_shorter_route(&self, bend: Bend, angle: f64, length: f64) -> bool {
        let mark = self.marks.get(bend.vertex);
        // With a weighted heuristic, the shorter route may not be taken first, so it must not prune anything.
        self.weight_index == 0
            && mark.length + (mark.angle - bend.absolute(angle)).abs() * self.pathfinder.radius
                < length - 1e-7
    }

    /// Returns whether a route that is no longer has already reached this angle of the bend.
    #[inline(always)]
    fn is_dominated(&self, bend: Bend, angle: f64, length: f64) -> bool {
        // With a weighted heuristic, bends are not reopened.
        let allowance = if self.weight_index > 0 { f64::MAX } else { 1e-9 };
        let mut same_way =
            self.nodes_at(bend.vertex).filter(|(_, other)| other.is_clockwise() == bend.is_clockwise);
        self.has_shorter_route(bend, angle, length)
            || same_way.any(|(_, other)| {
                other.length + (other.angle - angle).abs() * self.pathfinder.radius
                    <= length + if other.angle <= angle + 1e-9 { allowance } else { 1e-9 }
                    && (!other.is_partly_blocked
                        || other.links.can_turn_between(bend.is_clockwise, other.angle, angle))
            })
    }

    /// Returns the estimated total length of a route that takes `link`.
    #[inline]
    fn estimate(&self, length: f64, link: &Link) -> f64 {
        length + link.end.distance(self.target) * HEURISTIC_WEIGHTS[self.weight_index]
    }

    /// Returns a lower bound on the estimate of any link through an opening of a corner's near view.
    fn estimate_through(&self, node: &SearchNode, opening: &Edge) -> f64 {
        let corner = node.links.from;
        let along = opening.to - opening.from;
        let target = self.target;
        // The shortest path that touches the opening's line does so in the ratio of the two points' distances
        // from that line.
        let [own, theirs] = [corner, target].map(|point| along.perp_dot(point - opening.from).abs());
        let via = opening.nearest(corner.lerp(target, own / (own + theirs)));
        let extra = match self.weight_index {
            0 => 0.0,
            weight_index => {
                (HEURISTIC_WEIGHTS[weight_index] - 1.0) * opening.nearest(target).distance(target)
            }
        };
        (node.length + corner.distance(via) + via.distance(target) + extra - 4.0 * self.pathfinder.radius)
            .max(0.0)
    }

    fn is_clear(&self, node: &SearchNode, link: &Link) -> bool {
        let end_at = |bend: Bend| End::Corner(&self.pathfinder.vertex(bend.vertex).corner, bend.is_clockwise);
        let tangent = Tangent::new(
            node.bend.map_or(End::Point(self.start), end_at),
            end_at(link.to),
            self.pathfinder.radius,
        );
        tangent.is_some_and(|tangent| self.pathfinder.is_clear(&tangent.line))
    }

    /// Returns whether the corner at the end of a link is in the target's view.
    #[inline]
    fn sees_target(&self, link: &Link) -> bool {
        self.target_view.bounds.grown(self.pathfinder.radius).contains(link.end)
            && self.target_view.vertices.binary_search(&link.to.vertex).is_ok()
    }

    fn enqueue_links(&mut self, node_index: u32, part: ViewPart) {
        let node = &self.nodes[node_index as usize];
        let links = if part == ViewPart::Near { Some(&node.links) } else { node.far_links.as_ref() };
        let dead_end = LinkState::DeadEnd(self.pathfinder.static_graph.change_count);
        for (link_index, link) in
            links.into_iter().flat_map(|it| it.onward(node.is_clockwise(), node.angle)).enumerate()
        {
            let angle = link.angles[1];
            let state = link.state.get();
            let leads_nowhere = state == dead_end && self.skips_dead_ends && !self.sees_target(link);
            if state != LinkState::Blocked
                && !leads_nowhere
                && let Some(length) = self.length_via(node, link.angles[0], link.length)
                && !self.is_dominated(link.to, angle, length)
            {
                if matches!(state, LinkState::ClearAround | LinkState::DeadEnd(_)) && !self.may_settle {
                    self.marks.get_mut(link.to.vertex).note_route(length, link.to.absolute(angle));
                }
                self.open.push(OpenEntry::new(
                    self.estimate(length, link),
                    node_index,
                    Step::Link(part, link_index),
                ));
            }
        }
        if node.far_links.is_none() && node.bend.is_some() {
            let estimates = node.links.openings().iter().map(|opening| self.estimate_through(node, opening));
            self.open.extend(
                estimates
                    .reduce(f64::min)
                    .map(|estimate| OpenEntry::new(estimate, node_index, Step::ExpandFar)),
            );
        }
    }

    /// Returns the route's total length and the tangent from a node to a point, which may not be clear.
    fn final_tangent(&self, node_index: u32, point: DVec2) -> Option<(f64, Tangent)> {
        let node = &self.nodes[node_index as usize];
        let from = End::Corner(&self.pathfinder.vertex(node.bend?.vertex).corner, node.bend?.is_clockwise);
        let tangent = Tangent::new(from, End::Point(point), self.pathfinder.radius)?;
        self.length_via(node, tangent.angles[0], tangent.length).map(|length| (length, tangent))
    }

    /// Advances the search to one more bend.
    pub fn step(&mut self) -> Option<Outcome> {
        loop {
            let Some(entry) = self.open.pop() else { return Some(Outcome::Exhausted) };
            let node_index = entry.node_index();
            let node = &self.nodes[entry.node_index() as usize];
            let link = match entry.step() {
                Step::Link(part, link_index) => &node.links(part)[link_index],
                Step::ExpandFar => {
                    let links = self.pathfinder.links(node.bend?, node.angle, ViewPart::Far);
                    self.note_links(&links);
                    self.nodes[node_index as usize].far_links = Some(links);
                    self.enqueue_links(node_index, ViewPart::Far);
                    return None;
                }
                Step::Finish => {
                    let (_, tangent) = self.final_tangent(node_index, self.target)?;
                    if !self.pathfinder.is_clear(&tangent.line) {
                        continue;
                    }
                    return Some(Outcome::Found(self.build_route(
                        node_index,
                        tangent.angles[0],
                        self.target,
                    )));
                }
            };
            let bend = link.to;
            let [exit_angle, angle] = link.angles;
            let length = self.length_via(node, link.angles[0], link.length)?;
            if self.is_dominated(bend, angle, length) {
                continue;
            }
            if link.state.get() == LinkState::Untested {
                let is_clear = self.is_clear(node, link);
                link.state.set(if is_clear { LinkState::Clear } else { LinkState::Blocked });
            }
            if link.state.get() != LinkState::Blocked {
                let sees_target = self.sees_target(link);
                let links = self.pathfinder.links(bend, angle, ViewPart::Near);
                let mark = self.marks.get_mut(bend.vertex);
                let new = self.nodes.len() as u32;
                let previous_at_vertex = mark.latest.replace(new);
                if !links.is_partly_blocked() {
                    let is_dead_end =
                        !self.pathfinder.has_solids() && links.is_dead_end(bend.is_clockwise, angle);
                    let dead_end = LinkState::DeadEnd(self.pathfinder.static_graph.change_count);
                    link.state.set(if is_dead_end { dead_end } else { LinkState::ClearAround });
                    mark.note_route(length, bend.absolute(angle));
                }
                self.note_links(&links);
                let parent = (node_index, exit_angle);
                self.nodes.push(SearchNode {
                    bend: Some(bend),
                    is_partly_blocked: links.is_partly_blocked(),
                    links,
                    far_links: None,
                    angle,
                    length,
                    parent,
                    previous_at_vertex,
                });
                self.enqueue_links(new, ViewPart::Near);
                let last = sees_target.then(|| self.final_tangent(new, self.target)).flatten();
                self.open.extend(last.map(|(length, _)| OpenEntry::new(length, new, Step::Finish)));
                self.raise_weight_if_slow();
                return None;
            }
        }
    }

    /// Returns whether the search has left nothing out.
    pub fn is_thorough(&self) -> bool {
        !self.skips_dead_ends
    }

    #[inline]
    fn note_links(&mut self, links: &Links) {
        if self.is_thorough() {
            self.bounds = self.bounds.union(links.bounds);
            self.visible_count += links.visible_count;
        }
    }

    fn raise_weight_if_slow(&mut self) {
        let threshold = VISIBLE_PAIRS_BEFORE_WEIGHTING + self.weight_index * VISIBLE_PAIRS_PER_WEIGHT;
        if self.weight_index + 1 < HEURISTIC_WEIGHTS.len()
            && self.visible_count > threshold
            && self.may_settle
        {
            self.weight_index += 1;
            self.open.retain(|entry| entry.step() == Step::Finish);
            for node_index in 0..self.nodes.len() as u32 {
                [ViewPart::Near, ViewPart::Far]
                    .into_iter()
                    .for_each(|part| self.enqueue_links(node_index, part));
            }
        }
    }

    /// Returns whether a route leads to a point. The search must be thorough and exhausted, and `view` is the
    /// view from the point.
    pub fn reaches(&self, point: DVec2, view: &View) -> bool {
        let nodes = view.vertices.iter().flat_map(|vertex| self.nodes_at(*vertex));
        let mut tangents = nodes.filter_map(|(node_index, _)| self.final_tangent(node_index, point));
        self.bounds.grown(1.0).contains(point)
            && (self.pathfinder.is_clear(&Edge { from: self.start, to: point })
                || tangents.any(|(_, tangent)| self.pathfinder.is_clear(&tangent.line)))
    }

    /// Returns the route that leaves a node at `exit_angle` and goes to `end`. The route goes around each
    /// bend in short lines that touch the bend's circle.
    fn build_route(&self, mut node_index: u32, mut exit_angle: f64, end: DVec2) -> Vec<DVec2> {
        let mut points = vec![end];
        let radius = self.pathfinder.radius;
        while let SearchNode { bend: Some(bend), angle: entry_angle, parent, .. } =
            self.nodes[node_index as usize]
        {
            let corner = &self.pathfinder.vertex(bend.vertex).corner;
            let sign = if bend.is_clockwise { 1.0 } else { -1.0 };
            let parts = ((exit_angle - entry_angle) / if radius < 0.01 { PI / 2.0 } else { PI / 12.0 }
                - 1e-6)
                .ceil()
                .max(1.0);
            let angle_step = (exit_angle - entry_angle) / parts;
            let outward = -(corner.sides[0] + corner.sides[1]).normalize_or_zero();
            let to_point = outward * radius / libm::cos(angle_step / 2.0);
            let angles =
                (0..parts as u32).map(|part| sign * (exit_angle - (f64::from(part) + 0.5) * angle_step));
            // A route that only touches a corner needs no point there.
            let angles = angles.filter(|_| angle_step > 1e-9);
            points.extend(angles.map(|angle| corner.at + heading(angle).rotate(to_point)));
            (node_index, exit_angle) = parent;
        }
        points.push(self.start);
        points.reverse();
        points
    }
}
