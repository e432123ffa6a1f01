//! A level as one body sees it from the side. Walls are grown by its hitbox, so that it is a point, and y goes down.

use glam::DVec2;

use super::{Bounds, Convex, SKIN};

/// Pixels down for each along, on the steepest slope that is a floor: 60°.
const STEEPEST: f64 = 1.732_050_81;
const MOST_COLUMNS: f64 = 4096.0;

/// `y = base + slope * x`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Line {
    pub base: f64,
    pub slope: f64,
}

impl Line {
    fn through(a: DVec2, b: DVec2) -> Line {
        let slope = (b.y - a.y) / (b.x - a.x);
        Line { base: a.y - slope * a.x, slope }
    }

    #[inline]
    pub fn at(&self, x: f64) -> f64 {
        self.base + self.slope * x
    }

    /// The part of a range in which this is more than `SKIN` above `other`.
    fn above(&self, other: &Line, (left, right): (f64, f64)) -> Option<(f64, f64)> {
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

/// A part of a grown wall between two upright lines.
#[derive(Clone, Copy)]
pub struct Slab {
    pub bounds: Bounds,
    pub top: Line,
    pub bottom: Line,
    pub is_one_way: bool,
}

/// A straight stretch that the body can stand on.
#[derive(Clone, Copy, Debug)]
pub struct Surface {
    pub left: f64,
    pub right: f64,
    pub line: Line,
    /// Whether any of it can be jumped through from below.
    pub is_one_way: bool,
}

impl Surface {
    pub fn point(&self, x: f64) -> DVec2 {
        DVec2::new(x, self.line.at(x))
    }

    /// The nearest x that is at least `inset` from both ends, or else the middle.
    pub fn clamp(&self, x: f64, inset: f64) -> f64 {
        let inset = inset.min((self.right - self.left) / 2.0);
        x.min(self.right - inset).max(self.left + inset)
    }

    pub fn bounds(&self) -> Bounds {
        Bounds::between(self.point(self.left), self.point(self.right))
    }
}

/// Boxes by the upright strips that they meet.
pub struct Columns {
    left: f64,
    width: f64,
    all: Vec<Vec<(Bounds, u32)>>,
}

impl Columns {
    fn new(boxes: impl Iterator<Item = Bounds> + Clone) -> Columns {
        let whole = boxes.clone().reduce(|all, next| all.with(next)).unwrap_or_default();
        let width = (whole.size().x / MOST_COLUMNS).max(128.0);
        let all = vec![Vec::new(); (whole.size().x / width) as usize + 1];
        let mut columns = Columns { left: whole.min.x, width, all };
        for (index, bounds) in (0..).zip(boxes) {
            for column in columns.of(bounds.min.x)..=columns.of(bounds.max.x) {
                columns.all[column].push((bounds, index));
            }
        }
        columns
    }

    fn of(&self, x: f64) -> usize {
        (((x - self.left) / self.width) as usize).min(self.all.len() - 1)
    }

    /// Visits each that meets an area, once.
    #[inline]
    pub fn each(&self, area: &Bounds, mut visit: impl FnMut(usize)) {
        let first = self.of(area.min.x);
        for column in first..=self.of(area.max.x) {
            for (bounds, index) in &self.all[column] {
                if bounds.meets(area) && (column == first || self.of(bounds.min.x) == column) {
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

/// Cuts a wall, grown by a hitbox, into slabs.
fn add_slabs(slabs: &mut Vec<Slab>, wall: &Convex, hitbox: &Bounds, is_one_way: bool) {
    let (inner, level) = (wall.bounds(), |y| Line { base: y, slope: 0.0 });
    let bounds = Bounds { min: inner.min - hitbox.max, max: inner.max - hitbox.min };
    if wall.slanted_normals().next().is_none() {
        return slabs.push(Slab {
            bounds,
            top: level(bounds.min.y),
            bottom: level(bounds.max.y),
            is_one_way,
        });
    }
    // Each slanted side is moved out by the corner of the hitbox that would touch it.
    let mut sides = [vec![level(bounds.min.y)], vec![level(bounds.max.y)]];
    let mut cuts = vec![bounds.min.x, bounds.max.x];
    for (from, to) in wall.edges().filter(|(from, to)| from.x != to.x && from.y != to.y) {
        let normal = (from - to).perp();
        let corner = DVec2::select(normal.cmpgt(DVec2::ZERO), hitbox.min, hitbox.max);
        sides[usize::from(normal.y > 0.0)].push(Line::through(from - corner, to - corner));
        cuts.extend([from.x - corner.x, to.x - corner.x]);
    }
    cuts.sort_by(f64::total_cmp);
    for (left, right) in
        cuts.windows(2).map(|ends| (ends[0], ends[1])).filter(|(left, right)| right - left > SKIN)
    {
        let by_height =
            |a: &&Line, b: &&Line| a.at((left + right) / 2.0).total_cmp(&b.at((left + right) / 2.0));
        let (Some(&top), Some(&bottom)) =
            (sides[0].iter().max_by(by_height), sides[1].iter().min_by(by_height))
        else {
            continue;
        };
        let corners = [left, right].map(|x| [top, bottom].map(|line| DVec2::new(x, line.at(x))));
        slabs.push(Slab { bounds: Bounds::around(corners.into_iter().flatten()), top, bottom, is_one_way });
    }
}

/// Joins the surfaces that lie on one line and meet.
fn join(mut surfaces: Vec<Surface>) -> Vec<Surface> {
    let line = |it: &Surface| ((it.line.slope * 1e6).round() as i64, (it.line.base * 1e3).round() as i64);
    surfaces.sort_unstable_by(|a, b| line(a).cmp(&line(b)).then(a.left.total_cmp(&b.left)));
    surfaces.dedup_by(|next, last| {
        let meets = line(next) == line(last) && next.left <= last.right + SKIN;
        if meets {
            (last.right, last.is_one_way) = (last.right.max(next.right), last.is_one_way || next.is_one_way);
        }
        meets
    });
    surfaces
}

impl Terrain {
    /// Each wall comes with whether it is one-way. `hitbox` is counted from the body's place.
    pub fn new<'a>(walls: impl Iterator<Item = (&'a Convex, bool)>, hitbox: &Bounds) -> Terrain {
        let mut slabs = Vec::new();
        walls.for_each(|(wall, is_one_way)| add_slabs(&mut slabs, wall, hitbox, is_one_way));
        let slab_columns = Columns::new(slabs.iter().map(|slab| slab.bounds));
        let (mut surfaces, mut covered) = (Vec::new(), Vec::new());
        for Slab { bounds, top, is_one_way, .. } in
            slabs.iter().filter(|slab| slab.top.slope.abs() <= STEEPEST)
        {
            let whole =
                Surface { left: bounds.min.x, right: bounds.max.x, line: *top, is_one_way: *is_one_way };
            slab_columns.each(&whole.bounds(), |other| {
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

    /// The surface nearest to a point, of those within so many pixels above it, below it and to its side.
    pub fn surface_at(&self, point: DVec2, (above, below): (f64, f64), aside: f64) -> Option<usize> {
        let area = Bounds { min: point - DVec2::new(aside, above), max: point + DVec2::new(aside, below) };
        let mut best: Option<(f64, usize)> = None;
        self.surface_columns.each(&area, |index| {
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
