//! Polygons with holes, and the walk area that is made of them.

use geo::orient::Direction;
use geo::{BooleanOps, Coord, LineString, MultiPolygon, Orient, Polygon};
use glam::DVec2;

use super::{Bounds, Convex, Edge, Grid, Outline};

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

/// An outline as a region, with each of its loops filled if it crosses itself.
pub fn tidy(outline: &[DVec2]) -> Region {
    polygon(outline).union(&Region::empty())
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

    pub fn holds(&self, point: DVec2) -> bool {
        geo::Intersects::intersects(&self.region, &Coord { x: point.x, y: point.y })
    }

    /// The outline of all that lies outside it.
    pub fn surroundings(&self) -> Outline {
        Outline::along(self.region.iter().flat_map(edges).map(|(to, from)| Edge { from, to }).collect())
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
