//! A side-view level for one body. Walls are expanded by the body's hitbox, so the body is a point.

use glam::DVec2;

use crate::space::{Bounds, Convex, SKIN};

/// The steepest slope that is a floor, as rise over run: 60°.
const MAX_FLOOR_SLOPE: f64 = 1.732_050_81;
const MAX_COLUMNS: f64 = 4096.0;

/// The line `y = base + slope * x`, where y points down.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct LinearFunction {
    pub base: f64,
    pub slope: f64,
}

impl LinearFunction {
    fn through(a: DVec2, b: DVec2) -> LinearFunction {
        let slope = (b.y - a.y) / (b.x - a.x);
        LinearFunction { base: a.y - slope * a.x, slope }
    }

    #[inline]
    pub fn at(&self, x: f64) -> f64 {
        self.base + self.slope * x
    }

    /// Returns the part of a range of x in which this line is more than `SKIN` above `other`.
    fn above(&self, other: &LinearFunction, (left, right): (f64, f64)) -> Option<(f64, f64)> {
        let [first, last] = [left, right].map(|x| other.at(x) - self.at(x));
        let crossing = || (left + (right - left) * first / (first - last)).clamp(left, right);
        match (first > SKIN, last > SKIN) {
            (false, false) => None,
            (true, true) => Some((left, right)),
            (true, false) => Some((left, crossing())),
            (false, true) => Some((crossing(), right)),
        }
    }
}

/// The part of an expanded wall between two vertical lines.
#[derive(Clone, Copy)]
pub struct Slab {
    pub bounds: Bounds,
    pub top: LinearFunction,
    pub bottom: LinearFunction,
    pub is_one_way: bool,
}

impl Slab {
    /// Returns whether a point is inside the slab, or within `margin` pixels of its sides or its underside.
    pub fn contains(&self, point: DVec2, margin: f64) -> bool {
        point.x > self.bounds.min.x - margin + SKIN
            && point.x < self.bounds.max.x + margin - SKIN
            && point.y > self.top.at(point.x) + SKIN
            && point.y < self.bottom.at(point.x) + margin - SKIN
    }
}

/// A straight segment that the body can stand on.
#[derive(Clone, Copy, Debug)]
pub struct Surface {
    pub left: f64,
    pub right: f64,
    pub line: LinearFunction,
    /// Whether the body can jump through any part of the surface from below.
    pub is_one_way: bool,
}

impl Surface {
    pub fn point(&self, x: f64) -> DVec2 {
        DVec2::new(x, self.line.at(x))
    }

    /// Returns the nearest x that is at least `inset` from both ends, or the middle if the surface is too
    /// short.
    pub fn clamp(&self, x: f64, inset: f64) -> f64 {
        let inset = inset.min((self.right - self.left) / 2.0);
        x.min(self.right - inset).max(self.left + inset)
    }

    pub fn shifted(&self, by: DVec2) -> Surface {
        let line = LinearFunction { base: self.line.base + by.y - self.line.slope * by.x, ..self.line };
        Surface { left: self.left + by.x, right: self.right + by.x, line, ..*self }
    }

    pub fn middle(&self) -> f64 {
        (self.left + self.right) / 2.0
    }

    pub fn bounds(&self) -> Bounds {
        Bounds::between(self.point(self.left), self.point(self.right))
    }
}

/// A spatial index that lists each box in every vertical strip that the box intersects.
pub struct Columns {
    left: f64,
    width: f64,
    all: Vec<Vec<(Bounds, u32)>>,
}

impl Columns {
    fn new(boxes: impl Iterator<Item = Bounds> + Clone) -> Columns {
        let whole = boxes.clone().reduce(|all, next| all.union(next)).unwrap_or_default();
        let width = (whole.size().x / MAX_COLUMNS).max(128.0);
        let all = vec![Vec::new(); (whole.size().x / width) as usize + 1];
        let mut columns = Columns { left: whole.min.x, width, all };
        for (index, bounds) in (0..).zip(boxes) {
            for column in columns.column_of(bounds.min.x)..=columns.column_of(bounds.max.x) {
                columns.all[column].push((bounds, index));
            }
        }
        columns
    }

