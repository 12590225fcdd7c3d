//! The whole terminal, on loan. It is given back on a drop, a panic or a signal that ends the process.

use std::{
    env,
    io::{self, BufWriter, IsTerminal, Stdout},
    mem, panic, process,
    sync::{
        Once,
        atomic::{AtomicBool, Ordering},
        mpsc::{self, Receiver},
    },
    thread,
    time::{Duration, Instant},
};

use ratatui::{
    Terminal,
    backend::CrosstermBackend,
    buffer::Buffer,
    crossterm::{
        cursor::{Hide, Show},
        event::{DisableBracketedPaste, EnableBracketedPaste, Event},
        execute, queue,
        style::{Print, ResetColor},
        terminal::{
            BeginSynchronizedUpdate, Clear, ClearType, EndSynchronizedUpdate, EnterAlternateScreen,
            LeaveAlternateScreen, disable_raw_mode, enable_raw_mode,
        },
    },
    layout::Rect,
};
use rigline_base::error::{Error, Result};

use super::{
    Capabilities, Graphics, Palette, Picture,
    graphics::{self, ASK_NAME, Probe},
    input::{self, ANSWER_PATIENCE, RECEIPTS_OWED},
};

/// A link has this many frames on their way at most, so that a key is answered soon however much SSH would buffer.
const MOST_FRAMES_IN_FLIGHT: usize = 3;
/// A receipt that takes longer than this is taken for lost.
const RECEIPT_PATIENCE: Duration = Duration::from_secs(5);
/// As when the main thread panics.
const PANIC_EXIT_CODE: i32 = 101;

static IS_TAKEN: AtomicBool = AtomicBool::new(false);

type Backend = CrosstermBackend<BufWriter<Stdout>>;

/// In raw mode on the alternate screen, with the mouse and bracketed paste. Ctrl-C and Ctrl-Z come as keys.
pub struct Screen {
    terminal: Terminal<Backend>,
    /// Until its answer has been read.
    probe: Option<Probe>,
    graphics: Option<Capabilities>,
    /// What the answer says, when that comes late, as over a long link.
    late: Option<Receiver<Option<Capabilities>>>,
    /// What the terminal holds, and the size that it had then.
    shown: Vec<Picture>,
    area: Rect,
    last_sent: Instant,
}

impl Screen {
    /// How soon to ask [`Self::is_behind`] again.
    pub const RETRY: Duration = Duration::from_millis(5);

    /// Whether there is a terminal that can be drawn on and typed at.
    pub fn is_available() -> bool {
        io::stdin().is_terminal() && io::stdout().is_terminal() && env::var_os("TERM").is_none_or(|term| term != "dumb")
    }

    /// It asks the terminal what it can show, and does not wait for the answer.
    pub fn open(graphics: Graphics, palette: Palette) -> Result<Self> {
        static GUARDS: Once = Once::new();
        GUARDS.call_once(guard);
        // Room for a whole frame, so that it arrives at once.
        let backend = CrosstermBackend::new(BufWriter::with_capacity(1 << 16, io::stdout()));
        let (terminal, probe) = (Terminal::new(backend).map_err(Self::error)?, Probe::of(graphics, palette));
        let query = probe.as_ref().filter(|_| cfg!(unix)).map(Probe::query).unwrap_or_default();
        let (shown, area, last_sent) = (Vec::new(), Rect::ZERO, Instant::now());
        let screen = Self { terminal, probe, graphics: None, late: None, shown, area, last_sent };
        take(&query).map_err(Self::error)?;
        Ok(screen)
    }

    /// Reads the terminal's answer, and hands each of the user's events to `deliver` from a thread of its own, until
    /// that says false. Gives how pictures are shown, if they are. An answer that comes later changes the next frame.
    pub fn listen(&mut self, deliver: impl Fn(io::Result<Event>) -> bool + Send + 'static) -> Option<Capabilities> {
        let (probe, (sender, conclusion)) = (self.probe.take(), mpsc::channel());
        thread::spawn(move || {
            let mut events = Vec::new();
            let graphics = probe.and_then(|probe| {
                let answer;
                (answer, events) = input::read_answer(|answer| probe.is_answered(answer));
                probe.conclude(&answer)
            });
            // The last event has a paused screen drawn again.
            events.extend(sender.send(graphics).ok().and(graphics).map(|_| Event::FocusGained));
            if events.into_iter().all(|event| deliver(Ok(event))) {
                input::listen(deliver);
            }
        });
        self.graphics = conclusion.recv_timeout(ANSWER_PATIENCE).unwrap_or_else(|_| probe?.conclude(""));
        self.late = Some(conclusion);
        self.graphics
    }

