//! A map's groups and object layers, which carry what is in them.

use glam::DVec2;

use super::{Entity, EntityId, World};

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

impl World {
    /// Hides a layer as its map does.
    pub fn hide_with_members(&mut self, id: EntityId) {
        let shown = self.entities[id].children().filter(|member| self.entities[*member].visible);
        let members: Vec<EntityId> = shown.collect();
        members.iter().for_each(|member| self.hide_with_members(*member));
        self.entities[id].visible = false;
        if let Some(rest) = self.rest(id) {
            rest.hidden = Some(members);
        }
    }

    pub fn set_visible(&mut self, id: EntityId, is_visible: bool) {
        self.entities[id].visible = is_visible;
        for member in self.rest(id).and_then(|rest| rest.hidden.take_if(|_| is_visible)).unwrap_or_default() {
            if self.entities.is_alive(member) {
                self.set_visible(member, true);
            }
        }
    }

    fn rest(&mut self, id: EntityId) -> Option<&mut Rest> {
        self.entities[id].extras.edited()?.rest.as_deref_mut()
    }
}
