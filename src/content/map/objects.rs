//! A map's objects.

use std::rc::Rc;

use glam::{BVec2, DAffine2, DMat2, DVec2, Vec2Swizzles};

use super::element::Element;
use super::figure::{Figure, Instance};
use super::reader::Reader;
use super::tileset::{Found, Tileset, Tilesets, flags};
use super::{Form, Object, Properties, properties};
use crate::content::{Color, Lattice, Orientation, Problem, Sheet, SpriteFrame};
use crate::motion::heading;
use crate::space::Bounds;

fn anchor(set: &Tileset, lattice: &Lattice) -> DVec2 {
    let is_isometric = matches!(lattice.orientation, Orientation::Isometric { .. });
    let said = set.element.get("objectalignment").filter(|said| *said != "unspecified");
    let said = said.unwrap_or(if is_isometric { "bottom" } else { "bottomleft" });
    DVec2::new(share(said, "left", "right"), share(said, "top", "bottom"))
}

/// How far an alignment is from one end to the other.
fn share(said: &str, start: &str, end: &str) -> f64 {
    match (said.contains(start), said.contains(end)) {
        (true, _) => 0.0,
        (_, true) => 1.0,
        _ => 0.5,
    }
}

fn text(element: &Element) -> Result<Form, Problem> {
    let across = element.get("halign").filter(|said| *said != "justify").unwrap_or("left");
    Ok(Form::Text {
        text: element.text.clone(),
        size: element.number("pixelsize", 16.0)?.clamp(1.0, 512.0),
        color: element.color("color")?.unwrap_or(Color::from_bytes([0, 0, 0, 255])),
        align: DVec2::new(
            share(across, "left", "right"),
            share(element.get("valign").unwrap_or("top"), "top", "bottom"),
        ),
        wraps: element.flag("wrap", false)?,
    })
}

fn turned(sheet: &Sheet) -> Sheet {
    let turn = |frame: &SpriteFrame| SpriteFrame {
        is_turned: true,
        cut: Bounds::sized(frame.cut.min, frame.cut.size().yx()),
        ..frame.clone()
    };
    Sheet { size: sheet.size.yx(), frames: sheet.frames.iter().map(turn).collect(), tags: Vec::new() }
}

impl Object {
    fn show_tile(
        &mut self,
        reader: &mut Reader,
        lattice: &Lattice,
        (set, id, sprite): Found,
        number: u32,
    ) -> Result<(), Problem> {
        if let Some(tile) = set.tile(id) {
            self.properties = properties::of(tile, reader.assets.files.layout());
            self.class = tile.class().unwrap_or_default().to_owned();
        }
        let (room, anchor) =
            (DVec2::select(self.size.cmpgt(DVec2::ZERO), self.size, sprite.size), anchor(set, lattice));
        self.size = set.fitted(sprite.size, room);
        let anchor =
            if self.size == room { anchor } else { (anchor - 0.5) * room / self.size.max(DVec2::ONE) + 0.5 };
        self.anchor = anchor - set.offset / sprite.size.max(DVec2::ONE);
        let [across, down, is_transposed, _] = flags(number);
        let shapes = set.shapes(reader, id, sprite.size, |share| {
            let share = if is_transposed { share.yx() } else { share };
            (DVec2::select(BVec2::new(across, down), 1.0 - share, share) - self.anchor) * self.size
        })?;
        // A quarter turn and a flip make a transposition.
        let sprite = if is_transposed { Rc::new(turned(&sprite)) } else { sprite };
        self.form = Form::Tile { shapes, sprite, flip: BVec2::new(across, down != is_transposed) };
        Ok(())
    }

    fn show_figure(&mut self, element: &Element, lattice: &Lattice, figure: &Figure) -> Result<(), Problem> {
        let step = |by: DVec2| lattice.project(by) - lattice.project(DVec2::ZERO);
        let (slant, turn) = (DMat2::from_cols(step(DVec2::X), step(DVec2::Y)), heading(self.angle));
        let place = DAffine2::from_mat2_translation(DMat2::from_cols(turn, turn.perp()) * slant, self.pos);
        let path = figure.path(self.size).map(|path| path?.transformed(place).map(Rc::new)).transpose();
        let path = path.map_err(|error| element.refuse(format!("it {error}")))?;
        let outline: Vec<DVec2> =
            figure.outline(self.size).into_iter().map(|corner| slant * corner).collect();
        let is_rectangle = matches!(figure, Figure::Rectangle);
        let is_box = slant == DMat2::IDENTITY && self.size.min_element() > 0.0;
        if path.is_some() || (is_rectangle && !is_box && self.size != DVec2::ZERO) {
            let closed = outline.len() > 2 && !matches!(figure, Figure::Polyline(_));
            self.form = Form::Shape { path, outline, closed };
        } else if !is_rectangle {
            self.size = DVec2::ZERO;
        }
        Ok(())
    }

    /// `offset` is its layer's.
    pub(super) fn read(
        reader: &mut Reader,
        lattice: &Lattice,
        sets: &Tilesets,
        offset: DVec2,
        element: &Element,
    ) -> Result<Object, Problem> {
        let instance = Instance::of(reader, element)?;
        let mut object = Object {
            id: element.whole("id")?.unwrap_or(0),
            name: instance.giver("name").words("name"),
            label: format!("{}, {}", element.source.file, element.label()),
            class: String::new(),
            pos: lattice.project(instance.pos()?) + offset,
            angle: instance.angle()?,
            size: instance.size()?,
            anchor: DVec2::ZERO,
            visible: instance.giver("visible").flag("visible", true)?,
            opacity: instance.number("opacity", 1.0)?,
            properties: Properties::new(),
            form: Form::Area,
        };
        if let Some(number) = instance.giver("gid").whole("gid")?.filter(|number| *number != 0) {
            let template = instance.template.as_ref().filter(|_| element.get("gid").is_none());
            let own = template.map(|template| Tilesets::of(reader, template)).transpose()?;
            if let Some(tile) = own.as_ref().unwrap_or(sets).find(reader, element, number)? {
                object.show_tile(reader, lattice, tile, number)?;
            }
        } else if let Some(kind) = instance.kind().filter(|kind| kind.tag == "text") {
            object.form = text(kind)?;
        } else {
            object.show_figure(element, lattice, &instance.figure()?)?;
        }
        for giver in instance.base().into_iter().chain([element]) {
            object.properties.extend(properties::of(giver, reader.assets.files.layout()));
            object.class = giver.class().map_or(object.class, str::to_owned);
        }
        Ok(object)
    }
}
