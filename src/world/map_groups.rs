//! A map's groups and object layers, which carry what is in them.

use glam::DVec2;

use super::entities::Entities;
use super::{Entity, EntityId};

/// How the map has left such a layer. What it holds has the map's own places, so the layer adds only what has changed since.
#[derive(Clone)]
pub struct Rest {
    pub pos: DVec2,
    pub z: f64,
    /// If the map hides it and no script has shown it yet: what is hidden with it. A script may show each alone.
    pub hidden: Option<Vec<EntityId>>,
}

impl Entity {
    pub(super) fn shows_its_children(&self) -> bool {
        self.visible || self.extras.rest.as_ref().is_some_and(|rest| rest.hidden.is_some())
    }
}

/// Hides a layer as its map does.
pub fn hide_with_members(entities: &mut Entities, id: EntityId) {
    let shown = entities[id].children().filter(|member| entities[*member].visible);
    let members: Vec<EntityId> = shown.collect();
    members.iter().for_each(|member| hide_with_members(entities, *member));
    entities[id].visible = false;
    if let Some(rest) = layer_origin_mut(entities, id) {
        rest.hidden = Some(members);
    }
}

pub fn set_visible(entities: &mut Entities, id: EntityId, is_visible: bool) {
    entities[id].visible = is_visible;
    for member in layer_origin_mut(entities, id)
        .and_then(|rest| rest.hidden.take_if(|_| is_visible))
        .unwrap_or_default()
    {
        if entities.is_alive(member) {
            set_visible(entities, member, true);
        }
    }
}

fn layer_origin_mut(entities: &mut Entities, id: EntityId) -> Option<&mut Rest> {
    entities[id].extras.edited()?.rest.as_deref_mut()
}
