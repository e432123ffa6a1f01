//! `parallax` and its layers.

use glam::DVec2;

use super::points::point;
use super::{NOTHING, add_properties, one, unknown_field};
use crate::lua::{Lua, Native};
use crate::script::Host;
use crate::script::objects::DIRECTIONS;
use crate::script::objects::fields::fill;
use crate::script::values::errors::{Answer, Stop};
use crate::script::values::read::Arg;
use crate::world::{Parallax, ParallaxImage, ParallaxLayer, parallax};

pub const GLOBALS: &[Native<Host>] = &[Native("parallax", parallax)];

fn strip(host: &mut Host, arg: Arg) -> Result<ParallaxImage, Stop> {
    match (arg.value.entity(), arg.value.text()) {
        (Some(id), _) if host.world.entities[id].scroll_direction().is_none() => {
            Ok(ParallaxImage::Entity(id))
        }
        (_, Some(name)) => Ok(ParallaxImage::Sprite(host.assets.sprite(&name)?)),
        _ => Err(arg.expected("an image's name or an entity")),
    }
}

fn layer(host: &mut Host, arg: Arg, share: f64) -> Result<ParallaxLayer, Stop> {
    let plain = |strip| ParallaxLayer {
        image: strip,
        speed_factor: share,
        speed: None,
        camera_factor: share,
        y: None,
        offset: DVec2::ZERO,
    };
    let Some(given) = arg.value.plain_table() else { return strip(host, arg).map(plain) };
    // The image may also come first, without its name.
    let named = arg.value.lua.push_table();
    given.each(|key, value| {
        if key.integer() == Some(1) {
            named.set("image", value);
        } else {
            named.set_at(key, value);
        }
        Ok::<(), Stop>(())
    })?;
    let [image, speed, y, camera] = named.0.called("").options(["image", "speed", "y", "camera"])?;
    let camera = camera.maybe(Arg::number)?.unwrap_or(share);
    Ok(ParallaxLayer {
        speed: speed.maybe(Arg::number)?,
        y: y.maybe(Arg::number)?,
        camera_factor: camera,
        ..plain(strip(host, image)?)
    })
}

fn parallax(host: &mut Host, lua: &Lua) -> Answer {
    static PROPERTIES: [Native<Host>; 2] = [Native("a parallax layer", get), Native("a parallax layer", set)];
    let fields = lua.given(1, "").table()?;
    let known = [
        "layers",
        "direction",
        "speed",
        "falloff",
        "z",
        "name",
        "tags",
        "pos",
        "x",
        "y",
        "scale",
        "color",
        "alpha",
        "visible",
    ];
    let [layers, direction, _, falloff, ..] = fields.0.called("").options(known)?;
    let direction = direction.maybe(|it| it.one_of(&DIRECTIONS))?.unwrap_or(DVec2::NEG_X);
    let slowing = 1.0 + falloff.maybe(Arg::amount)?.unwrap_or(0.5);
    let mut share = 1.0;
    let layers = layers.list(|arg| layer(host, arg, share).inspect(|_| share /= slowing))?;
    let count = layers.len() as i64;
    one(fill::spawn(host, fields, &["layers", "direction", "falloff"], |host, id, whole| {
        host.world.entities[id].z = -100.0;
        parallax::set_parallax(
            &mut host.world.entities,
            &mut host.world.index,
            id,
            Parallax { direction, layers },
        );
        let proxy = |index: i64| {
            let proxy = lua.push_table();
            let which = lua.push_table();
            which.set_item(1, whole.0);
            which.set_item(2, lua.push_integer(index));
            add_properties(proxy, &PROPERTIES[0], &PROPERTIES[1], Some(which.0));
            proxy.0
        };
        whole.set("layers", lua.push_list(0..count, proxy));
    })?)
}

/// The layer that the running native is bound to, and the speed of the whole.
fn this<'a>(host: &'a mut Host, lua: &Lua) -> (&'a mut ParallaxLayer, f64) {
    let which =
        lua.push_bound().table().and_then(|which| which.item(1).entity().zip(which.item(2).integer()));
    let (id, index) = which.expect("it is bound to a layer");
    let speed = host.world.entities.place(id).speed;
    (
        &mut parallax::parallax_mut(&mut host.world.entities, id).expect("a parallax stays one").layers
            [index as usize],
        speed,
    )
}

fn get(host: &mut Host, lua: &Lua) -> Answer {
    let (layer, whole) = this(host, lua);
    match lua.arg(2).text().as_deref() {
        Some("speed") => one(lua.push_number(layer.speed(whole))),
        Some("offset") => point(lua, layer.offset),
        Some("camera") => one(lua.push_number(layer.camera_factor)),
        Some("y") => one(lua.push_maybe(layer.y, |y| lua.push_number(y))),
        _ => Err(unknown_field("a parallax layer", lua.arg(2), ["speed", "offset", "camera", "y"])),
    }
}

fn set(host: &mut Host, lua: &Lua) -> Answer {
    let (layer, _) = this(host, lua);
    match lua.arg(2).text().as_deref() {
        Some("speed") => layer.speed = lua.given(3, "speed").maybe(Arg::number)?,
        Some("camera") => layer.camera_factor = lua.given(3, "camera").number()?,
        Some("y") => layer.y = lua.given(3, "y").maybe(Arg::number)?,
        _ => return Err(unknown_field("a parallax layer", lua.arg(2), ["speed", "camera", "y"])),
    }
    NOTHING
}
