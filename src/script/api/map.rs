//! `load_map`: a Tiled map as entities and paths.

use std::collections::BTreeMap;
use std::rc::Rc;

use glam::{BVec2, DVec2};

use super::{Field, one};
use crate::content::Problem;
use crate::content::map::{Form, Holds, Layer, Object, Properties, Property, Style};
use crate::lua::{Lua, Native, Ref, Table, Value};
use crate::script::Host;
use crate::script::values::errors::{Answer, Stop};
use crate::world::{Backdrop, EntityId, Label, Outline, Shape};

pub const GLOBALS: &[Native<Host>] = &[Native("load_map", load_map)];

/// The step in `z` between objects that Tiled draws in a set order.
const IN_ORDER: f64 = 1e-6;

/// A layer or an object that has its entity, and waits for its properties.
struct Spawned {
    id: EntityId,
    /// What errors call it.
    label: String,
    properties: Properties,
}

impl Spawned {
    fn blame(&self, map: &str, stop: Stop) -> Stop {
        match stop.about("behavior") {
            Stop::Problem(problem) => {
                let message = format!("{map}, {}: {}", self.label, problem.headline());
                Problem { message, file: String::new(), ..*problem }.into()
            }
            other => other,
        }
    }
}

struct Loader<'a> {
    /// The result's tables of these, by name.
    layers: Table<'a>,
    objects: Table<'a>,
    paths: Table<'a>,
    spawned: Vec<Spawned>,
    /// What a reference to each of Tiled's ids becomes.
    references: BTreeMap<u32, (EntityId, Option<Ref>)>,
}

fn dress(host: &mut Host, id: EntityId, style: &Style, repeats: BVec2) {
    let entity = &mut host.world.entities[id];
    (entity.looks.edit().color, entity.looks.edit().alpha, entity.visible) =
        (style.tint, style.opacity, style.visible);
    (entity.art.edit().anchor, entity.bare) = (DVec2::ZERO, true);
    let backdrop = Backdrop { share: style.parallax, origin: style.parallax_origin, repeats };
    entity.extras.edit().backdrop =
        (style.parallax != DVec2::ONE || repeats.any()).then(|| Box::new(backdrop));
}

fn shape(host: &mut Host, id: EntityId, object: &Object) {
    host.world.entities.jump(id, object.pos);
    host.world.entities.set_name(id, Some(object.name.as_str().into()).filter(|_| !object.name.is_empty()));
    let entity = &mut host.world.entities[id];
    (entity.angle, entity.art.edit().anchor) = (object.angle, object.anchor);
    (entity.looks.edit().alpha, entity.visible) =
        (entity.looks.alpha * object.opacity, entity.visible && object.visible);
    entity.looks.edit().size = Some(object.size).filter(|size| size.min_element() > 0.0);
    match &object.form {
        // A point is the middle of whatever a script makes of it.
        Form::Area if entity.looks.size.is_none() => entity.art.edit().anchor = DVec2::splat(0.5),
        Form::Area => {}
        Form::Shape { outline, closed, .. } => {
            entity.art.edit().shape = Some(Shape::Polygon(Rc::new(Outline::new(outline.clone(), *closed))))
        }
        Form::Tile { sprite, flip, shapes } => {
            entity.extras.edit().hull =
                (!shapes.is_empty()).then(|| Rc::new(Outline::of_pieces(shapes.clone())));
            entity.flip = *flip;
            host.world.set_sprite(id, Some((None, sprite.clone())));
        }
        Form::Text { text, size, color, align, wraps } => {
            let (align, align_down) = (Some(align.x), Some(align.y));
            entity.art.edit().label = Some(Box::new(Label {
                text: Some(text.as_str().into()),
                font: None,
                size: *size,
                align,
                align_down,
                wraps: *wraps,
            }));
            entity.looks.edit().color = *color;
        }
    }
}

