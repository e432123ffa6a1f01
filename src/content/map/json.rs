//! Converts Tiled's JSON to the elements of its XML, which has the same data under nearly the same names.

use std::rc::Rc;

use serde_json::{Value, json};

use super::element::{Element, SourceFile};
use crate::content::Problem;

/// The fields that hold numbers. `null` is an error in these, and means nothing in any other.
const NUMBERS: &str = "x y width height rotation opacity gid id firstgid tileid duration tilewidth tileheight margin \
    spacing offsetx offsety parallaxx parallaxy parallaxoriginx parallaxoriginy hexsidelength pixelsize";

pub fn parse(source: &Rc<SourceFile>) -> Result<Element, Problem> {
    let SourceFile { file, text } = &**source;
    let root: Value =
        serde_json::from_str(text).map_err(|error| Problem::from_json_error(file, text, &error))?;
    let tag = match root["type"].as_str() {
        Some(tag @ ("map" | "tileset" | "template")) => tag,
        _ if root.get("__header__").is_some() || root.get("jsonVersion").is_some() => {
            return Err(super::ldtk_error(file));
        }
        Some("world") => {
            let problem = Problem::in_file(file, "this is a Tiled world, which Retake does not read");
            return Err(problem.advise("load its maps one by one."));
        }
        _ if root.get("layers").is_some() => "map",
        _ if root.get("tilewidth").is_some() => "tileset",
        _ if root.get("object").is_some() => "template",
        _ => return Err(Problem::in_file(file, "this is not a Tiled map, tileset or template")),
    };
    Ok(Converter(source).element(tag, &root))
}

/// Returns an element that has only these properties.
pub fn with_properties(source: &Rc<SourceFile>, properties: &[Value]) -> Element {
    Converter(source).element("class", &json!({ "properties": properties }))
}

fn scalar(value: &Value) -> Option<String> {
    match value {
        Value::Bool(_) | Value::Number(_) => Some(value.to_string()),
        Value::String(text) => Some(text.clone()),
        _ => None,
    }
}

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

fn members(object: &Value) -> impl Iterator<Item = (&String, &Value)> {
    object.as_object().into_iter().flatten()
}

fn cells(data: &Value) -> String {
    scalar(data).unwrap_or_else(|| items(data).map(|cell| format!("{cell},")).collect())
}

fn with_children(mut element: Element, children: impl Iterator<Item = Element>) -> Element {
    element.children.extend(children.map(Rc::new));
    element
}

struct Converter<'a>(&'a Rc<SourceFile>);

impl Converter<'_> {
    fn element(&self, tag: &str, value: &Value) -> Element {
        let mut element = Element::new(tag, self.0);
        for (key, part) in members(value) {
            match (tag, &key[..]) {
                ("text", "text") | ("chunk", "data") => element.text = cells(part),
                ("layer", "data") => {}
                (_, "type") if !matches!(tag, "object" | "tile") => {}
                _ if part.is_null() && NUMBERS.split(' ').any(|name| name == key) => {
                    element.attributes.push((key.clone(), part.to_string()))
                }
                _ => element.attributes.extend(scalar(part).map(|text| (key.clone(), text))),
            }
            element.children.extend(self.children(tag, value, key, part).into_iter().map(Rc::new));
        }
        element
    }

    /// Returns the elements that correspond to one field of `owner`.
    fn children(&self, tag: &str, owner: &Value, key: &str, part: &Value) -> Vec<Element> {
        let list = |tag: &'static str| items(part).map(move |item| self.element(tag, item));
        let data = || {
            self.element(
                "data",
                &json!({ "encoding": owner["encoding"], "compression": owner["compression"] }),
            )
        };
        let child = match (tag, key) {
            _ if part.is_null() => return Vec::new(),
            (_, "tilesets") => return list("tileset").collect(),
            (_, "layers") => return items(part).map(|layer| self.layer(layer)).collect(),
            (_, "objects") => return list("object").collect(),
            ("tileset", "tiles") if part.is_array() => return list("tile").collect(),
            ("tileset", "tiles" | "tileproperties") => return self.old_tiles(owner),
            (_, "animation") => with_children(Element::new(key, self.0), list("frame")),
            (_, "properties") => self.properties(part, &owner["propertytypes"]),
            (_, "tileset" | "tileoffset" | "grid" | "objectgroup" | "object") | ("object", "text") => {
                self.element(key, part)
            }
            (_, "ellipse" | "point" | "capsule") if *part == true => Element::new(key, self.0),
            (_, "polygon" | "polyline") => {
                let points: String =
                    items(part).map(|point| format!("{},{} ", point["x"], point["y"])).collect();
                self.element(key, &json!({ "points": points }))
            }
            (_, "image") => {
                let [width, height, key] =
                    ["imagewidth", "imageheight", "transparentcolor"].map(|name| &owner[name]);
                self.element(
                    "image",
                    &json!({ "source": part, "width": width, "height": height, "trans": key }),
                )
            }
            ("layer", "data") => Element { text: cells(part), ..data() },
            ("layer", "chunks") => with_children(data(), list("chunk")),
            _ => return Vec::new(),
        };
        vec![child]
    }

    fn layer(&self, value: &Value) -> Element {
        let kind =
            value["type"].as_str().filter(|kind| matches!(*kind, "objectgroup" | "imagelayer" | "group"));
        self.element(kind.unwrap_or("layer"), value)
    }

    /// Before Tiled 1.2, tiles and their properties were in separate objects, keyed by tile id.
    fn old_tiles(&self, set: &Value) -> Vec<Element> {
        let tile = |(id, _): (&String, _)| {
            let mut tile = set["tiles"][id].as_object().cloned().unwrap_or_default();
            let properties = &set["tileproperties"][id];
            let types = &set["tilepropertytypes"][id];
            tile.extend(
                [("id", &json!(id)), ("properties", properties), ("propertytypes", types)]
                    .map(|(key, it)| (key.to_owned(), it.clone())),
            );
            self.element("tile", &tile.into())
        };
        members(&set["tiles"]).chain(members(&set["tileproperties"])).map(tile).collect()
    }

    /// Properties are either a list of entries, or an object of values by name. Classes use the second form,
    /// and so do old files, which give the types in `types`.
    fn properties(&self, all: &Value, types: &Value) -> Element {
        let listed = items(all).map(|it| self.entry("property", it));
        let named =
            members(all).map(|(name, value)| self.typed("property", &json!(name), &types[name], value));
        with_children(Element::new("properties", self.0), listed.chain(named))
    }

    fn entry(&self, tag: &str, entry: &Value) -> Element {
        let mut element = self.typed(tag, &entry["name"], &entry["type"], &entry["value"]);
        element
            .attributes
            .extend(scalar(&entry["propertytype"]).map(|name| ("propertytype".to_owned(), name)));
        element
    }

    fn typed(&self, tag: &str, name: &Value, kind: &Value, value: &Value) -> Element {
        let kind = kind.as_str().unwrap_or(match value {
            Value::Bool(_) => "bool",
            Value::Number(_) => "int",
            Value::Object(_) => "class",
            Value::Array(_) => "list",
            _ => "",
        });
        let mut element = Element::new(tag, self.0);
        let attributes = [("name", scalar(name)), ("type", Some(kind.to_owned())), ("value", scalar(value))];
        element.attributes = attributes.map(|(key, text)| (key.to_owned(), text.unwrap_or_default())).into();
        let class = value.is_object().then(|| self.properties(value, &Value::Null));
        let listed = items(value).map(|item| self.entry("item", item));
        with_children(element, listed.chain(class))
    }
}
