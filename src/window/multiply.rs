//! Draws the batches that multiply what is behind them. egui's renderer has only one blend mode.

use egui::epaint::{Mesh, PaintCallback, PaintCallbackInfo};
use egui::{Rect, Vec2};
use egui_wgpu::wgpu::util::DeviceExt;
use egui_wgpu::{Callback, CallbackResources, CallbackTrait, wgpu};

const SHADER: &str = "
struct Fragment { @builtin(position) pos: vec4f, @location(0) uv: vec2f, @location(1) color: vec4f }

@group(0) @binding(0) var image: texture_2d<f32>;
@group(0) @binding(1) var image_sampler: sampler;

@vertex fn vertex(@location(0) pos: vec2f, @location(1) uv: vec2f, @location(2) color: vec4f) -> Fragment {
    return Fragment(vec4f(pos, 0.0, 1.0), uv, color);
}

@fragment fn fragment(in: Fragment) -> @location(0) vec4f {
    return in.color * textureSample(image, image_sampler, in.uv);
}";

pub struct MultiplyPipeline(wgpu::RenderPipeline);

struct Draw {
    pipeline: wgpu::RenderPipeline,
    texture: wgpu::BindGroup,
    vertices: wgpu::Buffer,
    count: u32,
}

impl CallbackTrait for Draw {
    fn paint(&self, _: PaintCallbackInfo, pass: &mut wgpu::RenderPass<'static>, _: &CallbackResources) {
        pass.set_pipeline(&self.pipeline);
        pass.set_bind_group(0, &self.texture, &[]);
        pass.set_vertex_buffer(0, self.vertices.slice(..));
        pass.draw(0..self.count, 0..1);
    }
}

/// The layout must equal the one that egui's renderer makes its textures' bind groups with.
fn texture_layout(device: &wgpu::Device) -> wgpu::BindGroupLayout {
    let texture = wgpu::BindingType::Texture {
        multisampled: false,
        sample_type: wgpu::TextureSampleType::Float { filterable: true },
        view_dimension: wgpu::TextureViewDimension::D2,
    };
    let sampler = wgpu::BindingType::Sampler(wgpu::SamplerBindingType::Filtering);
    let entries = [(0, texture), (1, sampler)].map(|(binding, ty)| wgpu::BindGroupLayoutEntry {
        binding,
        visibility: wgpu::ShaderStages::FRAGMENT,
        ty,
        count: None,
    });
    device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: None, entries: &entries })
}

impl MultiplyPipeline {
    pub fn new(device: &wgpu::Device, format: wgpu::TextureFormat) -> MultiplyPipeline {
        let source = wgpu::ShaderSource::Wgsl(SHADER.into());
        let module = &device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source });
        let layout = device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
            bind_group_layouts: &[Some(&texture_layout(device))],
            ..Default::default()
        });
        let vertices = wgpu::VertexBufferLayout {
            array_stride: 20,
            step_mode: wgpu::VertexStepMode::Vertex,
            attributes: &wgpu::vertex_attr_array![0 => Float32x2, 1 => Float32x2, 2 => Unorm8x4],
        };
        let color = wgpu::BlendComponent { src_factor: wgpu::BlendFactor::Dst, ..wgpu::BlendComponent::OVER };
        let blend = Some(wgpu::BlendState { color, alpha: wgpu::BlendComponent::OVER });
        MultiplyPipeline(device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: Some("multiply"),
            layout: Some(&layout),
            vertex: wgpu::VertexState {
                module,
                entry_point: None,
                buffers: &[vertices],
                compilation_options: Default::default(),
            },
            fragment: Some(wgpu::FragmentState {
                module,
                entry_point: None,
                targets: &[Some(wgpu::ColorTargetState {
                    format,
                    blend,
                    write_mask: wgpu::ColorWrites::ALL,
                })],
                compilation_options: Default::default(),
            }),
            primitive: Default::default(),
            depth_stencil: None,
            multisample: Default::default(),
            multiview_mask: None,
            cache: None,
        }))
    }

    /// Returns what makes egui's renderer draw a mesh with this pipeline, into a target of this size.
    pub fn callback(
        &self,
        device: &wgpu::Device,
        mesh: &Mesh,
        texture: wgpu::BindGroup,
        size: Vec2,
    ) -> PaintCallback {
        let bytes = mesh.indices.iter().flat_map(|index| {
            let vertex = mesh.vertices[*index as usize];
            let in_clip_space = [2.0 * vertex.pos.x / size.x - 1.0, 1.0 - 2.0 * vertex.pos.y / size.y];
            let numbers = in_clip_space.into_iter().chain([vertex.uv.x, vertex.uv.y]);
            numbers.flat_map(f32::to_ne_bytes).chain(vertex.color.to_array())
        });
        let vertices = device.create_buffer_init(&wgpu::util::BufferInitDescriptor {
            label: None,
            contents: &Vec::from_iter(bytes),
            usage: wgpu::BufferUsages::VERTEX,
        });
        let draw = Draw { pipeline: self.0.clone(), texture, vertices, count: mesh.indices.len() as u32 };
        Callback::new_paint_callback(Rect::from_min_size(Default::default(), size), draw)
    }
}
