//! The binding for `load_map`, which turns a Tiled map into entities and paths.

mod properties;

use std::collections::BTreeMap;
use std::rc::Rc;

use glam::{BVec2, DVec2};

use super::return_one;
use crate::content::map::{Layer, LayerContent, LayerStyle, Object, ObjectKind, Properties};
use crate::lua::{Lua, Native, Ref, Table};
use crate::script::Host;
use crate::script::objects::{spawning, warnings};
use crate::script::values::errors::{NativeError, NativeResult, misuse};
use crate::world::{
    Backdrop, EntityId, Label, LayerOrigin, Outline, Shape, animation, map_groups, placement,
};

pub const GLOBALS: &[Native<Host>] = &[Native("load_map", load_map)];

/// The step in `z` between objects that Tiled draws in a set order.
const Z_STEP: f64 = 1e-6;

/// A layer or an object whose entity exists, but whose properties have not been set yet.
struct Spawned {
    id: EntityId,
    /// The name that error messages use.
    label: String,
    properties: Properties,
}

struct Loader<'a> {
    /// The tables that `load_map` returns, each keyed by name.
    layers: Table<'a>,
    objects: Table<'a>,
    paths: Table<'a>,
    spawned: Vec<Spawned>,
    /// The entity, and the path if there is one, for each of Tiled's object ids.
    references: BTreeMap<u32, (EntityId, Option<Ref>)>,
}

fn apply_layer_style(host: &mut Host, id: EntityId, style: &LayerStyle, repeats: BVec2) {
    let entity = &mut host.world.entities[id];
    entity.appearance.edit().color = style.tint;
    entity.art.edit().anchor = DVec2::ZERO;
    entity.hides_shape = true;
    let backdrop = Backdrop { scroll_factor: style.parallax, origin: style.parallax_origin, repeats };
    entity.extras.edit().backdrop =
        (style.parallax != DVec2::ONE || repeats.any()).then(|| Box::new(backdrop));
}

fn apply_object_shape(host: &mut Host, id: EntityId, object: &Object) {
    host.world.entities.set_pos(id, object.pos);
    host.world.entities.set_name(id, Some(object.name.as_str().into()).filter(|_| !object.name.is_empty()));
    let entity = &mut host.world.entities[id];
    entity.angle = object.angle;
    entity.art.edit().anchor = object.anchor;
    entity.appearance.edit().alpha = object.opacity;
    entity.visible = object.visible;
    entity.appearance.edit().size = Some(object.size).filter(|size| size.min_element() > 0.0);
    match &object.kind {
        // A point object marks the centre of whatever shape a script gives it.
        ObjectKind::Area if entity.appearance.size.is_none() => entity.art.edit().anchor = DVec2::splat(0.5),
        ObjectKind::Area => {}
        ObjectKind::Shape { outline, closed, .. } => {
            entity.art.edit().shape = Some(Shape::Polygon(Rc::new(Outline::new(outline.clone(), *closed))))
        }
        ObjectKind::Tile { sprite, flip, shapes } => {
            entity.extras.edit().tile_collision =
                (!shapes.is_empty()).then(|| Rc::new(Outline::of_pieces(shapes.clone())));
            entity.flip = *flip;
            animation::set_sprite(
                &mut host.world.entities,
                &host.world.time,
                &host.world.crowd,
                id,
                Some((None, sprite.clone())),
            );
        }
        ObjectKind::Text { text, size, color, align, wraps } => {
            let (align, vertical_align) = (Some(align.x), Some(align.y));
            entity.art.edit().label = Some(Box::new(Label {
                text: Some(text.as_str().into()),
                font: None,
                size: *size,
                align,
                vertical_align,
                wraps: *wraps,
            }));
            entity.appearance.edit().color = *color;
        }
    }
}

