//! The event loop's side of the viewer: it opens the window and the device, and draws a frame only when
//! something asks for one. A lost device or surface is replaced, and nothing that the user has done is lost.

use crate::editor::{Editor, Leaving};
use crate::screen::{Outcome, Screen};
use crate::ui::{Frame, Layout, Textures};
use crate::{Error, Input, Message, Options, Platform, Report, SceneSnapshot, draft, show::Show, ui};
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, mpsc};
use std::time::Duration;
use web_time::Instant;
use winit::application::ApplicationHandler;
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, ControlFlow};
use winit::window::{Window, WindowId};

/// A save is several writes, so a reload waits until they have stopped for this long.
const SETTLE: Duration = Duration::from_millis(25);
/// Devices that may be lost one after another, each before it has shown a frame, and the wait after each.
const MOST_LOSSES: u32 = 8;
const WAIT_AFTER_LOSS: Duration = Duration::from_millis(250);

/// The viewer, for a winit event loop to run.
pub struct Viewer {
    editor: Editor,
    layout: Layout,
    graphics: Option<Graphics>,
    opening: Option<mpsc::Receiver<Result<Screen, Error>>>,
    window: Option<Arc<Window>>,
    title: String,
    losses: u32,
    reload_at: Option<Instant>,
    redraw_at: Option<Instant>,
    /// What to report once the next frame is shown.
    reloaded: Option<bool>,
    /// A request to close or to open another file, which waits until earlier keystrokes are processed.
    pending_leave: Option<Leaving>,
    last_snapshot: Option<SceneSnapshot>,
    has_reported_software_adapter: bool,
}

/// Everything that goes with a device. egui's state does too, as it remembers what it has uploaded.
struct Graphics {
    show: Show,
    screen: Screen,
    textures: Textures,
    input: egui_winit::State,
    is_lost: Arc<AtomicBool>,
    errors: mpsc::Receiver<kagee_offscreen::Error>,
    has_asked_for_font: bool,
}

impl Graphics {
    fn new(screen: Screen, window: &Arc<Window>) -> Result<Self, Error> {
        let (device, is_lost, (sender, errors)) =
            (&screen.gpu.device, Arc::new(AtomicBool::new(false)), mpsc::channel());
        // Weak, or the device would keep the window open.
        let (flag, waker) = (is_lost.clone(), Arc::downgrade(window));
        device.set_device_lost_callback(move |_, _| {
            flag.store(true, Ordering::Relaxed);
            waker.upgrade().iter().for_each(|window| window.request_redraw());
        });
        screen.gpu.set_error_handler(move |error| _ = sender.send(error));
        let (context, scale) = (egui::Context::default(), window.scale_factor() as f32);
        ui::theme::apply(&context);
        let largest = device.limits().max_texture_dimension_2d as usize;
        let input =
            egui_winit::State::new(context, egui::ViewportId::ROOT, window, Some(scale), None, Some(largest));
        let (show, textures) = (Show::new(screen.gpu.clone())?, Textures::default());
        Ok(Self { show, screen, textures, input, is_lost, errors, has_asked_for_font: false })
    }

    /// Returns what became of the frame, and how soon another is wanted.
    fn draw(&mut self, window: &Window, editor: &mut Editor, layout: &mut Layout) -> (Outcome, Duration) {
        let Self { show, screen, textures, input, .. } = self;
        let context = input.egui_ctx().clone();
        editor.clock.tick();
        let mut at = None;
        let mut raw_input = input.take_egui_input(window);
        input.egui_input_mut().events = draft::split_deferred_events(&mut raw_input.events);
        let mut output = context.run_ui(raw_input, |ui| {
            at = Frame::new(editor, layout, show, textures, &mut screen.panels).show(ui);
        });
        input.handle_platform_output(window, std::mem::take(&mut output.platform_output));
        let mut delay =
            output.viewport_output.get(&egui::ViewportId::ROOT).map_or(Duration::MAX, |it| it.repaint_delay);
        if !input.egui_input().events.is_empty() {
            delay = Duration::ZERO;
        }
        if !self.has_asked_for_font && ui::theme::needs_font(&output.shapes) {
            editor.platform.font().into_iter().for_each(|font| ui::theme::add_font(&context, font));
            (self.has_asked_for_font, delay) = (true, Duration::ZERO);
        }
        let picture = show.canvas.as_ref().map(|canvas| canvas.target()).zip(at);
        (screen.present(window, picture, &context, output), delay)
    }
}

