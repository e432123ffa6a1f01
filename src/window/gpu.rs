//! The texture that batches are drawn into, and reading it back.

use egui::epaint::{ClippedPrimitive, ImageDelta, Primitive, TextureId};
use egui_wgpu::{RendererOptions, ScreenDescriptor, wgpu};
use glam::{DVec2, UVec2};
use image::RgbaImage;

use super::multiply::MultiplyPipeline;
use crate::content::{Problem, Source};
use crate::paint::{Batch, Interpolation, Painter};
use crate::space::Bounds;

/// Not an sRGB format: colours blend as they are stored, which is how Tiled and Aseprite show them.
const FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba8Unorm;

/// The UI beside and over the game's screen, in the render target's pixels.
pub struct UiFrame {
    /// The area that is left for the game.
    pub game_area: Bounds,
    pub batches: Vec<ClippedPrimitive>,
}

impl UiFrame {
    /// What egui has drawn in a frame.
    pub fn from_egui(
        game_area: Bounds,
        egui: &egui::Context,
        output: egui::FullOutput,
        gpu: &mut Gpu,
    ) -> UiFrame {
        let pixels_per_point = output.pixels_per_point;
        output.textures_delta.set.iter().for_each(|(id, pixels)| gpu.upload(*id, pixels));
        let mut batches = egui.tessellate(output.shapes, pixels_per_point);
        for batch in &mut batches {
            batch.clip_rect = batch.clip_rect * pixels_per_point;
            if let Primitive::Mesh(mesh) = &mut batch.primitive {
                mesh.vertices.iter_mut().for_each(|vertex| vertex.pos *= pixels_per_point);
            }
        }
        UiFrame { game_area, batches }
    }
}

pub struct Gpu {
    device: wgpu::Device,
    queue: wgpu::Queue,
    renderer: egui_wgpu::Renderer,
    /// Made when it is first needed.
    multiply: Option<MultiplyPipeline>,
    target: wgpu::Texture,
}

