//! The whole terminal, on loan. It is given back on a drop, a panic or a signal that ends the process.

use std::{
    io::{self, BufWriter, Stdout},
    ops::{Deref, DerefMut},
    panic,
    sync::{Mutex, MutexGuard, Once, PoisonError},
    thread::{self, ThreadId},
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

use crate::error::{Error, Result};

/// The thread that has the terminal.
static HOLDER: Mutex<Option<ThreadId>> = Mutex::new(None);

type Backend = CrosstermBackend<BufWriter<Stdout>>;

/// In raw mode on the alternate screen, with the mouse and bracketed paste. Ctrl-C and Ctrl-Z come as keys.
pub struct Screen(Terminal<Backend>);

impl Screen {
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

fn holder() -> MutexGuard<'static, Option<ThreadId>> {
    HOLDER.lock().unwrap_or_else(PoisonError::into_inner)
}

fn take() -> io::Result<()> {
    *holder() = Some(thread::current().id());
    enable_raw_mode()?;
    // Windows' older console has no bracketed paste.
    drop(execute!(io::stdout(), EnableBracketedPaste));
    execute!(io::stdout(), EnterAlternateScreen, Clear(ClearType::All), Hide, mouse::ON)
}

fn give_back() {
    if holder().take().is_some() {
        // With the terminal gone, there is nothing to restore.
        drop(execute!(io::stdout(), DisableBracketedPaste));
        drop(execute!(io::stdout(), mouse::OFF, ResetColor, LeaveAlternateScreen, Show));
        drop(disable_raw_mode());
    }
}

fn guard() {
    let report = panic::take_hook();
    panic::set_hook(Box::new(move |panic| {
        // Before the message, which would go with the alternate screen.
        if *holder() == Some(thread::current().id()) {
            give_back();
        }
        report(panic);
    }));
    #[cfg(unix)]
    {
        use signal_hook::{consts::*, iterator::Signals, low_level::emulate_default_handler};
        let Ok(mut signals) = Signals::new([SIGHUP, SIGINT, SIGQUIT, SIGTERM]) else { return };
        thread::spawn(move || {
            let first = signals.forever().next()?;
            // Holding stdout keeps another frame from following.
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