impl Loader<'_> {
    /// Spawns an entity and lists it under its name. Of two with one name, the first is listed.
    fn spawn(
        &mut self,
        host: &mut Host,
        list: Table,
        name: &str,
        class: &str,
        label: String,
        properties: Properties,
    ) -> Result<EntityId, Stop> {
        let lua = list.0.lua;
        lua.scope(|| {
            let (id, entity) = host.new_entity(lua)?;
            host.world.entities.set_tags(id, (!class.is_empty()).then(|| class.into()).into_iter().collect());
            if !name.is_empty() && list.get(name).is_nil() {
                list.set(name, entity.0);
            }
            self.spawned.push(Spawned { id, label, properties });
            Ok(id)
        })
    }

    fn add_layer(&mut self, host: &mut Host, layer: Layer, z: f64) -> Result<(), Stop> {
        let Layer { name, class, style, mut properties, holds } = layer;
        // `solid` on an object layer is for its objects.
        let is_for_objects =
            |(name, _): &mut (String, _)| name == "solid" && matches!(holds, Holds::Objects { .. });
        let handed_down: Properties = properties.extract_if(.., is_for_objects).collect();
        let id = self.spawn(host, self.layers, &name, &class, format!("the layer \"{name}\""), properties)?;
        dress(
            host,
            id,
            &style,
            if let Holds::Image { repeats, .. } = holds { repeats } else { BVec2::FALSE },
        );
        host.world.entities.jump(id, style.offset);
        host.world.entities[id].z = z;
        match holds {
            Holds::Tiles(tiles) => {
                host.charge(self.layers.0.lua, id, "tiles", tiles.bytes())?;
                host.world.entities[id].extras.edit().tiles = Some(Box::new(tiles));
            }
            Holds::Image { sprite, .. } => host.world.set_sprite(id, Some((None, sprite))),
            Holds::Nothing => host.world.entities[id].looks.edit().size = Some(DVec2::ZERO),
            Holds::Objects { objects, in_order } => {
                host.world.entities[id].looks.edit().size = Some(DVec2::ZERO);
                for (place, object) in objects.iter().enumerate() {
                    let id = self.add_object(host, object, &style, &handed_down)?;
                    let below = if in_order { (objects.len() - place) as f64 * IN_ORDER } else { 0.0 };
                    host.world.entities[id].z = z - below;
                }
            }
        }
        Ok(())
    }

    fn add_object(
        &mut self,
        host: &mut Host,
        object: &Object,
        style: &Style,
        handed_down: &Properties,
    ) -> Result<EntityId, Stop> {
        let (lua, name) = (self.objects.0.lua, &object.name);
        let label = format!("object {} (\"{name}\")", object.id);
        let properties = [&handed_down[..], &object.properties].concat();
        let id = self.spawn(host, self.objects, name, &object.class, label, properties)?;
        dress(host, id, style, BVec2::FALSE);
        shape(host, id, object);
        let path = lua.scope(|| {
            let Form::Shape { path, .. } = &object.form else { return None };
            let path = lua.push_path(path.clone());
            if !name.is_empty() && self.paths.get(name).is_nil() {
                self.paths.set(name, path);
            }
            Some(path.keep())
        });
        self.references.insert(object.id, (id, path));
        Ok(id)
    }

    /// Sets every entity's properties, and only then starts their behaviors, which may look at one another.
    fn finish(&self, host: &mut Host, lua: &Lua, map: &str) -> Result<(), Stop> {
        let behaviors = lua.push_table();
        let base = lua.top();
        for spawned in &self.spawned {
            self.fill(host, spawned, behaviors).map_err(|stop| spawned.blame(map, stop))?;
            lua.truncate(base);
        }
        for spawned in &self.spawned {
            if let Some(behavior) = behaviors.get_at(host.push_entity(lua, spawned.id)).given() {
                host.attach(lua, spawned.id, Some(behavior)).map_err(|stop| spawned.blame(map, stop))?;
            }
            lua.truncate(base);
        }
        Ok(())
    }

    fn push<'a>(&self, host: &Host, lua: &'a Lua, property: &Property) -> Value<'a> {
        match property {
            Property::Flag(flag) => lua.push_bool(*flag),
            Property::Whole(whole) => lua.push_integer(*whole),
            Property::Number(number) => lua.push_number(*number),
            Property::Text(text) => lua.push_text(text),
            Property::Object(id) => lua.push_maybe(self.references.get(id), |(entity, path)| {
                path.as_ref().map_or_else(|| host.push_entity(lua, *entity), |path| lua.push_ref(path))
            }),
            Property::List(items) => lua.push_list(items, |item| self.push(host, lua, item)),
            Property::Class(members) => self.push_table(host, lua, members).0,
        }
    }

    fn push_table<'a>(&self, host: &Host, lua: &'a Lua, properties: &Properties) -> Table<'a> {
        let table = lua.push_table();
        for (name, property) in properties {
            lua.scope(|| {
                let (key, value) = (lua.push_text(name), self.push(host, lua, property));
                // Tiled writes a colour or a file that is not set as empty text.
                if Field::named(key).is_none() || value.text().is_none_or(|text| !text.is_empty()) {
                    table.set_at(key, value);
                }
            });
        }
        table
    }

    /// Sets an entity's properties as fields, and stores its behavior in `behaviors`.
    fn fill(
        &self,
        host: &mut Host,
        Spawned { id, properties, .. }: &Spawned,
        behaviors: Table,
    ) -> Result<(), Stop> {
        let lua = behaviors.0.lua;
        let (entity, fields) = (host.push_entity(lua, *id).table(), self.push_table(host, lua, properties));
        let Some(entity) = entity.filter(|_| host.world.entities.is_alive(*id)) else { return Ok(()) };
        if let Some(module) = fields.get("behavior").text() {
            host.require(lua, &module)?;
            fields.set("behavior", lua.last());
            behaviors.set_at(entity.0, lua.last());
        }
        let (class, name) =
            (host.world.entities[*id].tags().to_vec(), host.world.entities[*id].name().map(Rc::from));
        host.fill(lua, *id, entity, fields, &[])?;
        let mut tags = host.world.entities[*id].tags().to_vec();
        tags.extend(class.into_iter().filter(|class| !host.world.entities[*id].has(class)));
        host.world.entities.set_tags(*id, tags);
        if name.is_some() {
            host.world.entities.set_name(*id, name);
        }
        Ok(())
    }
}

fn load_map(host: &mut Host, lua: &Lua) -> Answer {
    let name = lua.given(1, "").text()?;
    let map = lua.excuse(|| host.assets.map(&name))?;
    let [result, layers, objects, paths] = [(); 4].map(|()| lua.push_table());
    let mut loader = Loader { layers, objects, paths, spawned: Vec::new(), references: BTreeMap::new() };
    host.world.background = map.background.unwrap_or(host.world.background);
    // What scripts spawn, at a z of 0, stands among the objects of the topmost object layer.
    let has_objects = |layer: &Layer| matches!(layer.holds, Holds::Objects { .. });
    let level = map.layers.iter().rposition(has_objects).unwrap_or(map.layers.len());
    for (index, layer) in map.layers.into_iter().enumerate() {
        loader.add_layer(host, layer, index as f64 - level as f64)?;
    }
    loader.finish(host, lua, &name)?;
    result.set("layers", layers.0);
    result.set("objects", objects.0);
    result.set("paths", paths.0);
    result.set("properties", loader.push_table(host, lua, &map.properties).0);
    result.set("size", lua.push_plain(map.size));
    result.set("tile", lua.push_plain(map.tile));
    one(result.0.push())
}
