//! Walkable space as triangles, which tell what can be seen from where.

use std::cell::OnceCell;

use glam::DVec2;
use rustc_hash::FxHashMap;
use spade::{ConstrainedDelaunayTriangulation, Point2, Triangulation, mitigate_underflow};

use super::convex::nearest_on;
use super::region::{Region, nearest_edge, rings};
use super::{Bounds, Grid};

/// A place this near the edge of walkable space is on it. Polygon clipping rounds by less.
pub const ON_EDGE: f64 = 1e-4;

#[derive(Clone, Copy)]
struct Triangle {
    /// Clockwise on screen.
    points: [DVec2; 3],
    /// Across the edge from each point to the next: the triangle there, and the same edge in it.
    beyond: [Option<(u32, u8)>; 3],
    /// The corner at each point, if routes can bend round it.
    corners: [Option<u32>; 3],
    island: u32,
}

/// A tip of wall that juts into walkable space.
#[derive(Clone, Copy)]
pub struct Corner {
    pub at: DVec2,
    /// The far ends of the two edges that meet here.
    pub sides: [DVec2; 2],
}

impl Corner {
    /// Whether a line to `point` grazes the wall here. Shortest routes are made of such lines alone.
    pub fn grazes(&self, point: DVec2) -> bool {
        let line = point - self.at;
        let [a, b] = self.sides.map(|side| side - self.at);
        let product = line.perp_dot(a) * line.perp_dot(b);
        product >= 0.0 || -product <= 1e-6 * line.length_squared() * a.length() * b.length()
    }
}

/// A point in walkable space, just inside its triangle.
#[derive(Clone, Copy)]
pub struct Foothold {
    /// Where it really is.
    pub at: DVec2,
    pub inside: DVec2,
    pub triangle: u32,
    pub island: u32,
}

/// The view between two rays from an eye, given by a point on each.
pub struct Wedge {
    eye: DVec2,
    first: DVec2,
    last: DVec2,
}

impl Wedge {
    pub fn holds(&self, point: DVec2) -> bool {
        turn(self.eye, self.first, point) >= 0.0 && turn(self.eye, point, self.last) >= 0.0
    }
}

fn turn(eye: DVec2, a: DVec2, b: DVec2) -> f64 {
    (a - eye).perp_dot(b - eye)
}

pub struct Mesh {
    pub(super) region: Region,
    triangles: Vec<Triangle>,
    index: Grid<u32>,
    pub(super) corners: Vec<Corner>,
    /// The triangles round each corner, with the corner's place in each.
    fans: Vec<Vec<(u32, u8)>>,
    neighbours: Vec<OnceCell<Vec<u32>>>,
}

impl Mesh {
    pub fn new(region: Region) -> Mesh {
        let mut triangles = Vec::new();
        (0..).zip(&region).for_each(|(island, shape)| triangulate(shape, island, &mut triangles));
        let mut index = Grid::default();
        (0..).zip(&triangles).for_each(|(key, triangle)| index.put(key, Bounds::around(triangle.points)));
        let mut mesh = Mesh { region, triangles, index, corners: vec![], fans: vec![], neighbours: vec![] };
        for triangle in 0..mesh.triangles.len() as u32 {
            (0..3).for_each(|place| mesh.find_corner(triangle, place));
        }
        mesh
    }

