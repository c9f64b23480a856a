//! kagee inside a plain winit and wgpu program. Run it with `cargo run -p embed`.
//!
//! This file is the window, `host.rs` stands for your engine, and `game.rs` is all that concerns kagee.

mod game;
mod host;

use game::Game;
use host::Host;
use std::{sync::Arc, time::Instant};
use winit::application::ApplicationHandler;
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, EventLoop};
use winit::keyboard::NamedKey;
use winit::window::{Window, WindowId};

type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error>>;

struct App {
    running: Option<(Game, Host, Arc<Window>)>,
    started: Instant,
    outcome: Result,
}

impl App {
    fn open(&mut self, events: &ActiveEventLoop) -> Result {
        let window =
            Arc::new(events.create_window(Window::default_attributes().with_title("kagee in a host"))?);
        let host = Host::new(events, window.clone())?;
        self.running = Some((Game::new(&host)?, host, window));
        Ok(())
    }

    fn draw(&mut self) -> Result {
        let Some((game, host, window)) = &mut self.running else { return Ok(()) };
        if let Some(frame) = host.begin(window.inner_size().into()) {
            game.draw(
                host,
                &frame.texture.create_view(&Default::default()),
                self.started.elapsed().as_secs_f64(),
            )?;
            host.queue.present(frame);
        }
        window.request_redraw();
        Ok(())
    }

    fn exit(&mut self, events: &ActiveEventLoop, outcome: Result) {
        (self.running, self.outcome) = (None, outcome);
        events.exit();
    }
}

impl ApplicationHandler for App {
    fn resumed(&mut self, events: &ActiveEventLoop) {
        self.open(events).unwrap_or_else(|error| self.exit(events, Err(error)));
    }

    fn window_event(&mut self, events: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        match event {
            WindowEvent::RedrawRequested => self.draw().unwrap_or_else(|error| self.exit(events, Err(error))),
            WindowEvent::KeyboardInput { event, .. } if event.logical_key == NamedKey::Escape => {
                self.exit(events, Ok(()))
            }
            WindowEvent::CloseRequested => self.exit(events, Ok(())),
            _ => {}
        }
    }
}

fn main() -> Result {
    let mut app = App { running: None, started: Instant::now(), outcome: Ok(()) };
    EventLoop::new()?.run_app(&mut app)?;
    app.outcome
}
