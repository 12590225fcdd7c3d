//! The whole terminal, on loan. It is given back on a drop, a panic or a signal that ends the process.

use std::{
    env,
    io::{self, BufWriter, IsTerminal, Stdout},
    ops::{Deref, DerefMut},
    panic, process,
    sync::{
        Once,
        atomic::{AtomicBool, Ordering},
    },
};

use ratatui::{
    Terminal,
    backend::CrosstermBackend,
    crossterm::{
        cursor::{Hide, Show},
        event::{DisableBracketedPaste, EnableBracketedPaste},
        execute,
        style::ResetColor,
        terminal::{Clear, ClearType, EnterAlternateScreen, LeaveAlternateScreen, disable_raw_mode, enable_raw_mode},
    },
};
use rigline_base::error::{Error, Result};

/// As when the main thread panics.
const PANIC_EXIT_CODE: i32 = 101;

static IS_TAKEN: AtomicBool = AtomicBool::new(false);

type Backend = CrosstermBackend<BufWriter<Stdout>>;

/// In raw mode on the alternate screen, with the mouse and bracketed paste. Ctrl-C and Ctrl-Z come as keys.
pub struct Screen(Terminal<Backend>);

impl Screen {
    /// Whether there is a terminal that can be drawn on and typed at.
    pub fn is_available() -> bool {
        io::stdin().is_terminal() && io::stdout().is_terminal() && env::var_os("TERM").is_none_or(|term| term != "dumb")
    }

    pub fn open() -> Result<Self> {
        static GUARDS: Once = Once::new();
        GUARDS.call_once(guard);
        // Room for a whole frame, so that it arrives at once.
        let backend = CrosstermBackend::new(BufWriter::with_capacity(1 << 16, io::stdout()));
        let screen = Self(Terminal::new(backend).map_err(Self::error)?);
        take().map_err(Self::error)?;
        Ok(screen)
    }

    /// For Ctrl-Z: stops the process until the shell resumes it. The next frame is drawn in full.
    pub fn suspend(&mut self) -> Result<()> {
        #[cfg(unix)]
        {
            give_back();
            signal_hook::low_level::raise(signal_hook::consts::SIGTSTP).and_then(|()| take()).map_err(Self::error)?;
            self.swap_buffers();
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

impl Deref for Screen {
    type Target = Terminal<Backend>;

    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

impl DerefMut for Screen {
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.0
    }
}

fn take() -> io::Result<()> {
    IS_TAKEN.store(true, Ordering::SeqCst);
    enable_raw_mode()?;
    // Windows' older console has no bracketed paste.
    drop(execute!(io::stdout(), EnableBracketedPaste));
    execute!(io::stdout(), EnterAlternateScreen, Clear(ClearType::All), Hide, mouse::ON)
}

fn give_back() {
    if IS_TAKEN.swap(false, Ordering::SeqCst) {
        // With the terminal gone, there is nothing to restore.
        drop(execute!(io::stdout(), DisableBracketedPaste));
        drop(execute!(io::stdout(), mouse::OFF, ResetColor, LeaveAlternateScreen, Show));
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
        std::thread::spawn(move || {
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
    use std::{io::Read, num::NonZeroU16, thread};

    use portable_pty::{CommandBuilder, PtySize, native_pty_system};

    use super::*;

    const IS_INSIDE: &str = "SCREEN_TEST_IS_INSIDE";

    /// It starts itself again in a pseudo-terminal, and panics there.
    #[test]
    fn a_panic_in_any_thread_gives_the_terminal_back() {
        if env::var_os(IS_INSIDE).is_some() {
            let _screen = Screen::open().unwrap();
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
        assert!(screen.contents().contains("a bug"), "{}", screen.contents());
        assert!(!screen.alternate_screen() && !screen.hide_cursor() && !screen.bracketed_paste());
        assert_eq!(screen.mouse_protocol_mode(), vt100::MouseProtocolMode::None);
        assert_eq!(pty.master.get_termios().unwrap().local_flags, modes.local_flags);
    }
}