    pub fn triangles(&self) -> impl Iterator<Item = [DVec2; 3]> + '_ {
        self.triangles.iter().map(|triangle| triangle.points)
    }

    /// Walks round a point from one wall to the next. Where two walls touch at a corner, each side is
    /// a fan of its own, so nothing passes between them.
    fn find_corner(&mut self, start: u32, place: u8) {
        let first = self.triangles[start as usize];
        if first.beyond[usize::from(place)].is_some() {
            return;
        }
        let (mut fan, mut here) = (Vec::new(), (start, place));
        let end = loop {
            fan.push(here);
            let (triangle, back) = (&self.triangles[here.0 as usize], usize::from(here.1 + 2) % 3);
            match triangle.beyond[back] {
                Some(next) => here = next,
                None => break triangle.points[back],
            }
        };
        let (at, begin) = (first.points[usize::from(place)], first.points[usize::from(place + 1) % 3]);
        if turn(at, begin, end) < 0.0 {
            for (triangle, place) in &fan {
                self.triangles[*triangle as usize].corners[usize::from(*place)] =
                    Some(self.corners.len() as u32);
            }
            self.corners.push(Corner { at, sides: [begin, end] });
            self.fans.push(fan);
            self.neighbours.push(OnceCell::new());
        }
    }

    /// The foothold within `slack` of `point`, on one island if that is given.
    pub(super) fn foothold(&self, point: DVec2, slack: f64, island: Option<u32>) -> Option<Foothold> {
        let near = self.index.meeting(&Bounds::around([point]).grown(slack));
        let candidates = near.into_iter().filter_map(|key| {
            let Triangle { points: [a, b, c], island: on, .. } = self.triangles[key as usize];
            let edges = [(a, b), (b, c), (c, a)];
            let on_edges = edges.map(|(from, to)| nearest_on(from, to, point));
            let at = if edges.iter().all(|(from, to)| turn(*from, *to, point) >= 0.0) {
                point
            } else {
                on_edges.into_iter().min_by(|p, q| p.distance(point).total_cmp(&q.distance(point)))?
            };
            let inside = at.lerp((a + b + c) / 3.0, 1e-8);
            let fits = at.distance(point) <= slack && island.is_none_or(|island| island == on);
            fits.then_some((at.distance(point), Foothold { at: point, inside, triangle: key, island: on }))
        });
        candidates.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, foothold)| foothold)
    }

    /// The foothold nearest to `point`, however far, on one island if that is given.
    pub(super) fn nearest(&self, point: DVec2, island: Option<u32>) -> Option<Foothold> {
        self.foothold(point, ON_EDGE, island).or_else(|| {
            let shapes =
                (0..).zip(&self.region).filter(|(index, _)| island.is_none_or(|island| island == *index));
            let edges = shapes.map(|(index, shape)| (index, nearest_edge(shape, point)));
            let (island, edge) = edges.min_by(|a, b| a.1.distance(point).total_cmp(&b.1.distance(point)))?;
            self.foothold(edge, ON_EDGE, Some(island)).map(|foothold| self.clear_of_pinch(foothold))
        })
    }

    /// Where two walls touch at a corner, a place is on both sides. This one is then moved to its own side.
    fn clear_of_pinch(&self, foothold: Foothold) -> Foothold {
        let points = self.triangles[foothold.triangle as usize].points;
        let inward = (points.into_iter().sum::<DVec2>() / 3.0 - foothold.at).clamp_length_max(5.0 * ON_EDGE);
        let is_corner = points.iter().any(|point| point.distance(foothold.at) <= ON_EDGE);
        let pinched = is_corner && self.foothold(foothold.at - inward, 0.0, None).is_some();
        let at = foothold.at + inward;
        if pinched { Foothold { at, inside: at, ..foothold } } else { foothold }
    }

    /// Spreads the view from `eye` out through the given edges of triangles, and reports each
    /// triangle that it enters and each corner that it reaches.
    fn spread(
        &self,
        eye: DVec2,
        edges: impl Iterator<Item = (u32, u8)>,
        mut enter: impl FnMut(u32, &Wedge),
    ) -> Vec<u32> {
        let (mut seen, mut open) = (Vec::new(), Vec::new());
        for (key, edge) in edges {
            let triangle = &self.triangles[key as usize];
            let (from, to) = (usize::from(edge), usize::from(edge + 1) % 3);
            seen.extend([triangle.corners[from], triangle.corners[to]].into_iter().flatten());
            open.push((triangle.beyond[from], triangle.points[from], triangle.points[to]));
        }
        while let Some((beyond, first, last)) = open.pop() {
            let Some((key, edge)) = beyond.filter(|_| turn(eye, first, last) > 0.0) else { continue };
            let (triangle, wedge) = (&self.triangles[key as usize], Wedge { eye, first, last });
            enter(key, &wedge);
            let (near, far) = (usize::from(edge + 1) % 3, usize::from(edge + 2) % 3);
            let tip = triangle.points[far];
            if turn(eye, first, tip) < 0.0 {
                open.push((triangle.beyond[far], first, last));
            } else if turn(eye, tip, last) < 0.0 {
                open.push((triangle.beyond[near], first, last));
            } else {
                seen.extend(triangle.corners[far]);
                open.extend([(triangle.beyond[near], first, tip), (triangle.beyond[far], tip, last)]);
            }
        }
        seen.sort_unstable();
        seen.dedup();
        seen.retain(|corner| self.corners[*corner as usize].grazes(eye));
        seen
    }

    /// The corners that a route from `from` could bend round first.
    pub(super) fn view(&self, from: &Foothold, enter: impl FnMut(u32, &Wedge)) -> Vec<u32> {
        self.spread(from.inside, (0..3).map(|edge| (from.triangle, edge)), enter)
    }

    /// The corners that a route could bend round after this one. They are found when first needed.
    pub(super) fn neighbours(&self, corner: u32) -> &[u32] {
        self.neighbours[corner as usize].get_or_init(|| {
            let here = &self.corners[corner as usize];
            let edges = self.fans[corner as usize].iter().map(|(key, place)| (*key, (place + 1) % 3));
            let mut seen = self.spread(here.at, edges, |_, _| {});
            seen.retain(|other| here.grazes(self.corners[*other as usize].at));
            seen
        })
    }
}

