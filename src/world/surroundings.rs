//! The tiles round each mover, kept from tick to tick. Most steps meet nothing else, and are answered from these.
//!
//! It is a cache: where it has an answer, that is the one which `walls.rs` would give.

use glam::DVec2;
use smallvec::SmallVec;

use super::walls::{FLOOR, Hit};
use super::{EntityId, World, overlaps, walls};
use crate::content::Solid;
use crate::pages::Pages;
use crate::space::{Bounds, Contact, SKIN, sweep_to_box};

/// Tiles are gathered for so many steps to come, within these least and most pixels.
const STEPS_AHEAD: f64 = 12.0;
const MARGIN: (f64, f64) = (8.0, 32.0);

/// A solid tile that is an upright box.
#[derive(Clone, Copy)]
struct Block {
    bounds: Bounds,
    layer: EntityId,
    one_way: bool,
}

#[derive(Default)]
pub struct Blocks {
    /// Whose they are, and the version of the layers.
    basis: Option<(EntityId, u64)>,
    area: Bounds,
    /// Whether the area has no other wall, such as a slope or the edge of the walk area.
    are_all: bool,
    all: SmallVec<[Block; 2]>,
}

/// By entity slot. A copy of the world starts with none.
#[derive(Default)]
pub struct Surroundings(Pages<Blocks>);

impl Clone for Surroundings {
    fn clone(&self) -> Surroundings {
        Surroundings::default()
    }
}

impl Blocks {
    #[inline(always)]
    pub fn first_hit(&self, hitbox: &Bounds, step: DVec2) -> Option<Hit> {
        let mut first = None::<(Contact, EntityId)>;
        for block in &self.all {
            if let Some(contact) = sweep_to_box(hitbox, step, &block.bounds)
                && (!block.one_way || contact.normal.y <= -FLOOR)
                && first.is_none_or(|(earlier, _)| contact.precedes(&earlier))
            {
                first = Some((contact, block.layer));
            }
        }
        first.map(|(contact, layer)| Hit {
            share: contact.fraction,
            normal: contact.normal,
            entity: Some(layer),
        })
    }

    /// Whether a hitbox is inside none, however that is rounded.
    #[inline(always)]
    pub fn are_clear_of(&self, hitbox: &Bounds) -> bool {
        let is_clear = |Block { bounds, .. }: &Block| {
            (bounds.max - hitbox.min).cmplt(DVec2::splat(SKIN / 2.0)).any()
                || (hitbox.max - bounds.min).cmplt(DVec2::splat(SKIN / 2.0)).any()
        };
        self.all.iter().all(is_clear)
    }
}

/// All walls that can stop a mover within `area`, if those are only blocks.
#[inline(always)]
pub fn cached_tiles<'a>(world: &'a mut World, mover: EntityId, area: &Bounds) -> Option<&'a Blocks> {
    let entity = &world.entities[mover];
    if entity.extras.is_intangible || !entity.extras.ignores.is_empty() || world.entities.is_hud(mover) {
        return None;
    }
    let basis =
        Some((mover, world.index.still_version(&mut world.entities, area)? + world.navigation.version()));
    let holds = |it: &Blocks| it.basis == basis && it.area.contains(area.min) && it.area.contains(area.max);
    if !world.surroundings.0.get(mover.slot()).is_some_and(holds) {
        gather_blocks(world, mover, area, basis);
    }
    Some(&world.surroundings.0[mover.slot()]).filter(|blocks| blocks.are_all)
}

#[inline(never)]
fn gather_blocks(world: &mut World, mover: EntityId, area: &Bounds, basis: Option<(EntityId, u64)>) {
    let step = area.size() - world.entities.hitbox(mover).size();
    let margin = (step * STEPS_AHEAD).clamp(DVec2::splat(MARGIN.0), DVec2::splat(MARGIN.1));
    let area = area.swept(Bounds { min: -margin, max: margin });
    let reach = area.grown(1e-3);
    let is_off_the_edge = world.navigation.area().is_none_or(|it| it.edges_near(&reach).next().is_none());
    // Far out, rounding is coarser than the skin.
    let are_all = is_off_the_edge && area.min.abs().max(area.max.abs()).max_element() < 1e8;
    let mut blocks = Blocks { basis, area, are_all, all: SmallVec::new() };
    for layer in world.index.wall_entities(&mut world.entities, &reach) {
        if world.index.is_still_layer(layer)
            && walls::blocks_mover(&world.entities, &world.entities[layer], Some(mover))
        {
            overlaps::each_shape(&world.entities, &world.entities[layer], &reach, true, |shape, solid| {
                match shape.as_box() {
                    Some(bounds) => blocks.all.push(Block { bounds, layer, one_way: solid == Solid::Top }),
                    None => blocks.are_all = false,
                }
            });
        }
    }
    world.surroundings.0.set(mover.slot(), blocks);
}
