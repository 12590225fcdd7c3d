//! The built program in a pseudo-terminal, and the screen that a user would see. The benchmark uses it too.

use std::{
    io::{Read, Write},
    num::NonZeroU16,
    path::Path,
    sync::{Arc, Condvar, Mutex, MutexGuard},
    thread,
    time::{Duration, Instant},
};

use portable_pty::{Child, CommandBuilder, ExitStatus, MasterPty, PtySize, native_pty_system};

/// Only a hang takes this long.
const PATIENCE: Duration = Duration::from_secs(120);
const END_OF_FRAME: &[u8] = b"\x1b[?2026l";

pub struct Terminal {
    pub child: Box<dyn Child + Send + Sync>,
    pub master: Box<dyn MasterPty + Send>,
    keyboard: Box<dyn Write + Send>,
    seen: Arc<(Mutex<Seen>, Condvar)>,
}

pub struct Seen {
    pub parser: vt100::Parser,
    /// The last whole frame.
    pub text: String,
    pub frames: usize,
    pub first_frame: Option<Instant>,
    pub bytes: Vec<u8>,
    is_closed: bool,
}

impl Terminal {
    /// It shows the joint plot, unless `variables` set RIGLINE_GRAPHICS.
    pub fn open(folder: &Path, line: &str, variables: &[(&str, &str)], size: [u16; 2]) -> Self {
        Self::answering("", folder, line, variables, size)
    }

    /// The `answer` to the program's query is there before it starts, so it cannot come late.
    pub fn answering(
        answer: &str,
        folder: &Path,
        line: &str,
        variables: &[(&str, &str)],
        [columns, rows]: [u16; 2],
    ) -> Self {
        let pty = native_pty_system().openpty(PtySize { rows, cols: columns, ..PtySize::default() }).unwrap();
        let mut command = CommandBuilder::new(env!("CARGO_BIN_EXE_rigline"));
        command.args(line.split_whitespace());
        command.cwd(folder);
        command.env("RIGLINE_CACHE", folder.join(".cache"));
        let usual = [("TERM", "xterm-256color"), ("LC_ALL", "C.UTF-8"), ("NO_COLOR", ""), ("COLORTERM", "")];
        command.env("RIGLINE_GRAPHICS", "off");
        command.env_remove("TMUX");
        let user = [
            ("GIT_CONFIG_COUNT", "1"),
            ("GIT_CONFIG_KEY_0", "user.name"),
            ("GIT_CONFIG_VALUE_0", "Ada"),
            ("USER", "Ada"),
        ];
        usual.iter().chain(&user).chain(variables).for_each(|(name, value)| command.env(name, value));

        let parser = vt100::Parser::new(size(rows), size(columns), 0);
        let seen =
            Seen { parser, text: String::new(), frames: 0, first_frame: None, bytes: Vec::new(), is_closed: false };
        let seen = Arc::new((Mutex::new(seen), Condvar::new()));
        let (mut output, shared) = (pty.master.try_clone_reader().unwrap(), seen.clone());
        thread::spawn(move || {
            let mut chunk = [0; 1 << 14];
            while let Ok(length @ 1..) = output.read(&mut chunk) {
                shared.0.lock().unwrap().take_in(&chunk[..length]);
                shared.1.notify_all();
            }
            shared.0.lock().unwrap().is_closed = true;
            shared.1.notify_all();
        });
        let mut keyboard = pty.master.take_writer().unwrap();
        keyboard.write_all(answer.as_bytes()).unwrap();
        Self { child: pty.slave.spawn_command(command).unwrap(), master: pty.master, keyboard, seen }
    }

    pub fn seen(&self) -> MutexGuard<'_, Seen> {
        self.seen.0.lock().unwrap()
    }

    pub fn keys(&mut self, keys: &str) -> &mut Self {
        self.keyboard.write_all(keys.as_bytes()).unwrap();
        self
    }

    #[track_caller]
    pub fn until(&mut self, what: &str, holds: impl Fn(&Seen) -> bool) -> &mut Self {
        let seen = self.seen.1.wait_timeout_while(self.seen(), PATIENCE, |seen| !holds(seen) && !seen.is_closed);
        let seen = seen.unwrap().0;
        let (has_held, screen) = (holds(&seen), seen.parser.screen().contents());
        drop(seen);
        assert!(has_held, "waited in vain for {what}:\n{screen}");
        self
    }

    /// Waits for a frame that has each of `words`, but none of those that begin with `!`.
    #[track_caller]
    pub fn sees(&mut self, words: &[&str]) -> &mut Self {
        self.until(&format!("{words:?}"), |seen| {
            words
                .iter()
                .all(|word| word.strip_prefix('!').map_or(seen.text.contains(word), |word| !seen.text.contains(word)))
        })
    }

    /// Waits for the program to draw again.
    pub fn resize(&mut self, [columns, rows]: [u16; 2]) -> &mut Self {
        let frames = self.seen().frames;
        self.seen().parser.screen_mut().set_size(size(rows), size(columns));
        self.master.resize(PtySize { rows, cols: columns, ..PtySize::default() }).unwrap();
        self.until("a frame of the new size", |seen| seen.frames > frames)
    }

    /// Waits for the program to end, and requires that it has left the terminal as it found it.
    #[track_caller]
    pub fn ends(&mut self) -> ExitStatus {
        self.until("the end", |seen| seen.is_closed);
        let screen = self.seen().parser.screen().clone();
        assert!(!screen.alternate_screen() && !screen.hide_cursor() && !screen.bracketed_paste());
        assert_eq!(screen.mouse_protocol_mode(), vt100::MouseProtocolMode::None);
        self.child.wait().unwrap()
    }

    #[track_caller]
    pub fn quit(&mut self) {
        let status = self.keys("q").ends();
        assert!(status.success(), "{status}: {}", self.seen().parser.screen().contents());
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        if matches!(self.child.try_wait(), Ok(None)) {
            drop(self.child.kill());
            drop(self.child.wait());
        }
    }
}

impl Seen {
    fn take_in(&mut self, bytes: &[u8]) {
        for part in bytes.split_inclusive(|byte| Some(byte) == END_OF_FRAME.last()) {
            self.parser.process(part);
            self.bytes.extend(part);
            if self.bytes.ends_with(END_OF_FRAME) {
                self.first_frame.get_or_insert_with(Instant::now);
                let screen = self.parser.screen();
                self.text = screen.rows(0, screen.size().1.get()).collect::<Vec<_>>().join("\n");
                self.frames += 1;
            }
        }
    }
}

fn size(cells: u16) -> NonZeroU16 {
    NonZeroU16::new(cells).unwrap()
}
