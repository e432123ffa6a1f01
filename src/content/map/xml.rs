//! Parses Tiled's XML files into elements.

use std::rc::Rc;

use quick_xml::events::{BytesStart, Event};

use super::element::{Element, SourceFile};
use crate::content::Problem;

const MAX_DEPTH: usize = 64;

fn opened(tag: &BytesStart, source: &Rc<SourceFile>, byte: usize) -> quick_xml::Result<Element> {
    let mut element = Element::new(&String::from_utf8_lossy(tag.name().as_ref()), source);
    for attribute in tag.attributes() {
        let attribute = attribute?;
        let name = String::from_utf8_lossy(attribute.key.as_ref()).into_owned();
        element.attributes.push((name, attribute.unescape_value()?.into_owned()));
    }
    Ok(Element { byte: Some(byte), ..element })
}

fn add_child(parent: &mut Element, child: Element) {
    // A layer may have millions of `tile` elements, so they are stored as comma-separated text.
    if child.tag == "tile" && matches!(&parent.tag[..], "data" | "chunk") {
        parent.text.extend([child.get("gid").unwrap_or("0"), ","]);
    } else {
        parent.children.push(Rc::new(child));
    }
}

pub fn parse(source: &Rc<SourceFile>) -> Result<Element, Problem> {
    let mut reader = quick_xml::Reader::from_str(&source.text);
    let mut open = Vec::<Element>::new();
    reader.expand_empty_elements(true);
    loop {
        let byte = reader.buffer_position();
        let event = reader.read_event();
        let error_here = |why: String| Problem::in_file(&source.file, why).at_byte(byte, &source.text);
        let unreadable = |error| error_here(format!("cannot read this XML: {error}"));
        match (event.map_err(unreadable)?, open.len(), open.last_mut()) {
            (Event::Eof, ..) => return Err(error_here("this file is cut short".to_owned())),
            (Event::Start(_), MAX_DEPTH, _) => {
                return Err(error_here(format!("this nests more than {MAX_DEPTH} deep")));
            }
            (Event::Start(tag), ..) => open.push(opened(&tag, source, byte).map_err(unreadable)?),
            (Event::Text(text), _, Some(last)) => {
                last.text += &text.unescape().map_err(unreadable)?.replace("\r\n", "\n")
            }
            (Event::CData(text), _, Some(last)) => {
                last.text += &String::from_utf8_lossy(&text).replace("\r\n", "\n")
            }
            (Event::End(_), ..) => match (open.pop(), open.last_mut()) {
                (Some(child), Some(parent)) => add_child(parent, child),
                (root, _) => return root.ok_or_else(|| error_here("this tag was never opened".to_owned())),
            },
            _ => {}
        }
    }
}