    fn column_of(&self, x: f64) -> usize {
        (((x - self.left) / self.width) as usize).min(self.all.len() - 1)
    }

    /// Calls `visit` once for each box that intersects `area`.
    #[inline]
    pub fn for_each_in(&self, area: &Bounds, mut visit: impl FnMut(usize)) {
        let first = self.column_of(area.min.x);
        for column in first..=self.column_of(area.max.x) {
            for (bounds, index) in &self.all[column] {
                if bounds.intersects(area) && (column == first || self.column_of(bounds.min.x) == column) {
                    visit(*index as usize);
                }
            }
        }
    }
}

pub struct Terrain {
    pub slabs: Vec<Slab>,
    pub slab_columns: Columns,
    pub surfaces: Vec<Surface>,
    pub surface_columns: Columns,
    /// The greatest y of any surface.
    pub lowest: f64,
}

/// Expands a wall by a hitbox, and cuts the result into slabs.
fn add_slabs(slabs: &mut Vec<Slab>, wall: &Convex, hitbox: &Bounds, is_one_way: bool) {
    let inner = wall.bounds();
    let horizontal = |y| LinearFunction { base: y, slope: 0.0 };
    let bounds = Bounds { min: inner.min - hitbox.max, max: inner.max - hitbox.min };
    if wall.slanted_normals().next().is_none() {
        return slabs.push(Slab {
            bounds,
            top: horizontal(bounds.min.y),
            bottom: horizontal(bounds.max.y),
            is_one_way,
        });
    }
    // Each slanted side is moved out by the corner of the hitbox that would touch it.
    let mut sides = [vec![horizontal(bounds.min.y)], vec![horizontal(bounds.max.y)]];
    let mut cuts = vec![bounds.min.x, bounds.max.x];
    for (from, to) in wall.edges().filter(|(from, to)| from.x != to.x && from.y != to.y) {
        let normal = (from - to).perp();
        let corner = DVec2::select(normal.cmpgt(DVec2::ZERO), hitbox.min, hitbox.max);
        sides[usize::from(normal.y > 0.0)].push(LinearFunction::through(from - corner, to - corner));
        cuts.extend([from.x - corner.x, to.x - corner.x]);
    }
    cuts.sort_by(f64::total_cmp);
    for (left, right) in
        cuts.windows(2).map(|ends| (ends[0], ends[1])).filter(|(left, right)| right - left > SKIN)
    {
        let by_height = |a: &&LinearFunction, b: &&LinearFunction| {
            a.at((left + right) / 2.0).total_cmp(&b.at((left + right) / 2.0))
        };
        let (Some(&top), Some(&bottom)) =
            (sides[0].iter().max_by(by_height), sides[1].iter().min_by(by_height))
        else {
            continue;
        };
        let corners = [left, right].map(|x| [top, bottom].map(|line| DVec2::new(x, line.at(x))));
        slabs.push(Slab { bounds: Bounds::around(corners.into_iter().flatten()), top, bottom, is_one_way });
    }
}

/// Merges the surfaces that are collinear and touch.
fn join(mut surfaces: Vec<Surface>) -> Vec<Surface> {
    let line = |it: &Surface| ((it.line.slope * 1e6).round() as i64, (it.line.base * 1e3).round() as i64);
    surfaces.sort_unstable_by(|a, b| line(a).cmp(&line(b)).then(a.left.total_cmp(&b.left)));
    surfaces.dedup_by(|next, last| {
        let touches = line(next) == line(last) && next.left <= last.right + SKIN;
        if touches {
            last.right = last.right.max(next.right);
            last.is_one_way = last.is_one_way || next.is_one_way;
        }
        touches
    });
    surfaces
}