    /// Whether a frame should wait for those before it to arrive.
    pub fn is_behind(&self) -> bool {
        if self.last_sent.elapsed() > RECEIPT_PATIENCE {
            RECEIPTS_OWED.store(0, Ordering::SeqCst);
        }
        RECEIPTS_OWED.load(Ordering::SeqCst) >= MOST_FRAMES_IN_FLIGHT
    }

    /// Draws a frame, with the pictures that `draw` gives. A terminal that can shows it all at once.
    pub fn show(&mut self, draw: impl FnOnce(&mut Buffer, Option<Capabilities>) -> Vec<Picture>) -> Result<()> {
        let late = self.late.as_ref().and_then(|late| late.try_recv().ok());
        self.graphics = late.unwrap_or(self.graphics).map(Capabilities::refreshed);
        let (graphics, mut pictures) = (self.graphics, Vec::new());
        queue!(self.terminal.backend_mut(), BeginSynchronizedUpdate).map_err(Self::error)?;
        let drawn = self.terminal.draw(|frame| {
            let all = draw(frame.buffer_mut(), graphics).into_iter().enumerate();
            pictures.extend(all.filter_map(|(number, it)| Some(graphics?.settle(it, number, frame.buffer_mut()))));
        });
        let area = drawn.map_err(Self::error)?.area;
        if area != mem::replace(&mut self.area, area) {
            self.forget_pictures();
        }
        self.finish_frame(pictures).map_err(Self::error)
    }

    fn finish_frame(&mut self, pictures: Vec<Picture>) -> io::Result<()> {
        // A signal must not give the terminal back in the middle of a picture.
        let (_stdout, out) = (io::stdout().lock(), self.terminal.backend_mut());
        if let Some(graphics) = self.graphics {
            graphics.send(&pictures, &self.shown, out)?;
            if graphics.gives_receipts {
                RECEIPTS_OWED.fetch_add(1, Ordering::SeqCst);
                queue!(out, Print(ASK_NAME))?;
            }
        }
        execute!(out, EndSynchronizedUpdate)?;
        (self.shown, self.last_sent) = (pictures, Instant::now());
        Ok(())
    }

    /// After the terminal has been cleared, each must be sent again.
    fn forget_pictures(&mut self) {
        self.shown.iter_mut().for_each(|picture| *picture = Picture::default());
    }

    /// For Ctrl-Z: stops the process until the shell resumes it. The next frame is drawn in full.
    pub fn suspend(&mut self) -> Result<()> {
        #[cfg(unix)]
        {
            give_back();
            signal_hook::low_level::raise(signal_hook::consts::SIGTSTP).and_then(|()| take("")).map_err(Self::error)?;
            self.terminal.swap_buffers();
            self.forget_pictures();
        }
        Ok(())
    }

    /// For a failure to draw or to read a key.
    pub fn error(error: io::Error) -> Error {
        Error::new(format!("cannot use the terminal: {error}"), "run it in an interactive terminal")
    }
}

impl Drop for Screen {
    fn drop(&mut self) {
        give_back();
    }
}

/// The `query` goes first, as tmux passes nothing on while it has a change of screens to draw.
fn take(query: &str) -> io::Result<()> {
    IS_TAKEN.store(true, Ordering::SeqCst);
    enable_raw_mode()?;
    // Windows' older console has no bracketed paste.
    drop(execute!(io::stdout(), EnableBracketedPaste));
    execute!(io::stdout(), Print(query), EnterAlternateScreen, Clear(ClearType::All), Hide, mouse::ON)
}

fn give_back() {
    if IS_TAKEN.swap(false, Ordering::SeqCst) {
        // With the terminal gone, there is nothing to restore.
        drop(execute!(io::stdout(), DisableBracketedPaste));
        drop(graphics::delete_all(&mut io::stdout()));
        drop(execute!(io::stdout(), mouse::OFF, ResetColor, Clear(ClearType::All), LeaveAlternateScreen, Show));
        input::await_receipts();
        drop(disable_raw_mode());
    }
}

