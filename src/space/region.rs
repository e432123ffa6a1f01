//! Walkable space as polygons: the walk area, less the walls, less a walker's clearance.

use geo::orient::Direction;
use geo::{BooleanOps, Coord, LineString, MultiPolygon, Orient, Polygon, unary_union};
use glam::DVec2;

use super::convex::nearest_on;
use super::{Bounds, Convex, Grid, SKIN};

/// Outlines with holes, none of which cross.
pub type Region = MultiPolygon;

pub fn polygon(outline: &[DVec2]) -> Polygon {
    Polygon::new(outline.iter().map(|point| Coord { x: point.x, y: point.y }).collect(), Vec::new())
}

/// A ring's corners, without the repeat of the first.
pub fn points_of(ring: &LineString) -> Vec<DVec2> {
    let open = &ring.0[..ring.0.len().saturating_sub(1).max(ring.0.len().min(1))];
    open.iter().map(|corner| DVec2::new(corner.x, corner.y)).collect()
}

pub fn rings(shape: &Polygon) -> impl Iterator<Item = Vec<DVec2>> + '_ {
    std::iter::once(shape.exterior()).chain(shape.interiors()).map(points_of)
}

fn edges(shape: &Polygon) -> impl Iterator<Item = (DVec2, DVec2)> + '_ {
    let lines = std::iter::once(shape.exterior()).chain(shape.interiors()).flat_map(LineString::lines);
    lines.map(|line| (DVec2::new(line.start.x, line.start.y), DVec2::new(line.end.x, line.end.y)))
}

/// The point on the edge of `shape` nearest to `point`.
pub fn nearest_edge(shape: &Polygon, point: DVec2) -> DVec2 {
    let candidates = edges(shape).map(|(from, to)| nearest_on(from, to, point));
    candidates.min_by(|a, b| a.distance_squared(point).total_cmp(&b.distance_squared(point))).unwrap_or(point)
}

/// An outline as a region, with each of its loops filled if it crosses itself.
pub fn tidy(outline: &[DVec2]) -> Region {
    polygon(outline).union(&Region::empty())
}

pub fn without(region: &impl BooleanOps<Scalar = f64>, walls: impl IntoIterator<Item = Convex>) -> Region {
    let walls: Vec<Polygon> = walls.into_iter().map(|wall| polygon(wall.corners())).collect();
    region.difference(&unary_union(&walls))
}

/// The union of the polygons that a game says may be walked in.
#[derive(Clone)]
pub struct Area {
    region: Region,
    /// The inside is to the right of each, on screen.
    edges: Vec<Convex>,
    index: Grid<u32>,
}

impl Area {
    /// `before`, with one more outline and its holes.
    pub fn new(before: Option<&Area>, outline: &[DVec2], holes: &[Vec<DVec2>]) -> Area {
        let added = holes.iter().fold(tidy(outline), |rest, hole| rest.difference(&polygon(hole)));
        let region = before.map_or(added.clone(), |before| before.region.union(&added));
        let region = region.orient(Direction::Default);
        let edges: Vec<Convex> =
            region.iter().flat_map(edges).map(|(from, to)| Convex::segment(from, to)).collect();
        let mut index = Grid::default();
        (0..).zip(&edges).for_each(|(key, edge)| index.put(key, edge.bounds()));
        Area { region, edges, index }
    }

    pub fn bounds(&self) -> Bounds {
        Bounds::around(self.edges.iter().map(|edge| edge.corners()[0]))
    }

    pub fn is_empty(&self) -> bool {
        self.edges.is_empty()
    }

    /// Each with the unit normal that points into the area.
    pub fn edges_near(&self, place: &Bounds) -> impl Iterator<Item = (&Convex, DVec2)> {
        let edges = self.index.meeting(place).into_iter().map(|key| &self.edges[key as usize]);
        edges.filter_map(|edge| Some((edge, -edge.normals().next()?)))
    }

    pub fn outlines(&self) -> impl Iterator<Item = Vec<DVec2>> + '_ {
        self.region.iter().flat_map(rings)
    }
}

/// Where the middle of a walker of this `radius` may be. With no `area`, `frame` stands in for everywhere.
pub fn walkable(area: Option<&Area>, frame: Bounds, walls: &[Convex], radius: f64) -> Region {
    if radius == 0.0 {
        // Slanted walls that abut are not in line to the last bit, and would leave cracks.
        let upright =
            |wall: &Convex| wall.corners().len() == 4 && wall.normals().all(|n| n.x == 0.0 || n.y == 0.0);
        let sealed = walls.iter().map(|wall| if upright(wall) { wall.clone() } else { wall.grown(1e-3) });
        return area.map_or_else(
            || without(&polygon(&frame.corners()), sealed.clone()),
            |area| without(&area.region, sealed.clone()),
        );
    }
    // A gap exactly as wide as the walker lets it through.
    let clearance = (radius - frame.size().max_element() * 4e-9 - SKIN).max(radius / 2.0);
    let grown =
        walls.iter().chain(area.iter().flat_map(|area| &area.edges)).map(|wall| wall.grown(clearance));
    match area {
        Some(area) => without(&area.region, grown),
        None => without(&polygon(&frame.corners()), grown),
    }
}