impl Terrain {
    /// Each wall comes with whether it is one-way. `hitbox` is relative to the body's position.
    pub fn new<'a>(walls: impl Iterator<Item = (&'a Convex, bool)>, hitbox: &Bounds) -> Terrain {
        let mut slabs = Vec::new();
        walls.for_each(|(wall, is_one_way)| add_slabs(&mut slabs, wall, hitbox, is_one_way));
        let slab_columns = Columns::new(slabs.iter().map(|slab| slab.bounds));
        let mut surfaces = Vec::new();
        let mut covered = Vec::new();
        for Slab { bounds, top, is_one_way, .. } in
            slabs.iter().filter(|slab| slab.top.slope.abs() <= MAX_FLOOR_SLOPE)
        {
            let whole =
                Surface { left: bounds.min.x, right: bounds.max.x, line: *top, is_one_way: *is_one_way };
            slab_columns.for_each_in(&whole.bounds(), |other| {
                let other = &slabs[other];
                let shared = (whole.left.max(other.bounds.min.x), whole.right.min(other.bounds.max.x));
                let under_its_top = (!other.is_one_way).then(|| other.top.above(top, shared)).flatten();
                covered.extend(under_its_top.and_then(|range| top.above(&other.bottom, range)));
            });
            covered.sort_unstable_by(|a: &(f64, f64), b| a.0.total_cmp(&b.0));
            let mut left = whole.left;
            for (from, to) in covered.drain(..).chain([(whole.right, whole.right)]) {
                surfaces.extend((from - left > 1e-3).then_some(Surface { left, right: from, ..whole }));
                left = left.max(to);
            }
        }
        let surfaces = join(surfaces);
        let lowest = surfaces.iter().map(|it| it.bounds().max.y).fold(f64::NEG_INFINITY, f64::max);
        Terrain {
            surface_columns: Columns::new(surfaces.iter().map(Surface::bounds)),
            slabs,
            slab_columns,
            surfaces,
            lowest,
        }
    }

    /// Returns whether a body at this point is inside a wall that is not one-way.
    pub fn is_inside_wall(&self, point: DVec2) -> bool {
        let mut is_inside = false;
        self.slab_columns.for_each_in(&Bounds::around([point]), |index| {
            is_inside |= !self.slabs[index].is_one_way && self.slabs[index].contains(point, 0.0);
        });
        is_inside
    }

    /// Returns the parts of a surface that rest on one-way platforms.
    pub fn one_way_parts(&self, surface: &Surface) -> Vec<Surface> {
        let mut parts = Vec::new();
        self.slab_columns.for_each_in(&surface.bounds().grown(1e-3), |index| {
            let Slab { bounds, top, is_one_way, .. } = self.slabs[index];
            let part = Surface {
                left: surface.left.max(bounds.min.x),
                right: surface.right.min(bounds.max.x),
                ..*surface
            };
            let is_on_top = (top.at(part.middle()) - part.line.at(part.middle())).abs() < 1e-3;
            parts.extend((is_one_way && is_on_top && part.left < part.right).then_some(part));
        });
        parts
    }

    /// Returns the surface nearest to a point, within the given pixels above, below and to either side of the
    /// point.
    pub fn surface_at(&self, point: DVec2, (above, below): (f64, f64), sideways: f64) -> Option<usize> {
        let area =
            Bounds { min: point - DVec2::new(sideways, above), max: point + DVec2::new(sideways, below) };
        let mut best: Option<(f64, usize)> = None;
        self.surface_columns.for_each_in(&area, |index| {
            let surface = &self.surfaces[index];
            let offset = surface.point(surface.clamp(point.x, 0.0)) - point;
            let is_nearer = best.is_none_or(|(distance, _)| offset.length_squared() < distance);
            if (-above..=below).contains(&offset.y) && is_nearer {
                best = Some((offset.length_squared(), index));
            }
        });
        best.map(|(_, index)| index)
    }
}
