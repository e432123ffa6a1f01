//! Bindings for `parallax` and its layers.

use glam::DVec2;

use super::points::point;
use super::{RETURN_NOTHING, add_properties, return_one, unknown_field};
use crate::lua::{Lua, Native};
use crate::script::Host;
use crate::script::objects::DIRECTIONS;
use crate::script::objects::fields::fill;
use crate::script::values::errors::{NativeError, NativeResult};
use crate::script::values::read::Arg;
use crate::world::{Parallax, ParallaxImage, ParallaxLayer, parallax};

pub const GLOBALS: &[Native<Host>] = &[Native("parallax", parallax)];

fn read_image(host: &mut Host, arg: Arg) -> Result<ParallaxImage, NativeError> {
    match (arg.value.entity(), arg.value.text()) {
        (Some(id), _) if host.world.entities[id].scroll_direction().is_none() => {
            Ok(ParallaxImage::Entity(id))
        }
        (_, Some(name)) => Ok(ParallaxImage::Sprite(host.assets.sprite(&name)?)),
        _ => Err(arg.expected("an image's name or an entity")),
    }
}

fn layer(host: &mut Host, arg: Arg, speed_factor: f64) -> Result<ParallaxLayer, NativeError> {
    let plain = |strip| ParallaxLayer {
        image: strip,
        speed_factor,
        speed: None,
        camera_factor: speed_factor,
        y: None,
        offset: DVec2::ZERO,
    };
    let Some(given) = arg.value.plain_table() else { return read_image(host, arg).map(plain) };
    // The image may also be the first item, without the key `image`.
    let named = arg.value.lua.push_table();
    given.try_for_each(|key, value| {
        if key.integer() == Some(1) {
            named.set("image", value);
        } else {
            named.set_at(key, value);
        }
        Ok::<(), NativeError>(())
    })?;
    let [image, speed, y, camera] = named.0.named("").options(["image", "speed", "y", "camera"])?;
    let camera = camera.optional(Arg::number)?.unwrap_or(speed_factor);
    Ok(ParallaxLayer {
        speed: speed.optional(Arg::number)?,
        y: y.optional(Arg::number)?,
        camera_factor: camera,
        ..plain(read_image(host, image)?)
    })
}

fn parallax(host: &mut Host, lua: &Lua) -> NativeResult {
    static PROPERTIES: [Native<Host>; 2] = [Native("a parallax layer", get), Native("a parallax layer", set)];
    let fields = lua.named_arg(1, "").table()?;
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
    let [layers, direction, _, falloff, ..] = fields.0.named("").options(known)?;
    let direction = direction.optional(|it| it.one_of(&DIRECTIONS))?.unwrap_or(DVec2::NEG_X);
    let divisor = 1.0 + falloff.optional(Arg::non_negative)?.unwrap_or(0.5);
    let mut speed_factor = 1.0;
    let layers = layers.list(|arg| layer(host, arg, speed_factor).inspect(|_| speed_factor /= divisor))?;
    let count = layers.len() as i64;
    return_one(fill::spawn(host, fields, &["layers", "direction", "falloff"], |host, id, whole| {
        host.world.entities[id].z = -100.0;
        parallax::set_parallax(
            &mut host.world.entities,
            &mut host.world.index,
            id,
            Parallax { direction, layers },
        );
        let proxy = |index: i64| {
            let proxy = lua.push_table();
            let bound = lua.push_table();
            bound.set_item(1, whole.0);
            bound.set_item(2, lua.push_integer(index));
            add_properties(proxy, &PROPERTIES[0], &PROPERTIES[1], Some(bound.0));
            proxy.0
        };
        whole.set("layers", lua.push_list(0..count, proxy));
    })?)
}

/// Returns the layer that the running native is bound to, and the speed of the whole parallax.
fn this<'a>(host: &'a mut Host, lua: &Lua) -> (&'a mut ParallaxLayer, f64) {
    let bound =
        lua.push_bound().table().and_then(|bound| bound.item(1).entity().zip(bound.item(2).integer()));
    let (id, index) = bound.expect("the native is bound to a layer");
    let speed = host.world.entities.place(id).speed;
    (
        &mut parallax::parallax_mut(&mut host.world.entities, id)
            .expect("a parallax stays a parallax")
            .layers[index as usize],
        speed,
    )
}

fn get(host: &mut Host, lua: &Lua) -> NativeResult {
    let (layer, whole) = this(host, lua);
    match lua.arg(2).text().as_deref() {
        Some("speed") => return_one(lua.push_number(layer.speed(whole))),
        Some("offset") => point(lua, layer.offset),
        Some("camera") => return_one(lua.push_number(layer.camera_factor)),
        Some("y") => return_one(lua.push_optional(layer.y, |y| lua.push_number(y))),
        _ => Err(unknown_field("a parallax layer", lua.arg(2), ["speed", "offset", "camera", "y"])),
    }
}

fn set(host: &mut Host, lua: &Lua) -> NativeResult {
    let (layer, _) = this(host, lua);
    match lua.arg(2).text().as_deref() {
        Some("speed") => layer.speed = lua.named_arg(3, "speed").optional(Arg::number)?,
        Some("camera") => layer.camera_factor = lua.named_arg(3, "camera").number()?,
        Some("y") => layer.y = lua.named_arg(3, "y").optional(Arg::number)?,
        _ => return Err(unknown_field("a parallax layer", lua.arg(2), ["speed", "camera", "y"])),
    }
    RETURN_NOTHING
}
