//! A map's groups and object layers, which move and hide their members.

use glam::DVec2;

use super::{Entities, Entity, EntityId};

/// The initial state of a group or an object layer. Its members have positions in the map's space, so the
/// layer adds only its changes since then.
#[derive(Clone)]
pub struct LayerOrigin {
    pub pos: DVec2,
    pub z: f64,
    /// The members that are hidden with the layer, if the map hides the layer and no script has shown it yet.
    /// A script may show each member separately.
    pub hidden_members: Option<Vec<EntityId>>,
}

impl Entity {
    pub(super) fn shows_its_children(&self) -> bool {
        self.visible
            || self.extras.layer_origin.as_ref().is_some_and(|origin| origin.hidden_members.is_some())
    }
}

/// Hides a layer that is hidden in its map, along with its members.
pub fn hide_with_members(entities: &mut Entities, id: EntityId) {
    let shown = entities[id].children().filter(|member| entities[*member].visible);
    let members: Vec<EntityId> = shown.collect();
    members.iter().for_each(|member| hide_with_members(entities, *member));
    entities[id].visible = false;
    if let Some(origin) = layer_origin_mut(entities, id) {
        origin.hidden_members = Some(members);
    }
}

pub fn set_visible(entities: &mut Entities, id: EntityId, is_visible: bool) {
    entities[id].visible = is_visible;
    for member in layer_origin_mut(entities, id)
        .and_then(|origin| origin.hidden_members.take_if(|_| is_visible))
        .unwrap_or_default()
    {
        if entities.is_alive(member) {
            set_visible(entities, member, true);
        }
    }
}

fn layer_origin_mut(entities: &mut Entities, id: EntityId) -> Option<&mut LayerOrigin> {
    entities[id].extras.get_mut()?.layer_origin.as_deref_mut()
}
