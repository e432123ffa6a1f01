//! Reads the custom properties of any element of a map.

use super::element::{Element, color};
use super::project::{Classes, overlay};
use super::{Properties, Property};
use crate::content::{FileKind, Layout};

/// Tiled's paths are relative to the file that contains them, but scripts need paths relative to `assets/`.
fn file(holder: &Element, written: &str, layout: &Layout) -> Property {
    let file = holder.file(written).ok().filter(|_| !written.is_empty());
    Property::Text(
        file.as_ref().and_then(|file| file.strip_prefix(layout.assets())).unwrap_or(written).to_owned(),
    )
}

/// JSON does not store the types of a class's members. So that XML and JSON agree, both infer a member's type
/// from its value.
fn kind_of<'a>(element: &'a Element, text: &str, is_member: bool) -> &'a str {
    match element.get("type").unwrap_or("string") {
        "float" if is_member => "int",
        "color" if is_member && text.is_empty() => "string",
        "string" if is_member && text.len() == 9 && text.starts_with('#') => "color",
        "string" if is_member && FileKind::of(text).is_some() => "file",
        kind => kind,
    }
}

fn value(element: &Element, layout: &Layout, classes: &Classes, is_member: bool) -> Property {
    let text = element.get("value").unwrap_or(&element.text);
    let digits = Some(text.trim()).filter(|digits| !digits.is_empty()).unwrap_or("0");
    let number = || digits.parse().ok().filter(|number: &f64| number.is_finite()).map(Property::Number);
    let typed = match kind_of(element, text, is_member) {
        "bool" => Some(Property::Flag(matches!(digits, "true" | "1"))),
        "int" => digits.parse().ok().map(Property::Integer).or_else(number),
        "float" => number(),
        "color" if text.is_empty() => Some(Property::Unset),
        "color" => color(text).map(|color| Property::Text(color.hex())),
        "file" => Some(file(element, text, layout)),
        "object" => digits.parse().ok().map(Property::Object),
        "list" => Some(Property::List(
            element.all("item").map(|item| value(item, layout, classes, false)).collect(),
        )),
        "class" => {
            let defaults = classes.defaults(element.get("propertytype"), "property");
            Some(Property::Class(overlay(defaults, listed(element, layout, classes, true))))
        }
        _ => None,
    };
    typed.unwrap_or_else(|| Property::Text(text.to_owned()))
}

fn listed(owner: &Element, layout: &Layout, classes: &Classes, are_members: bool) -> Properties {
    let all = owner.all("properties").flat_map(|list| list.all("property"));
    all.map(|property| (property.string("name"), value(property, layout, classes, are_members))).collect()
}

/// Returns the properties that an element sets itself.
pub fn of(owner: &Element, layout: &Layout, classes: &Classes) -> Properties {
    listed(owner, layout, classes, false)
}
