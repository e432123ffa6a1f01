//! Drawing with no window, and so with no display.

use egui_wgpu::wgpu;
use glam::DVec2;
use image::RgbaImage;
use image::imageops::{FilterType, resize};

use super::gpu::Gpu;
use crate::content::{Problem, Source};
use crate::paint::{Interpolation, Painter};

use crate::world::picture::Picture;

/// The help text for when there is no graphics driver.
pub(super) const NO_DRIVER: &str = "install a graphics driver. On Debian or Ubuntu, the package mesa-vulkan-drivers draws with no graphics card.";

pub struct Offscreen {
    gpu: Gpu,
    painter: Painter,
}

impl Offscreen {
    pub fn new() -> Result<Offscreen, Problem> {
        let cannot =
            |why: &dyn std::fmt::Display| Problem::new(format!("cannot draw: {why}")).advise(NO_DRIVER);
        // Drivers that are probed but not used print errors about what they lack.
        let _quiet = gag::Gag::stderr();
        let adapter = |backends| {
            let descriptor = wgpu::InstanceDescriptor {
                backends,
                ..wgpu::InstanceDescriptor::new_without_display_handle()
            };
            pollster::block_on(wgpu::Instance::new(descriptor).request_adapter(&Default::default()))
        };
        let adapter = adapter(wgpu::Backends::PRIMARY).or_else(|_| adapter(wgpu::Backends::SECONDARY));
        let adapter = adapter.map_err(|_| cannot(&"no graphics driver was found"))?;
        let descriptor = wgpu::DeviceDescriptor { required_limits: adapter.limits(), ..Default::default() };
        let (device, queue) =
            pollster::block_on(adapter.request_device(&descriptor)).map_err(|error| cannot(&error))?;
        Ok(Offscreen { gpu: Gpu::new(device, queue), painter: Painter::default() })
    }

    /// The picture at `scale` times the game's size.
    pub fn draw(&mut self, picture: &Picture, source: &dyn Source, scale: f64) -> Result<RgbaImage, Problem> {
        let size =
            |scale: f64| (picture.size * scale).round().clamp(DVec2::ONE, DVec2::splat(8192.0)).as_uvec2();
        // At a scale below 1, thin strokes would fall between pixels, so the picture is drawn at full size
        // and then shrunk.
        self.gpu.resize(size(scale.max(1.0)));
        self.gpu.paint(&mut self.painter, &Interpolation::of(picture), source, None);
        let pixels = self.gpu.pixels()?;
        let size = size(scale);
        Ok(if scale < 1.0 { resize(&pixels, size.x, size.y, FilterType::CatmullRom) } else { pixels })
    }
}
