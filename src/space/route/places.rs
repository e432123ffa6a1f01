//! The places next to walls where a walker can stand, from the nearest to a point outward.
//!
//! The edge of the free space is made of lines beside edges and circles round corners. The nearest place of any part of
//! that space is the nearest point of one such curve, or a point where two of them cross.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use glam::DVec2;

use super::chart::Patch;
use super::outline::Edge;
use super::walls::Walls;
use crate::space::Bounds;
use crate::space::tree::Below;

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
    lines.chain(patch.sites.iter().map(|site| Curve::Circle(site.corner.at)))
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

    /// Lines are taken to have no ends. What does not cross gives points that are not finite.
    fn crossings(&self, other: &Curve, radius: f64) -> [DVec2; 2] {
        let chord = |centre: DVec2, middle: DVec2, along: DVec2| {
            let half = along.normalize() * (radius * radius - centre.distance_squared(middle)).sqrt();
            [middle + half, middle - half]
        };
        match (*self, *other) {
            (Curve::Line(one), Curve::Line(other)) => {
                let (way, theirs) = (one.to - one.from, other.to - other.from);
                [one.from + way * (other.from - one.from).perp_dot(theirs) / way.perp_dot(theirs), DVec2::NAN]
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
    /// One of the trees, and a node of it.
    Node(usize, usize),
    Curve(Curve),
    Place(DVec2),
}

pub struct Places<'a> {
    walls: &'a Walls<'a>,
    point: DVec2,
    /// Walls outside it are passed over.
    pub within: Option<Bounds>,
    items: Vec<Item>,
    /// By the bits of the least distance that each can lead to.
    open: BinaryHeap<Reverse<(u64, usize)>>,
    last: Option<DVec2>,
}

impl<'a> Places<'a> {
    pub fn new(walls: &'a Walls<'a>, point: DVec2) -> Places<'a> {
        let mut places =
            Places { walls, point, within: None, items: Vec::new(), open: BinaryHeap::new(), last: None };
        (0..walls.trees().count()).for_each(|tree| places.add(Item::Node(tree, 0), point));
        places
    }

    fn add(&mut self, item: Item, nearest: DVec2) {
        self.open.push(Reverse((nearest.distance(self.point).to_bits(), self.items.len())));
        self.items.push(item);
    }

    fn open_node(&mut self, which: usize, node: usize) {
        let (walls, point) = (self.walls, self.point);
        let Some((first, tree)) = walls.trees().nth(which) else { return };
        match tree.node(node) {
            (bounds, _) if self.within.is_some_and(|within| !within.meets(bounds)) => {}
            (_, Below::Branches(branches)) => {
                for branch in branches {
                    self.add(
                        Item::Node(which, branch),
                        tree.node(branch).0.grown(walls.radius).nearest(point),
                    );
                }
            }
            (_, Below::Item(place)) => {
                for curve in curves(walls.patch(first + place), walls.radius) {
                    self.add(Item::Curve(curve), curve.nearest(point, walls.radius));
                }
            }
        }
    }

    fn open_curve(&mut self, curve: Curve) {
        let (walls, radius) = (self.walls, self.walls.radius);
        let (bounds, nearest) = (curve.bounds(radius), curve.nearest(self.point, radius));
        self.add(Item::Place(nearest), nearest);
        walls.each_patch(&bounds.grown(radius), |patch| {
            for other in curves(patch, radius).filter(|other| other.bounds(radius).meets(&bounds)) {
                for place in curve.crossings(&other, radius) {
                    if bounds.holds(place) && other.bounds(radius).holds(place) {
                        self.add(Item::Place(place), place);
                    }
                }
            }
        });
    }
}

impl Iterator for Places<'_> {
    type Item = DVec2;

    fn next(&mut self) -> Option<DVec2> {
        loop {
            let Reverse((_, item)) = self.open.pop()?;
            match self.items[item] {
                Item::Node(tree, node) => self.open_node(tree, node),
                Item::Curve(curve) => self.open_curve(curve),
                Item::Place(place) => {
                    let is_new = self.last.replace(place).is_none_or(|last| last.distance(place) > 1e-9);
                    if is_new && self.walls.is_free(place) {
                        return Some(place);
                    }
                }
            }
        }
    }
}