fn target(device: &wgpu::Device, size: UVec2) -> wgpu::Texture {
    device.create_texture(&wgpu::TextureDescriptor {
        label: Some("retake"),
        size: wgpu::Extent3d { width: size.x, height: size.y, depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format: FORMAT,
        usage: wgpu::TextureUsages::RENDER_ATTACHMENT
            | wgpu::TextureUsages::COPY_SRC
            | wgpu::TextureUsages::TEXTURE_BINDING,
        view_formats: &[],
    })
}

impl Gpu {
    pub fn new(device: wgpu::Device, queue: wgpu::Queue) -> Gpu {
        let options = RendererOptions { dithering: false, ..RendererOptions::default() };
        let renderer = egui_wgpu::Renderer::new(&device, FORMAT, options);
        Gpu { target: target(&device, UVec2::ONE), device, queue, renderer, multiply: None }
    }

    pub fn size(&self) -> UVec2 {
        UVec2::new(self.target.width(), self.target.height())
    }

    pub fn view(&self) -> wgpu::TextureView {
        self.target.create_view(&Default::default())
    }

    /// The size is clamped to the device's limits.
    pub fn resize(&mut self, size: UVec2) {
        let size = size.clamp(UVec2::ONE, UVec2::splat(self.device.limits().max_texture_dimension_2d));
        if size != self.size() {
            self.target = target(&self.device, size);
        }
    }

    pub fn upload(&mut self, id: TextureId, pixels: &ImageDelta) {
        self.renderer.update_texture(&self.device, &self.queue, id, pixels);
    }

    /// Draws a picture, and the UI around it.
    pub fn paint(
        &mut self,
        painter: &mut Painter,
        interpolation: &Interpolation,
        source: &dyn Source,
        ui_frame: Option<UiFrame>,
    ) {
        let no_ui =
            UiFrame { game_area: Bounds::sized(DVec2::ZERO, self.size().as_dvec2()), batches: Vec::new() };
        let ui_frame = ui_frame.unwrap_or(no_ui);
        let batches = painter.triangles(interpolation, source, ui_frame.game_area);
        for (id, pixels) in painter.uploads() {
            self.upload(id, &pixels);
        }
        let primitives: Vec<_> =
            batches.into_iter().map(|batch| self.primitive(batch)).chain(ui_frame.batches).collect();
        self.draw(&primitives);
    }

    fn primitive(&mut self, Batch { mesh, clip, multiplies }: Batch) -> ClippedPrimitive {
        let size = self.size().as_vec2().to_array().into();
        let primitive = match self.renderer.texture(&mesh.texture_id).filter(|_| multiplies) {
            Some(texture) => {
                let pipeline =
                    self.multiply.get_or_insert_with(|| MultiplyPipeline::new(&self.device, FORMAT));
                Primitive::Callback(pipeline.callback(&self.device, &mesh, texture.bind_group.clone(), size))
            }
            None => Primitive::Mesh(mesh),
        };
        ClippedPrimitive { clip_rect: clip, primitive }
    }

    fn draw(&mut self, batches: &[ClippedPrimitive]) {
        let screen = ScreenDescriptor { size_in_pixels: self.size().into(), pixels_per_point: 1.0 };
        let mut encoder = self.device.create_command_encoder(&Default::default());
        self.renderer.update_buffers(&self.device, &self.queue, &mut encoder, batches, &screen);
        let attachment = wgpu::RenderPassColorAttachment {
            view: &self.view(),
            depth_slice: None,
            resolve_target: None,
            ops: wgpu::Operations {
                load: wgpu::LoadOp::Clear(wgpu::Color::BLACK),
                store: wgpu::StoreOp::Store,
            },
        };
        let pass =
            wgpu::RenderPassDescriptor { color_attachments: &[Some(attachment)], ..Default::default() };
        self.renderer.render(&mut encoder.begin_render_pass(&pass).forget_lifetime(), batches, &screen);
        self.queue.submit([encoder.finish()]);
    }

    /// `other` must have the same size, and its format may differ only in being sRGB.
    pub fn copy_to(&self, other: &wgpu::Texture) {
        let mut encoder = self.device.create_command_encoder(&Default::default());
        encoder.copy_texture_to_texture(
            self.target.as_image_copy(),
            other.as_image_copy(),
            self.target.size(),
        );
        self.queue.submit([encoder.finish()]);
    }

    /// Reads back the last frame that was drawn.
    pub fn pixels(&self) -> Result<RgbaImage, Problem> {
        let size = self.size();
        let row = (size.x * 4).next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT);
        let buffer = self.device.create_buffer(&wgpu::BufferDescriptor {
            label: Some("retake"),
            size: u64::from(row) * u64::from(size.y),
            usage: wgpu::BufferUsages::COPY_DST | wgpu::BufferUsages::MAP_READ,
            mapped_at_creation: false,
        });
        let layout =
            wgpu::TexelCopyBufferLayout { offset: 0, bytes_per_row: Some(row), rows_per_image: None };
        let mut encoder = self.device.create_command_encoder(&Default::default());
        let to = wgpu::TexelCopyBufferInfo { buffer: &buffer, layout };
        encoder.copy_texture_to_buffer(self.target.as_image_copy(), to, self.target.size());
        self.queue.submit([encoder.finish()]);

        let (sender, mapped) = std::sync::mpsc::channel();
        buffer.map_async(wgpu::MapMode::Read, .., move |outcome| _ = sender.send(outcome));
        if self.device.poll(wgpu::PollType::wait_indefinitely()).is_err() || mapped.recv() != Ok(Ok(())) {
            return Err(Problem::new("cannot read the picture back from the graphics card"));
        }
        let padded = buffer.get_mapped_range(..);
        let mut image = RgbaImage::new(size.x, size.y);
        for (to, from) in image.chunks_exact_mut(size.x as usize * 4).zip(padded.chunks_exact(row as usize)) {
            to.copy_from_slice(&from[..to.len()]);
        }
        Ok(image)
    }
}
