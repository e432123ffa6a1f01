//! Tiled's JSON forms as the XML that its parser reads. The two hold the same things under nearly the same names.

use quick_xml::escape::escape;
use serde_json::{Map, Value, json};

use crate::content::Problem;

pub fn to_xml(file: &str, text: &str) -> Result<String, Problem> {
    let root: Value = serde_json::from_str(text).map_err(|error| Problem::of_json(file, text, &error))?;
    let tag = match root["type"].as_str() {
        Some(tag @ ("map" | "tileset" | "template")) => tag,
        _ if root.get("layers").is_some() => "map",
        _ if root.get("tilewidth").is_some() => "tileset",
        _ => return Err(Problem::in_file(file, "this is not a Tiled map, tileset or template")),
    };
    Ok(element(tag, &root))
}

fn scalar(value: &Value) -> Option<String> {
    match value {
        Value::Bool(flag) => Some(u8::from(*flag).to_string()),
        Value::Number(number) => Some(number.to_string()),
        Value::String(text) => Some(escape(text).into_owned()),
        _ => None,
    }
}

fn each(list: &Value, convert: impl Fn(&Value) -> String) -> String {
    list.as_array().into_iter().flatten().map(convert).collect()
}

fn element(tag: &str, value: &Value) -> String {
    let (mut attributes, mut tilesets, mut inside) = (String::new(), String::new(), String::new());
    for (key, part) in value.as_object().into_iter().flatten() {
        let list = |tag: &str| each(part, |item| element(tag, item));
        match (tag, &key[..]) {
            (_, "tilesets") => tilesets += &list("tileset"),
            ("template", "tileset") => tilesets += &element("tileset", part),
            (_, "layers") => inside += &each(part, layer),
            (_, "objects") => inside += &list("object"),
            ("tileset", "tiles") => inside += &list("tile"),
            (_, "animation") => inside += &format!("<animation>{}</animation>", list("frame")),
            (_, "properties") => inside += &format!("<properties>{}</properties>", each(part, property)),
            (_, "tileoffset" | "objectgroup" | "object") | ("object", "text") => {
                inside += &element(key, part)
            }
            ("text", "text") => inside += &scalar(part).unwrap_or_default(),
            (_, "ellipse" | "point" | "capsule") if *part == true => inside += &format!("<{key}/>"),
            (_, "polygon" | "polyline") => {
                let points = each(part, |point| format!("{},{} ", point["x"], point["y"]));
                inside += &element(key, &json!({ "points": points.trim_end() }));
            }
            (_, "image") if *part != "" => inside += &image(value),
            ("layer", "data") => inside += &data(value, &cells(part)),
            ("layer", "chunks") => inside += &data(value, &list("chunk")),
            ("chunk", "data") => inside += &cells(part),
            _ if key.chars().all(|letter| letter.is_ascii_alphabetic()) => {
                let is_kind = key == "type" && !matches!(tag, "object" | "tile");
                attributes.extend(scalar(part).filter(|_| !is_kind).map(|text| format!(" {key}=\"{text}\"")));
            }
            _ => {}
        }
    }
    // The parser does not read past the start of an external tileset, and would take its end tag for the map's.
    if tilesets.is_empty() && inside.is_empty() {
        return format!("<{tag}{attributes}/>");
    }
    format!("<{tag}{attributes}>{tilesets}{inside}</{tag}>")
}

fn layer(value: &Value) -> String {
    let kind = value["type"].as_str().filter(|kind| matches!(*kind, "objectgroup" | "imagelayer" | "group"));
    element(kind.unwrap_or("layer"), value)
}

fn image(owner: &Value) -> String {
    // Older image layers do not say their image's size, and only a tileset's is ever used.
    let side = |name: &str| owner.get(name).cloned().unwrap_or(json!(1));
    let (source, key) = (&owner["image"], &owner["transparentcolor"]);
    element(
        "image",
        &json!({ "source": source, "width": side("imagewidth"), "height": side("imageheight"), "trans": key }),
    )
}

fn cells(data: &Value) -> String {
    scalar(data).unwrap_or_else(|| {
        each(data, |cell| scalar(cell).unwrap_or_default() + ",").trim_end_matches(',').into()
    })
}

fn data(layer: &Value, inside: &str) -> String {
    let encoding = scalar(&layer["encoding"]).unwrap_or("csv".to_owned());
    let compression = scalar(&layer["compression"]).filter(|name| !name.is_empty());
    let compression = compression.map_or(String::new(), |name| format!(" compression=\"{name}\""));
    format!("<data encoding=\"{encoding}\"{compression}>{inside}</data>")
}

fn property(value: &Value) -> String {
    typed("property", value)
}

/// A property, or an item of a list. The members of a class come without their types.
fn typed(tag: &str, entry: &Value) -> String {
    let value = &entry["value"];
    let guessed = match value {
        Value::Bool(_) => "bool",
        Value::Number(number) if number.is_i64() => "int",
        Value::Number(_) => "float",
        Value::Object(_) => "class",
        Value::Array(_) => "list",
        _ => "string",
    };
    let text = |key: &str| scalar(&entry[key]).unwrap_or_default();
    let kind = scalar(&entry["type"]).unwrap_or(guessed.to_owned());
    let start =
        format!("<{tag} name=\"{}\" type=\"{kind}\" propertytype=\"{}\"", text("name"), text("propertytype"));
    let members = |members: &Map<String, Value>| -> String {
        members.iter().map(|(name, value)| property(&json!({ "name": name, "value": value }))).collect()
    };
    match value {
        Value::Object(class) => format!("{start}><properties>{}</properties></{tag}>", members(class)),
        Value::Array(_) => format!("{start}>{}</{tag}>", each(value, |item| typed("item", item))),
        Value::Bool(flag) => format!("{start} value=\"{flag}\"/>"),
        _ => format!("{start} value=\"{}\"/>", text("value")),
    }
}
