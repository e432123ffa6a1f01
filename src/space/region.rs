//! Polygons with holes, and the walk area that is made of such polygons.

use geo::orient::Direction;
use geo::{BooleanOps, Coord, LineString, MultiPolygon, Orient, Polygon};
use glam::DVec2;

use super::{Bounds, Convex, Edge, Grid, WallOutline};

/// Polygons with holes, whose outlines do not cross.
pub type Region = MultiPolygon;

pub fn polygon(outline: &[DVec2]) -> Polygon {
    Polygon::new(outline.iter().map(|point| Coord { x: point.x, y: point.y }).collect(), Vec::new())
}

/// Returns a ring's corners, without repeating the first corner at the end.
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

/// Converts an outline to a region. If the outline crosses itself, each of its loops is filled.
pub fn fill_outline(outline: &[DVec2]) -> Region {
    polygon(outline).union(&Region::empty())
}

/// The union of the polygons that a game has declared walkable.
#[derive(Clone)]
pub struct WalkArea {
    region: Region,
    /// On screen, the inside of the area is to the right of each edge.
    edges: Vec<Convex>,
    index: Grid<u32>,
}

impl WalkArea {
    /// Returns the union of `before` and one more outline with holes.
    pub fn new(before: Option<&WalkArea>, outline: &[DVec2], holes: &[Vec<DVec2>]) -> WalkArea {
        let added = holes.iter().fold(fill_outline(outline), |rest, hole| rest.difference(&polygon(hole)));
        let region = before.map_or(added.clone(), |before| before.region.union(&added));
        let region = region.orient(Direction::Default);
        let edges: Vec<Convex> =
            region.iter().flat_map(edges).map(|(from, to)| Convex::segment(from, to)).collect();
        let mut index = Grid::default();
        (0..).zip(&edges).for_each(|(key, edge)| index.insert(key, edge.bounds()));
        WalkArea { region, edges, index }
    }

    pub fn contains(&self, point: DVec2) -> bool {
        geo::Intersects::intersects(&self.region, &Coord { x: point.x, y: point.y })
    }

    /// Returns everything outside the area as the outline of a wall.
    pub fn exterior_outline(&self) -> WallOutline {
        WallOutline::from_edges(
            self.region.iter().flat_map(edges).map(|(to, from)| Edge { from, to }).collect(),
        )
    }

    pub fn is_empty(&self) -> bool {
        self.edges.is_empty()
    }

    /// Returns the edges near `area`, each with the unit normal that points into the walk area.
    pub fn edges_near(&self, area: &Bounds) -> impl Iterator<Item = (&Convex, DVec2)> {
        let edges = self.index.query(area).into_iter().map(|key| &self.edges[key as usize]);
        edges.filter_map(|edge| Some((edge, -edge.normals().next()?)))
    }

    pub fn outlines(&self) -> impl Iterator<Item = Vec<DVec2>> + '_ {
        self.region.iter().flat_map(rings)
    }
}