impl Viewer {
    /// Reads `input`. If it has mistakes, the window opens on those.
    pub fn new(platform: Box<dyn Platform>, input: Input, options: Options) -> Self {
        Self {
            editor: Editor::new(platform, input, &options),
            layout: Layout::new(options.panels),
            graphics: None,
            opening: None,
            window: None,
            title: String::new(),
            losses: 0,
            reload_at: None,
            redraw_at: None,
            reloaded: None,
            pending_leave: None,
            last_snapshot: None,
            has_reported_software_adapter: false,
        }
    }

    fn redraw(&self) {
        self.window.iter().for_each(|window| window.request_redraw());
    }

    fn fail(&mut self, error: Error) {
        self.editor.platform.report(Report::Failed(error));
        self.editor.is_closed = true;
    }

    /// Asks for a device, or takes the one that was asked for if it has come.
    fn open_graphics(&mut self, events: &ActiveEventLoop, window: &Arc<Window>) -> Result<(), Error> {
        let opening = self.opening.get_or_insert_with(|| {
            let (instance, window) =
                (self.editor.platform.instance(events.owned_display_handle()), window.clone());
            let (sender, opening) = mpsc::channel();
            self.editor.platform.spawn(Box::pin(async move {
                _ = sender.send(Screen::open(instance.await, window.clone()).await);
                window.request_redraw();
            }));
            opening
        });
        let Ok(screen) = opening.try_recv() else { return Ok(()) };
        self.opening = None;
        let graphics = self.graphics.insert(Graphics::new(screen?, window)?);
        if !self.has_reported_software_adapter
            && let Some(notice) = graphics.screen.gpu.get_software_notice()
        {
            self.has_reported_software_adapter = true;
            self.editor.tell(Ok(notice));
        }
        self.editor.restage();
        Ok(())
    }

    fn release_graphics(&mut self) {
        self.editor.apply_draft();
        self.editor.capture = None;
        self.editor.platform.report(Report::DeviceLost);
        self.opening = None;
        self.graphics = None;
    }

    /// Lets go of the device, to ask for another. A driver that has just been reset may need a moment.
    fn lose_graphics(&mut self, error: Error) {
        self.release_graphics();
        self.redraw_at = Some(Instant::now() + WAIT_AFTER_LOSS * self.losses);
        self.losses += 1;
        match self.losses {
            1 => self.editor.tell(Ok("the graphics device was lost, so a new one was opened".to_owned())),
            MOST_LOSSES.. => self.fail(error),
            _ => {}
        }
    }

    fn draw(&mut self, events: &ActiveEventLoop, window: &Arc<Window>) {
        if self.editor.platform.is_context_lost() {
            return self.release_graphics();
        }
        if self.graphics.is_none() {
            match self.open_graphics(events, window) {
                _ if self.editor.is_closed => {}
                Err(error) if self.losses == 0 => self.fail(error),
                Err(error) => self.lose_graphics(error),
                Ok(()) => {}
            }
        }
        let Some(graphics) = &mut self.graphics else { return };
        let is_lost = graphics.is_lost.clone();
        // wgpu panics on some uses of a device that is lost in the middle of a frame.
        let draw = AssertUnwindSafe(|| graphics.draw(window, &mut self.editor, &mut self.layout));
        let drawn = if is_lost.load(Ordering::Relaxed) {
            Ok((Outcome::Lost, Duration::ZERO))
        } else {
            catch_unwind(draw)
        };
        let error = graphics.errors.try_iter().reduce(|first, _| first);
        let resets = std::mem::take(&mut self.editor.resets_device);
        if resets {
            graphics.screen.gpu.device.destroy();
        }
        // A loss is reported only once the device has finished, and the errors that it causes come sooner.
        let must_finish = resets || drawn.is_err() || error.is_some() || self.reloaded.is_some();
        let has_failed = must_finish && graphics.screen.gpu.wait().is_err();
        let (outcome, delay) = match drawn {
            _ if has_failed || is_lost.load(Ordering::Relaxed) => (Outcome::Lost, Duration::ZERO),
            drawn => drawn.unwrap_or_else(|panic| resume_unwind(panic)),
        };
        self.redraw_at = Instant::now().checked_add(delay).filter(|_| outcome == Outcome::Shown);
        match outcome {
            Outcome::Lost => {
                return self
                    .lose_graphics(kagee_offscreen::Error::Device("it keeps being lost".into()).into());
            }
            Outcome::Missed => window.request_redraw(),
            Outcome::Hidden => {}
            Outcome::Shown => {
                self.losses = 0;
                self.editor.platform.report(Report::Drew);
                self.reloaded
                    .take()
                    .into_iter()
                    .for_each(|is_new| self.editor.platform.report(Report::Reloaded(is_new)));
            }
        }
        if let Some(error) = error.filter(|_| self.editor.refusal.is_none()) {
            self.editor.refuse(error.to_string());
            window.request_redraw();
        }
    }
}

