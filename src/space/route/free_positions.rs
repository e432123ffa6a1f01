//! Lists the positions next to walls where a walker can stand, nearest to a given point first.
//!
//! The boundary of the free space consists of lines beside edges and circles around corners. The nearest
//! position in any part of that space is the nearest point of one such curve, or a point where two curves
//! cross.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use glam::DVec2;

use super::graph::Patch;
use super::outline::Edge;
use super::pathfinder::Pathfinder;
use crate::space::Bounds;
use crate::space::bvh::NodeKind;

#[derive(Clone, Copy)]
enum Curve {
    Line(Edge),
    Circle(DVec2),
}

fn curves(patch: &Patch, radius: f64) -> impl Iterator<Item = Curve> {
    let lines = patch.edges.iter().map(move |Edge { from, to }| {
        let out = (*from - *to).perp().normalize_or_zero() * radius;
        Curve::Line(Edge { from: *from + out, to: *to + out })
    });
    lines.chain(patch.vertices.iter().map(|site| Curve::Circle(site.corner.at)))
}

impl Curve {
    fn bounds(&self, radius: f64) -> Bounds {
        match self {
            Curve::Line(line) => line.bounds().grown(1e-7),
            Curve::Circle(centre) => Bounds::around([*centre]).grown(radius),
        }
    }

    fn nearest(&self, point: DVec2, radius: f64) -> DVec2 {
        match self {
            Curve::Line(line) => line.nearest(point),
            Curve::Circle(centre) => *centre + (point - *centre).normalize_or(DVec2::X) * radius,
        }
    }

    /// Treats lines as infinite. Where there is no crossing, the returned point is not finite.
    fn crossings(&self, other: &Curve, radius: f64) -> [DVec2; 2] {
        let chord = |centre: DVec2, middle: DVec2, along: DVec2| {
            let half = along.normalize() * (radius * radius - centre.distance_squared(middle)).sqrt();
            [middle + half, middle - half]
        };
        match (*self, *other) {
            (Curve::Line(one), Curve::Line(other)) => {
                let direction = one.to - one.from;
                let other_direction = other.to - other.from;
                [
                    one.from
                        + direction * (other.from - one.from).perp_dot(other_direction)
                            / direction.perp_dot(other_direction),
                    DVec2::NAN,
                ]
            }
            (Curve::Line(line), Curve::Circle(centre)) | (Curve::Circle(centre), Curve::Line(line)) => chord(
                centre,
                line.from + (centre - line.from).project_onto(line.to - line.from),
                line.to - line.from,
            ),
            (Curve::Circle(one), Curve::Circle(other)) => {
                chord(one, one.midpoint(other), (other - one).perp())
            }
        }
    }
}

#[derive(Clone, Copy)]
enum Item {
    /// The index of a tree, and the index of a node in that tree.
    Node(usize, usize),
    Curve(Curve),
    Position(DVec2),
}

pub struct FreePositions<'a> {
    pathfinder: &'a Pathfinder<'a>,
    point: DVec2,
    /// Walls outside this box are skipped.
    pub within: Option<Bounds>,
    items: Vec<Item>,
    /// Indices into `items`, ordered by the bits of a lower bound on each item's distance.
    open: BinaryHeap<Reverse<(u64, usize)>>,
    last: Option<DVec2>,
}

impl<'a> FreePositions<'a> {
    pub fn new(pathfinder: &'a Pathfinder<'a>, point: DVec2) -> FreePositions<'a> {
        let mut positions = FreePositions {
            pathfinder,
            point,
            within: None,
            items: Vec::new(),
            open: BinaryHeap::new(),
            last: None,
        };
        (0..pathfinder.trees().count()).for_each(|tree| positions.add(Item::Node(tree, 0), point));
        positions
    }

    fn add(&mut self, item: Item, nearest: DVec2) {
        self.open.push(Reverse((nearest.distance(self.point).to_bits(), self.items.len())));
        self.items.push(item);
    }

    fn expand_node(&mut self, tree_index: usize, node: usize) {
        let pathfinder = self.pathfinder;
        let point = self.point;
        let Some((first, tree)) = pathfinder.trees().nth(tree_index) else { return };
        match tree.node(node) {
            (bounds, _) if self.within.is_some_and(|within| !within.intersects(bounds)) => {}
            (_, NodeKind::Children(branches)) => {
                for branch in branches {
                    self.add(
                        Item::Node(tree_index, branch),
                        tree.node(branch).0.grown(pathfinder.radius).nearest(point),
                    );
                }
            }
            (_, NodeKind::Item(index)) => {
                for curve in curves(pathfinder.patch(first + index), pathfinder.radius) {
                    self.add(Item::Curve(curve), curve.nearest(point, pathfinder.radius));
                }
            }
        }
    }

    fn expand_curve(&mut self, curve: Curve) {
        let pathfinder = self.pathfinder;
        let radius = self.pathfinder.radius;
        let bounds = curve.bounds(radius);
        let nearest = curve.nearest(self.point, radius);
        self.add(Item::Position(nearest), nearest);
        pathfinder.each_patch(&bounds.grown(radius), |patch| {
            for other in curves(patch, radius).filter(|other| other.bounds(radius).intersects(&bounds)) {
                for position in curve.crossings(&other, radius) {
                    if bounds.contains(position) && other.bounds(radius).contains(position) {
                        self.add(Item::Position(position), position);
                    }
                }
            }
        });
    }
}

impl Iterator for FreePositions<'_> {
    type Item = DVec2;

    fn next(&mut self) -> Option<DVec2> {
        loop {
            let Reverse((_, item)) = self.open.pop()?;
            match self.items[item] {
                Item::Node(tree, node) => self.expand_node(tree, node),
                Item::Curve(curve) => self.expand_curve(curve),
                Item::Position(position) => {
                    let is_new =
                        self.last.replace(position).is_none_or(|last| last.distance(position) > 1e-9);
                    if is_new && self.pathfinder.is_free(position) {
                        return Some(position);
                    }
                }
            }
        }
    }
}