impl Loader<'_> {
    /// Spawns an entity and adds it to `list` under its name. If two entities share a name, the first is listed.
    fn spawn(
        &mut self,
        host: &mut Host,
        list: Table,
        name: &str,
        class: &str,
        label: String,
        properties: Properties,
    ) -> Result<EntityId, NativeError> {
        let lua = list.0.lua;
        lua.scope(|| {
            let (id, entity) = spawning::new_entity(host, lua)?;
            host.world.entities.set_tags(id, (!class.is_empty()).then(|| class.into()).into_iter().collect());
            if !name.is_empty() && list.get(name).is_nil() {
                list.set(name, entity.0);
            }
            self.spawned.push(Spawned { id, label, properties });
            Ok(id)
        })
    }

    /// `earlier` holds the entities of the preceding layers.
    fn add_layer(
        &mut self,
        host: &mut Host,
        layer: Layer,
        z: f64,
        earlier: &[EntityId],
    ) -> Result<EntityId, NativeError> {
        let Layer { name, label, class, visible, opacity, style, properties, content } = layer;
        let id = self.spawn(host, self.layers, &name, &class, label, properties)?;
        apply_layer_style(
            host,
            id,
            &style,
            if let LayerContent::Image { repeats, .. } = content { repeats } else { BVec2::FALSE },
        );
        host.world.entities.set_pos(id, style.offset);
        let entity = &mut host.world.entities[id];
        entity.z = z;
        entity.visible = visible;
        entity.appearance.edit().alpha = opacity;
        let children = match content {
            LayerContent::Tiles(tiles) => {
                host.objects.entities.charge(self.layers.0.lua, id, "tiles", tiles.bytes())?;
                host.world.entities[id].extras.edit().tiles = Some(Box::new(tiles));
                return Ok(id);
            }
            LayerContent::Image { sprite, .. } => {
                animation::set_sprite(
                    &mut host.world.entities,
                    &host.world.time,
                    &host.world.crowd,
                    id,
                    Some((None, sprite)),
                );
                return Ok(id);
            }
            LayerContent::Nothing => Vec::new(),
            LayerContent::Layers(members) => members.into_iter().map(|member| earlier[member]).collect(),
            LayerContent::Objects { objects, in_order } => {
                let count = objects.len();
                let step = if in_order { Z_STEP } else { 0.0 };
                let add = |(index, object)| {
                    self.add_object(host, object, &style, z - (count - index) as f64 * step)
                };
                objects.into_iter().enumerate().map(add).collect::<Result<_, _>>()?
            }
        };
        let entity = &mut host.world.entities[id];
        entity.appearance.edit().size = Some(DVec2::ZERO);
        entity.extras.edit().layer_origin =
            Some(Box::new(LayerOrigin { pos: style.offset, z, hidden_members: None }));
        children
            .into_iter()
            .try_for_each(|member| {
                placement::set_parent(&mut host.world.entities, &mut host.world.index, member, Some(id))
            })
            .map_err(misuse)?;
        if !visible {
            map_groups::hide_with_members(&mut host.world.entities, id);
        }
        Ok(id)
    }

    fn add_object(
        &mut self,
        host: &mut Host,
        mut object: Object,
        style: &LayerStyle,
        z: f64,
    ) -> Result<EntityId, NativeError> {
        let label = std::mem::take(&mut object.label);
        let properties = std::mem::take(&mut object.properties);
        let lua = self.objects.0.lua;
        let name = &object.name;
        let id = self.spawn(host, self.objects, name, &object.class, label, properties)?;
        apply_layer_style(host, id, style, BVec2::FALSE);
        apply_object_shape(host, id, &object);
        host.world.entities[id].z = z;
        let path = lua.scope(|| {
            let ObjectKind::Shape { path: Some(path), .. } = &object.kind else { return None };
            let path = lua.push_path(path.clone());
            if !name.is_empty() && self.paths.get(name).is_nil() {
                self.paths.set(name, path);
            }
            Some(path.to_ref())
        });
        self.references.extend((object.id != 0).then_some((object.id, (id, path))));
        Ok(id)
    }
}

fn load_map(host: &mut Host, lua: &Lua) -> NativeResult {
    let name = lua.named_arg(1, "").text()?;
    let map = lua.without_timeout(|| host.assets.map(&name))?;
    let [result, layers, objects, paths] = [(); 4].map(|()| lua.push_table());
    let mut loader = Loader { layers, objects, paths, spawned: Vec::new(), references: BTreeMap::new() };
    host.world.background = map.background.unwrap_or(host.world.background);
    // Scripts spawn at a z of 0, which puts their entities among the objects of the topmost object layer.
    let has_objects = |layer: &Layer| matches!(layer.content, LayerContent::Objects { .. });
    let base_layer = map.layers.iter().rposition(has_objects).unwrap_or(map.layers.len());
    let mut added = Vec::new();
    for layer in map.layers {
        added.push(loader.add_layer(host, layer, added.len() as f64 - base_layer as f64, &added)?);
    }
    map.warnings.into_iter().for_each(|problem| warnings::warn(host, lua, problem.headline(), || problem));
    loader.finish(host, lua)?;
    result.set("layers", layers.0);
    result.set("objects", objects.0);
    result.set("paths", paths.0);
    result.set("properties", loader.push_table(host, lua, &map.properties).0);
    result.set("size", lua.push_plain(map.size));
    result.set("tile", lua.push_plain(map.tile));
    return_one(result.0.push())
}
