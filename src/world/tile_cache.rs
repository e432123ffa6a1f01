//! A cache of the tiles around each mover, which is kept from tick to tick.
//!
//! Most steps hit nothing but tiles, and are answered from this cache. When the cache has an answer, that
//! answer is the same as `walls.rs` would give.

use glam::DVec2;
use smallvec::SmallVec;

use super::walls::{Hit, MIN_FLOOR_NORMAL};
use super::{EntityId, World, overlaps, walls};
use crate::content::Solid;
use crate::pages::Pages;
use crate::space::{Bounds, Contact, SKIN, sweep_to_box};

/// The cached area has a margin that is large enough for this many further steps.
const STEPS_AHEAD: f64 = 20.0;
/// The limits on that margin, in pixels.
const MIN_MARGIN: f64 = 12.0;
const MAX_MARGIN: f64 = 64.0;

/// A solid tile that is an axis-aligned box.
#[derive(Clone, Copy)]
struct CachedTile {
    bounds: Bounds,
    layer: EntityId,
    one_way: bool,
}

#[derive(Default)]
pub struct TileCache {
    /// The mover that the cache belongs to, and the version of the static layers.
    key: Option<(EntityId, u64)>,
    area: Bounds,
    /// Whether the area has no other kind of wall, such as a slope or the edge of the walk area.
    is_complete: bool,
    tiles: SmallVec<[CachedTile; 2]>,
}

/// Indexed by entity slot. A clone of the world starts with empty caches.
#[derive(Default)]
pub struct TileCaches(Pages<TileCache>);

impl Clone for TileCaches {
    fn clone(&self) -> TileCaches {
        TileCaches::default()
    }
}

impl TileCache {
    /// Calls `each` with where a step would touch each tile, and with the tile's layer.
    #[inline(always)]
    pub fn each_contact(&self, hitbox: &Bounds, step: DVec2, mut each: impl FnMut(Contact, EntityId)) {
        let area = hitbox.union(hitbox.shifted(step)).grown(2.0 * SKIN);
        for tile in &self.tiles {
            if tile.bounds.intersects(&area)
                && let Some(contact) = sweep_to_box(hitbox, step, &tile.bounds)
                && (!tile.one_way || contact.normal.y <= -MIN_FLOOR_NORMAL)
            {
                each(contact, tile.layer);
            }
        }
    }

    /// Returns whether no cached tile comes near an area.
    #[inline(always)]
    pub fn is_far_from(&self, area: &Bounds) -> bool {
        let area = area.grown(2.0 * SKIN);
        self.tiles.iter().fold(true, |is_far, tile| is_far & !tile.bounds.intersects(&area))
    }

    #[inline(always)]
    pub fn first_hit(&self, hitbox: &Bounds, step: DVec2) -> Option<Hit> {
        let mut first = None::<(Contact, EntityId)>;
        self.each_contact(hitbox, step, |contact, layer| {
            if first.is_none_or(|(earlier, _)| contact.precedes(&earlier)) {
                first = Some((contact, layer));
            }
        });
        first.map(|(contact, layer)| Hit {
            fraction: contact.fraction,
            normal: contact.normal,
            entity: Some(layer),
        })
    }

    /// Returns whether a hitbox overlaps no cached tile, with a margin for rounding.
    #[inline(always)]
    pub fn is_clear_of(&self, hitbox: &Bounds) -> bool {
        for CachedTile { bounds, .. } in &self.tiles {
            if (bounds.max - hitbox.min).min(hitbox.max - bounds.min).min_element() >= SKIN / 2.0 {
                return false;
            }
        }
        true
    }
}

/// Returns all the walls that can stop a mover within `area`, if they are all static, box-shaped tiles.
#[inline(always)]
pub fn cached_tiles<'a>(world: &'a mut World, mover: EntityId, area: &Bounds) -> Option<&'a TileCache> {
    let entity = &world.entities[mover];
    if entity.extras.is_intangible || !entity.extras.ignores.is_empty() || world.entities.is_hud(mover) {
        return None;
    }
    let key =
        Some((mover, world.index.static_version(&mut world.entities, area)? + world.navigation.version()));
    let is_valid = |it: &TileCache| it.key == key && it.area.encloses(area);
    if !world.tile_caches.0.get(mover.slot()).is_some_and(is_valid) {
        fill_cache(world, mover, area, key);
    }
    Some(&world.tile_caches.0[mover.slot()]).filter(|cache| cache.is_complete)
}

#[inline(never)]
fn fill_cache(world: &mut World, mover: EntityId, area: &Bounds, key: Option<(EntityId, u64)>) {
    let step = area.size() - world.entities.hitbox(mover).size();
    let margin = (step * STEPS_AHEAD).clamp(DVec2::splat(MIN_MARGIN), DVec2::splat(MAX_MARGIN));
    let area = area.swept(Bounds { min: -margin, max: margin });
    let query_area = area.grown(1e-3);
    let has_no_walk_area_edge =
        world.navigation.area().is_none_or(|it| it.edges_near(&query_area).next().is_none());
    // Far from the origin, rounding errors are larger than `SKIN`.
    let is_complete = has_no_walk_area_edge && area.min.abs().max(area.max.abs()).max_element() < 1e8;
    let old = world.tile_caches.0.get_mut(mover.slot());
    let mut tiles = old.map(|old| std::mem::take(&mut old.tiles)).unwrap_or_default();
    tiles.clear();
    let mut cache = TileCache { key, area, is_complete, tiles };
    for layer in world.index.wall_entities(&mut world.entities, &query_area) {
        if world.index.is_static_layer(layer)
            && walls::blocks_mover(&world.entities, &world.entities[layer], Some(mover))
        {
            let entity = &world.entities[layer];
            overlaps::each_shape(&world.entities, entity, &query_area, true, |shape, solid| {
                match shape.as_box() {
                    Some(bounds) => {
                        cache.tiles.push(CachedTile { bounds, layer, one_way: solid == Solid::Top })
                    }
                    None => cache.is_complete = false,
                }
            });
        }
    }
    world.tile_caches.0.set(mover.slot(), cache);
}
