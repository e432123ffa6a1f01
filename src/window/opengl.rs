//! A window on a machine that has only OpenGL. ggez cannot draw there, as it gives wgpu no display handle.

use std::error::Error;
use std::sync::Arc;

use egui_wgpu::wgpu;
use ggez::winit::event_loop::EventLoop;
use ggez::winit::window::{Window, WindowAttributes};

use super::gpu::Gpu;

pub struct OpenGlWindow {
    surface: wgpu::Surface<'static>,
    pub window: Arc<Window>,
    config: wgpu::SurfaceConfiguration,
    is_configured: bool,
    blitter: wgpu::util::TextureBlitter,
    device: wgpu::Device,
    queue: wgpu::Queue,
}

impl OpenGlWindow {
    pub fn open(
        events: &EventLoop<()>,
        attributes: WindowAttributes,
    ) -> Result<OpenGlWindow, Box<dyn Error>> {
        let instance = wgpu::Instance::new(wgpu::InstanceDescriptor {
            backends: wgpu::Backends::GL,
            ..wgpu::InstanceDescriptor::new_with_display_handle(Box::new(events.owned_display_handle()))
        });
        #[expect(deprecated, reason = "ggez also makes its window before the event loop runs")]
        let window = Arc::new(events.create_window(attributes)?);
        let surface = instance.create_surface(window.clone())?;
        let options =
            wgpu::RequestAdapterOptions { compatible_surface: Some(&surface), ..Default::default() };
        let adapter = pollster::block_on(instance.request_adapter(&options))?;
        let descriptor = wgpu::DeviceDescriptor { required_limits: adapter.limits(), ..Default::default() };
        let (device, queue) = pollster::block_on(adapter.request_device(&descriptor))?;
        let mut config =
            surface.get_default_config(&adapter, 1, 1).ok_or("OpenGL cannot draw in a window")?;
        // The picture's colours are already encoded.
        config.format = config.format.remove_srgb_suffix();
        let blitter = wgpu::util::TextureBlitter::new(&device, config.format);
        Ok(OpenGlWindow { surface, window, config, is_configured: false, blitter, device, queue })
    }

    pub fn new_gpu(&self) -> Gpu {
        Gpu::new(self.device.clone(), self.queue.clone())
    }

    /// Shows what has been drawn. A frame that the surface cannot take is skipped.
    pub fn present(&mut self, gpu: &Gpu) {
        if !self.is_configured || gpu.size() != [self.config.width, self.config.height].into() {
            [self.config.width, self.config.height] = gpu.size().into();
            self.surface.configure(&self.device, &self.config);
        }
        let frame = self.surface.get_current_texture();
        self.is_configured = matches!(frame, wgpu::CurrentSurfaceTexture::Success(_));
        let wgpu::CurrentSurfaceTexture::Success(frame) = frame else { return };
        let mut encoder = self.device.create_command_encoder(&Default::default());
        self.blitter.copy(
            &self.device,
            &mut encoder,
            &gpu.view(),
            &frame.texture.create_view(&Default::default()),
        );
        self.queue.submit([encoder.finish()]);
        self.window.pre_present_notify();
        frame.present();
    }
}