impl ApplicationHandler<Message> for Viewer {
    fn resumed(&mut self, events: &ActiveEventLoop) {
        if self.window.is_none() {
            match events.create_window(self.editor.platform.window().with_title(self.editor.title())) {
                Ok(window) => self.window = Some(Arc::new(window)),
                Err(error) => self.fail(Error::window(error)),
            }
        }
        self.redraw();
    }

    fn user_event(&mut self, _: &ActiveEventLoop, message: Message) {
        match message {
            Message::Changed => self.reload_at = Some(Instant::now() + SETTLE),
            Message::Font(font) => {
                if let Some(graphics) = &self.graphics {
                    ui::theme::add_font(graphics.input.egui_ctx(), font);
                }
                self.redraw();
            }
            Message::Open(input) => self.pending_leave = Some(Leaving::Open(input)),
            Message::ContextChanged if self.editor.platform.is_context_lost() => self.release_graphics(),
            Message::ContextChanged => self.redraw(),
        }
    }

    fn window_event(&mut self, events: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        let Some(window) = self.window.clone() else { return };
        match &event {
            WindowEvent::RedrawRequested => return self.draw(events, &window),
            WindowEvent::CloseRequested => self.pending_leave = Some(Leaving::Close),
            WindowEvent::Destroyed => self.editor.is_closed = true,
            WindowEvent::DroppedFile(file) => {
                if let Some(input) = self.editor.platform.dropped(file) {
                    self.pending_leave = Some(Leaving::Open(input));
                }
            }
            _ => {}
        }
        if self
            .graphics
            .as_mut()
            .is_some_and(|graphics| graphics.input.on_window_event(&window, &event).repaint)
        {
            window.request_redraw();
        }
    }

    fn about_to_wait(&mut self, events: &ActiveEventLoop) {
        let is_typing = (self.graphics.as_ref())
            .is_some_and(|graphics| draft::has_typing_events(&graphics.input.egui_input().events));
        if let Some(leaving) = self.pending_leave.take_if(|_| !is_typing) {
            self.editor.leave(leaving, false);
            self.redraw();
        }
        let is_due = |due: &mut Instant| *due <= Instant::now();
        if self.reload_at.take_if(is_due).is_some() {
            self.reloaded = Some(self.editor.reload());
            self.redraw();
        }
        if self.editor.is_closed {
            return events.exit();
        }
        self.editor.report_snapshot(&mut self.last_snapshot);
        if self.redraw_at.take_if(is_due).is_some() {
            self.redraw();
        }
        let title = self.editor.title();
        if let Some(window) = self.window.as_ref().filter(|_| title != self.title) {
            window.set_title(&title);
            self.title = title;
        }
        let next = self.reload_at.into_iter().chain(self.redraw_at).min();
        events.set_control_flow(next.map_or(ControlFlow::Wait, ControlFlow::WaitUntil));
    }

    /// The surface has to go while the display is still open.
    fn exiting(&mut self, _: &ActiveEventLoop) {
        (self.graphics, self.opening, self.window) = (None, None, None);
    }
}
