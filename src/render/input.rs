//! What comes from the terminal: the user's keys, and among them its own replies.

use std::{
    io,
    sync::atomic::{AtomicUsize, Ordering},
    thread,
    time::{Duration, Instant},
};

use ratatui::crossterm::event::{self, Event, KeyCode, KeyModifiers};

/// A terminal that never answers costs this much.
pub const ANSWER_PATIENCE: Duration = Duration::from_millis(150);
/// A late answer is listened for this long, and what looked like the start of a reply swallows keys for no longer.
const LONGEST_REPLY: Duration = Duration::from_secs(2);
const NAP: Duration = Duration::from_millis(1);

/// Frames that were sent with a question after them, which the terminal has not answered yet.
pub static RECEIPTS_OWED: AtomicUsize = AtomicUsize::new(0);

/// Reads until `is_whole` is content, or the user waits no longer. Gives the answer, and what the user did meanwhile.
/// It must end before [`listen`] begins, as crossterm drops most replies.
#[cfg(unix)]
pub fn read_answer(is_whole: impl Fn(&str) -> bool) -> (String, Vec<Event>) {
    let (start, mut answer, mut chunk, mut is_over) = (Instant::now(), Vec::new(), [0; 512], false);
    loop {
        let (replies, events, is_cut) = sort_out(&String::from_utf8_lossy(&answer));
        let is_awaited = !events.is_empty() && start.elapsed() > ANSWER_PATIENCE;
        if !is_cut && (is_whole(&replies) || is_awaited) || is_over {
            return (replies, events);
        }
        is_over = start.elapsed() > LONGEST_REPLY;
        let has_come = rustix::io::ioctl_fionread(io::stdin()).is_ok_and(|waiting| waiting > 0);
        match has_come.then(|| rustix::io::read(io::stdin(), &mut chunk)) {
            Some(Ok(length)) => answer.extend(&chunk[..length]),
            _ => thread::sleep(NAP),
        }
    }
}

/// Windows' console gives events and no bytes, so it is asked nothing.
#[cfg(not(unix))]
pub fn read_answer(_: impl Fn(&str) -> bool) -> (String, Vec<Event>) {
    Default::default()
}

/// Parts the terminal's replies from the user's events, and tells whether the text ends in the middle of a code.
#[cfg(unix)]
fn sort_out(mut text: &str) -> (String, Vec<Event>, bool) {
    let (mut replies, mut events) = (String::new(), Vec::new());
    while let Some((length, event)) = first_code(text) {
        match event {
            Some(event) => events.push(event),
            None => replies += &text[..length],
        }
        text = &text[length..];
    }
    (replies, events, !text.is_empty())
}

/// Its length if it is whole, and its event unless it is a reply. A click or a rare key is a key with no meaning.
#[cfg(unix)]
fn first_code(text: &str) -> Option<(usize, Option<Event>)> {
    const PASTE: [&str; 2] = ["\x1b[200~", "\x1b[201~"];
    let key = |length: usize, code: KeyCode| Some((length, Some(Event::Key(code.into()))));
    if let Some(rest) = text.strip_prefix(PASTE[0]) {
        let (pasted, rest) = rest.split_once(PASTE[1])?;
        return Some((text.len() - rest.len(), Some(Event::Paste(pasted.into()))));
    }
    let mut letters = text.chars();
    match (letters.next()?, letters.next()) {
        ('\x1b', None) => None,
        ('\x1b', Some('P' | '_')) => Some((text.find("\x1b\\")? + 2, None)),
        ('\x1b', Some('[' | 'O')) => {
            let (at, last) = text.char_indices().skip(2).find(|(_, letter)| ('@'..='~').contains(letter))?;
            match last {
                'c' | 't' | 'S' => Some((at + 1, None)),
                'A' => key(at + 1, KeyCode::Up),
                'B' => key(at + 1, KeyCode::Down),
                'C' => key(at + 1, KeyCode::Right),
                'D' => key(at + 1, KeyCode::Left),
                _ => key(at + 1, KeyCode::Null),
            }
        }
        ('\x1b', _) => key(1, KeyCode::Esc),
        ('\r' | '\n', _) => key(1, KeyCode::Enter),
        ('\t', _) => key(1, KeyCode::Tab),
        ('\x7f', _) => key(1, KeyCode::Backspace),
        (control @ '\x01'..='\x1a', _) => {
            let letter = KeyCode::Char(char::from(control as u8 - 1 + b'a'));
            Some((1, Some(Event::Key(event::KeyEvent::new(letter, KeyModifiers::CONTROL)))))
        }
        (letter, _) => key(letter.len_utf8(), KeyCode::Char(letter)),
    }
}

/// A receipt that came after the program's end would be typed into the shell.
pub fn await_receipts() {
    let start = Instant::now();
    while RECEIPTS_OWED.load(Ordering::SeqCst) > 0 && start.elapsed() < LONGEST_REPLY {
        thread::sleep(NAP);
    }
    RECEIPTS_OWED.store(0, Ordering::SeqCst);
}

/// Hands on each of the user's events, until one is an error or `deliver` says false.
pub fn listen(deliver: impl Fn(io::Result<Event>) -> bool) {
    let mut replies = Replies::default();
    loop {
        let event = event::read();
        let is_last = event.is_err();
        let is_reply = event.as_ref().is_ok_and(|event| replies.take(event, &RECEIPTS_OWED));
        if !is_reply && (!deliver(event) || is_last) {
            return;
        }
    }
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
    #[cfg(unix)]
    fn what_is_typed_around_an_answer_is_kept_apart_from_it() {
        let (replies, events, is_cut) = sort_out("j\x1bP>|XTerm\x1b\\\x1b[B\x1b[200~a\x1b[201~\x1b[?62;4c\x1b_Gi");
        assert_eq!((replies.as_str(), is_cut), ("\x1bP>|XTerm\x1b\\\x1b[?62;4c", true));
        let [letter, arrow] = [KeyCode::Char('j'), KeyCode::Down].map(|code| Event::Key(code.into()));
        assert_eq!(events, [letter, arrow, Event::Paste("a".into())]);
    }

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
