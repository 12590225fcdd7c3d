//! What comes from the terminal: the user's keys, and among them its own replies.

use std::{
    io,
    sync::atomic::{AtomicUsize, Ordering},
    thread,
    time::{Duration, Instant},
};

use ratatui::crossterm::event::{self, Event, KeyCode, KeyModifiers};

/// A terminal that never answers costs this much.
const ANSWER_PATIENCE: Duration = Duration::from_millis(150);
/// What looked like the start of a reply swallows keys for no longer than this.
const LONGEST_REPLY: Duration = Duration::from_secs(2);
const NAP: Duration = Duration::from_millis(1);

/// Frames that were sent with a question after them, which the terminal has not answered yet.
pub static RECEIPTS_OWED: AtomicUsize = AtomicUsize::new(0);

/// Reads until `is_whole` is content. It must end before [`listen`] begins, as crossterm drops most replies.
#[cfg(unix)]
pub fn read_answer(is_whole: impl Fn(&str) -> bool) -> String {
    let (start, mut answer, mut bytes) = (Instant::now(), String::new(), [0; 512]);
    while !is_whole(&answer) && start.elapsed() < ANSWER_PATIENCE {
        let has_come = rustix::io::ioctl_fionread(io::stdin()).is_ok_and(|waiting| waiting > 0);
        match has_come.then(|| rustix::io::read(io::stdin(), &mut bytes)) {
            Some(Ok(length)) => answer += &String::from_utf8_lossy(&bytes[..length]),
            _ => thread::sleep(NAP),
        }
    }
    answer
}

/// Windows' console gives events and no bytes, so it is asked nothing.
#[cfg(not(unix))]
pub fn read_answer(_: impl Fn(&str) -> bool) -> String {
    _ = ANSWER_PATIENCE;
    String::new()
}

/// A receipt that came after the program's end would be typed into the shell.
pub fn await_receipts() {
    let start = Instant::now();
    while RECEIPTS_OWED.load(Ordering::SeqCst) > 0 && start.elapsed() < LONGEST_REPLY {
        thread::sleep(NAP);
    }
    RECEIPTS_OWED.store(0, Ordering::SeqCst);
}

/// Hands on each of the user's events from a thread of its own, until one is an error or `deliver` says false.
pub fn listen(deliver: impl Fn(io::Result<Event>) -> bool + Send + 'static) {
    thread::spawn(move || {
        let mut replies = Replies::default();
        loop {
            let event = event::read();
            let is_last = event.is_err();
            let is_reply = event.as_ref().is_ok_and(|event| replies.take(event, &RECEIPTS_OWED));
            if !is_reply && (!deliver(event) || is_last) {
                return;
            }
        }
    });
}

/// crossterm spells out a reply such as `ESC P >|XTerm ESC \` as keys, and its `r` must not reject a take.
#[derive(Default)]
struct Replies {
    /// When the one in progress began.
    began: Option<Instant>,
    is_after_escape: bool,
}

impl Replies {
    /// Whether the event is part of a reply.
    fn take(&mut self, event: &Event, owed: &AtomicUsize) -> bool {
        let Event::Key(key) = event else { return false };
        // A reply that was cut after its Escape, or that follows the user's, comes without Alt.
        let is_cut = std::mem::replace(&mut self.is_after_escape, key.code == KeyCode::Esc);
        let is_escaped = key.modifiers.contains(KeyModifiers::ALT) || is_cut && owed.load(Ordering::SeqCst) > 0;
        match (self.began.filter(|began| began.elapsed() < LONGEST_REPLY), key.code) {
            (Some(_), KeyCode::Char('\\')) => {
                self.began = None;
                owed.update(Ordering::SeqCst, Ordering::SeqCst, |owed| owed.saturating_sub(1));
            }
            (Some(_), _) => {}
            (None, KeyCode::Char('P' | '_')) if is_escaped => self.began = Some(Instant::now()),
            (None, _) => return false,
        }
        true
    }
}

#[cfg(test)]
mod tests {
    use ratatui::crossterm::event::KeyEvent;

    use super::*;

    #[test]
    fn no_letter_of_a_reply_passes_for_a_key() {
        // `~` is Escape, and `^` adds Alt to the next letter.
        for (typed, passed, left) in [("a^P>|XTerm^\\r", "ar", 1), ("~P>|XTerm~\\Pa", "~Pa", 1), ("P\\^a", "P\\a", 2)] {
            let (mut replies, owed, mut modifiers) = (Replies::default(), AtomicUsize::new(2), KeyModifiers::NONE);
            let passes = |&letter: &char| {
                let next = if letter == '^' { KeyModifiers::ALT } else { KeyModifiers::NONE };
                let code = if letter == '~' { KeyCode::Esc } else { KeyCode::Char(letter) };
                let key = KeyEvent::new(code, std::mem::replace(&mut modifiers, next));
                letter != '^' && !replies.take(&Event::Key(key), &owed)
            };
            assert_eq!(typed.chars().filter(passes).collect::<String>(), passed);
            assert_eq!(owed.into_inner(), left);
        }
    }
}