fn triangulate(shape: &geo::Polygon, island: u32, triangles: &mut Vec<Triangle>) {
    let mut keys = FxHashMap::default();
    let (mut points, mut walls) = (Vec::new(), Vec::new());
    for ring in rings(shape) {
        let mut key_of = |point: &DVec2| {
            *keys.entry((*point + 0.0).to_array().map(f64::to_bits)).or_insert_with(|| {
                points.push(mitigate_underflow(Point2::new(point.x, point.y)));
                points.len() - 1
            })
        };
        let ring: Vec<usize> = ring.iter().map(&mut key_of).collect();
        walls.extend(
            ring.iter().zip(ring.iter().cycle().skip(1)).filter(|(a, b)| a != b).map(|(a, b)| [*a, *b]),
        );
    }
    let Ok(all) = ConstrainedDelaunayTriangulation::<Point2<f64>>::try_bulk_load_cdt(points, walls, |_| {})
    else {
        return;
    };

    // Coming from outside, every wall crossed leads in or out again.
    let mut walkable = vec![None; all.num_all_faces()];
    let mut open: Vec<_> = all.convex_hull().map(|edge| (edge, false)).collect();
    while let Some((edge, from_inside)) = open.pop() {
        let Some(face) = edge.rev().face().as_inner().filter(|face| walkable[face.index()].is_none()) else {
            continue;
        };
        let inside = from_inside != edge.is_constraint_edge();
        walkable[face.index()] = Some(inside);
        open.extend(face.adjacent_edges().map(|edge| (edge, inside)));
    }

    let faces: Vec<_> = all.inner_faces().filter(|face| walkable[face.index()] == Some(true)).collect();
    let mut edge_at = vec![None; all.num_directed_edges()];
    for (key, face) in (triangles.len() as u32..).zip(&faces) {
        (0..).zip(face.adjacent_edges()).for_each(|(place, edge)| edge_at[edge.index()] = Some((key, place)));
    }
    triangles.extend(faces.iter().map(|face| {
        let edges = face.adjacent_edges();
        Triangle {
            points: edges.map(|edge| DVec2::new(edge.from().position().x, edge.from().position().y)),
            beyond: edges.map(|edge| edge_at[edge.rev().index()]),
            corners: [None; 3],
            island,
        }
    }));
}
