//! Drawing with no window, and so with no display.

use egui_wgpu::wgpu;
use image::RgbaImage;

use super::paint::{Blend, Gpu, Painter};
use crate::content::{Folder, Problem};
use crate::world::picture::Picture;

/// What to try when there is nothing to draw with.
pub(super) const NO_DRIVER: &str = "install a graphics driver. On Debian or Ubuntu, the package mesa-vulkan-drivers draws with no graphics card.";

pub struct Offscreen {
    gpu: Gpu,
    painter: Painter,
}

impl Offscreen {
    pub fn new() -> Result<Offscreen, Problem> {
        let cannot =
            |why: &dyn std::fmt::Display| Problem::new(format!("cannot draw: {why}")).advise(NO_DRIVER);
        let adapter = |backends| {
            let wanted = wgpu::InstanceDescriptor {
                backends,
                ..wgpu::InstanceDescriptor::new_without_display_handle()
            };
            pollster::block_on(wgpu::Instance::new(wanted).request_adapter(&Default::default()))
        };
        let adapter = adapter(wgpu::Backends::PRIMARY).or_else(|_| adapter(wgpu::Backends::SECONDARY));
        let adapter = adapter.map_err(|_| cannot(&"no graphics driver was found"))?;
        let wanted = wgpu::DeviceDescriptor { required_limits: adapter.limits(), ..Default::default() };
        let (device, queue) =
            pollster::block_on(adapter.request_device(&wanted)).map_err(|error| cannot(&error))?;
        Ok(Offscreen { gpu: Gpu::new(device, queue), painter: Painter::default() })
    }

    /// The picture as a window `scale` times the game's size shows it.
    pub fn draw(&mut self, picture: &Picture, folder: &Folder, scale: f64) -> Result<RgbaImage, Problem> {
        self.gpu.resize((picture.size * scale).round().min(glam::DVec2::splat(8192.0)).as_uvec2());
        self.painter.paint(&mut self.gpu, &Blend::of(picture), folder, Vec::new());
        self.gpu.pixels()
    }
}