fn guard() {
    let report = panic::take_hook();
    panic::set_hook(Box::new(move |panic| {
        // Holding stdout keeps another frame from following.
        let _stdout = io::stdout().lock();
        // Before the message, which would go with the alternate screen.
        give_back();
        report(panic);
        // Whichever thread it was, the screen would wait for it for ever.
        process::exit(PANIC_EXIT_CODE);
    }));
    #[cfg(unix)]
    {
        use signal_hook::{consts::*, iterator::Signals, low_level::emulate_default_handler};
        let Ok(mut signals) = Signals::new([SIGHUP, SIGINT, SIGQUIT, SIGTERM]) else { return };
        thread::spawn(move || {
            let first = signals.forever().next()?;
            let _stdout = io::stdout().lock();
            give_back();
            emulate_default_handler(first).ok()
        });
    }
}

/// Clicks, drags and the wheel. Crossterm's own command also asks for every movement, which floods a slow link.
#[cfg(not(windows))]
mod mouse {
    use ratatui::crossterm::style::Print;

    pub const ON: Print<&str> = Print("\x1b[?1000h\x1b[?1002h\x1b[?1006h");
    pub const OFF: Print<&str> = Print("\x1b[?1006l\x1b[?1002l\x1b[?1000l");
}

#[cfg(windows)]
mod mouse {
    pub use ratatui::crossterm::event::{DisableMouseCapture as OFF, EnableMouseCapture as ON};
}

#[cfg(all(test, unix))]
mod tests {
    use std::{io::Read, num::NonZeroU16};

    use portable_pty::{CommandBuilder, PtySize, native_pty_system};
    use rigline_testing::biped;

    use super::*;
    use crate::render::{Camera, Detail, Plot, Rigging};

    const IS_INSIDE: &str = "SCREEN_TEST_IS_INSIDE";

    /// It starts itself again in a pseudo-terminal, and panics there.
    #[test]
    fn a_panic_in_any_thread_gives_the_terminal_back() {
        if env::var_os(IS_INSIDE).is_some() {
            let palette = Palette::detect(false);
            let mut screen = Screen::open(Graphics::Kitty, palette).unwrap();
            let baked = Rigging::of(&biped(), &Default::default()).record(&biped(), None, Detail::Full);
            let plot = Plot { shows_mesh: true, ..Plot::new(&baked, 0.0, Camera::default(), palette) };
            screen.listen(|_| true);
            screen.show(|buffer, graphics| plot.draw(buffer.area, buffer, graphics).into_iter().collect()).unwrap();
            return drop(thread::spawn(|| panic!("a bug")).join());
        }
        let pty = native_pty_system().openpty(PtySize::default()).unwrap();
        let (modes, mut output) = (pty.master.get_termios().unwrap(), pty.master.try_clone_reader().unwrap());
        let mut command = CommandBuilder::new(env::current_exe().unwrap());
        command.args(["--exact", thread::current().name().unwrap(), "--nocapture"]);
        command.env(IS_INSIDE, "1");
        command.env("RUST_BACKTRACE", "0");
        let mut child = pty.slave.spawn_command(command).unwrap();
        drop(pty.slave);
        let mut bytes = Vec::new();
        drop(output.read_to_end(&mut bytes));
        assert_eq!(child.wait().unwrap().exit_code(), 101);

        let [rows, columns] = [24, 80].map(|cells| NonZeroU16::new(cells).unwrap());
        let mut parser = vt100::Parser::new(rows, columns, 0);
        parser.process(&bytes);
        let screen = parser.screen();
        assert!(String::from_utf8_lossy(&bytes).contains("\x1b[?1049h"), "it never took the screen");
        let text = String::from_utf8_lossy(&bytes);
        assert!(text.rfind("_Ga=T").unwrap() < text.rfind("_Ga=d").unwrap(), "the picture is still there");
        assert!(screen.contents().contains("a bug"), "{}", screen.contents());
        assert!(!screen.alternate_screen() && !screen.hide_cursor() && !screen.bracketed_paste());
        assert_eq!(screen.mouse_protocol_mode(), vt100::MouseProtocolMode::None);
        assert_eq!(pty.master.get_termios().unwrap().local_flags, modes.local_flags);
    }
}
