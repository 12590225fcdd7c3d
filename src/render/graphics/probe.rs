//! Asks the terminal what it can show.

use std::process::Command;

use glam::UVec2;
use rigline_base::environment::{COLORTERM, TERM, TMUX, Variable};

use super::{Capabilities, Graphics, Protocol, is_a_cell, kitty, measured_cell, past_tmux};
use crate::render::{Colours, Palette};

/// XTVERSION.
pub const ASK_NAME: &str = "\x1b[>q";
/// The size of a cell, the sixel colours and the largest sixel image. Last come the device's attributes, which every
/// terminal gives, so that their answer ends the wait.
const ASK_THE_REST: &str = "\x1b[16t\x1b[?1;1;0S\x1b[?2;4;0S\x1b[c";
/// For whatever a terminal prints of a question that it does not know.
const ERASE_LINE: &str = "\r\x1b[K";
const SIXEL_ATTRIBUTE: u32 = 4;

#[derive(Clone, Copy)]
pub struct Probe {
    choice: Graphics,
    has_many_colours: bool,
    has_true_colour: bool,
    is_in_tmux: bool,
    /// GNU screen takes kitty's codes for a window's title.
    is_in_screen: bool,
}

impl Probe {
    /// `None` where there is nothing to ask.
    pub fn of(choice: Graphics, palette: Palette) -> Option<Self> {
        let variable = |variable: Variable| variable.text().unwrap_or_default();
        let is_in_tmux = !variable(TMUX).is_empty() || variable(TERM).starts_with("tmux");
        (choice.suited(palette) != Graphics::Off).then(|| Self {
            choice,
            has_many_colours: palette.colours == Colours::Many,
            has_true_colour: cfg!(windows) || ["truecolor", "24bit"].contains(&variable(COLORTERM).as_str()),
            is_in_tmux,
            is_in_screen: !is_in_tmux && variable(TERM).starts_with("screen"),
        })
    }

    pub fn query(&self) -> String {
        let kitty = if self.asks_kitty() { past_tmux(kitty::QUERY.into(), self.is_in_tmux) } else { String::new() };
        format!("{kitty}{ASK_NAME}{ASK_THE_REST}{ERASE_LINE}")
    }

    /// tmux answers for itself before the terminal outside it does.
    pub fn is_answered(&self, answer: &str) -> bool {
        let has_kitty = answer.split_once("_Gi=1;").is_some_and(|(_, rest)| rest.contains('\\'));
        numbers(answer, "[?", 'c').is_some() && (has_kitty || !self.is_in_tmux || !self.asks_kitty())
    }

    /// `answer` is whatever has come, which may be nothing.
    pub fn conclude(&self, answer: &str) -> Option<Capabilities> {
        let name = answer.split_once("\x1bP>|").map(|(_, name)| name);
        let pair = |start, end| numbers(answer, start, end).filter(|it| it.len() == 2).map(|it| UVec2::from_slice(&it));
        let cell = measured_cell().or(pair("[6;", 't').map(|it| UVec2::new(it.y, it.x)).filter(is_a_cell));
        let has_sixel = numbers(answer, "[?", 'c').is_some_and(|all| all[1..].contains(&SIXEL_ATTRIBUTE));
        let colours = numbers(answer, "[?1;0;", 'S').map_or(256, |it| it[0].clamp(2, 256) as usize);
        let protocol = match self.choice {
            Graphics::Kitty => Protocol::Kitty,
            Graphics::Sixel => Protocol::Sixel,
            Graphics::Iterm => Protocol::Iterm,
            Graphics::Blocks => Protocol::Blocks,
            // These two know kitty's protocol in part, and their own in full.
            _ if name.is_some_and(|name| name.starts_with("iTerm2") || name.starts_with("WezTerm")) => Protocol::Iterm,
            _ if answer.contains(kitty::YES)
                && (!self.is_in_tmux || kitty::has_placeholders(&ask_tmux("client_termtype"))) =>
            {
                Protocol::Kitty
            }
            // tmux claims sixels whether or not the terminal outside it has them.
            _ if has_sixel
                && cell.is_some()
                && (!self.is_in_tmux || ask_tmux("client_termfeatures").contains("sixel")) =>
            {
                Protocol::Sixel
            }
            _ if self.has_many_colours => Protocol::Blocks,
            _ => return None,
        };
        Some(Capabilities {
            protocol,
            cell,
            largest: pair("[?2;0;", 'S').filter(|it| it.min_element() > 0).unwrap_or(UVec2::MAX),
            sixel_colours: colours,
            has_true_colour: self.has_true_colour,
            is_in_tmux: self.is_in_tmux,
            gives_receipts: name.is_some(),
        })
    }

    fn asks_kitty(&self) -> bool {
        self.choice == Graphics::Auto && !self.is_in_screen
    }
}

/// Those of the first reply that has this start after its Escape, and this end. There is at least one.
fn numbers(answer: &str, start: &str, end: char) -> Option<Vec<u32>> {
    answer.split('\x1b').find_map(|reply| {
        let (list, _) = reply.strip_prefix(start)?.split_once(end)?;
        list.trim_end_matches(';').split(';').map(|number| number.parse().ok()).collect()
    })
}

/// One of tmux's variables. It is empty if tmux runs on another machine.
fn ask_tmux(variable: &str) -> String {
    let ask = |_| Command::new("tmux").args(["display-message", "-p", &format!("#{{{variable}}}")]).output().ok();
    let answer = TMUX.text().and_then(ask);
    answer.map(|answer| String::from_utf8_lossy(&answer.stdout).trim().to_owned()).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    const AUTO: Probe = Probe {
        choice: Graphics::Auto,
        has_many_colours: true,
        has_true_colour: false,
        is_in_tmux: false,
        is_in_screen: false,
    };

    #[test]
    fn each_terminal_gets_its_best_protocol() {
        let xterm = "\x1bP>|XTerm(379)\x1b\\\x1b[6;13;6t\x1b[?1;0;16S\x1b[?2;0;1000;900S\x1b[?63;1;2;4;6c";
        let answers = [
            ("\x1b_Gi=1;OK\x1b\\\x1bP>|kitty(0.32.2)\x1b\\\x1b[6;18;9t\x1b[?62;c", Protocol::Kitty),
            ("\x1b_Gi=1;OK\x1b\\\x1bP>|WezTerm 2024\x1b\\\x1b[?65;4;6c", Protocol::Iterm),
            (xterm, Protocol::Sixel),
            ("\x1b[6;20;10t\x1b[?4;6c", Protocol::Blocks),
        ];
        for (answer, protocol) in answers {
            assert!(AUTO.is_answered(answer) && !AUTO.is_answered(&answer[..answer.len() - 1]));
            assert_eq!(AUTO.conclude(answer).unwrap().protocol, protocol, "{answer:?}");
        }
        let Capabilities { sixel_colours, largest, .. } = AUTO.conclude(xterm).unwrap();
        assert_eq!((sixel_colours, largest), (16, UVec2::new(1000, 900)));
        assert_eq!(Probe { has_many_colours: false, ..AUTO }.conclude("\x1b[?c\x1b[6;t"), None);
    }

    #[test]
    fn inside_tmux_it_waits_for_the_terminal_outside() {
        let (probe, own) = (Probe { is_in_tmux: true, ..AUTO }, "\x1bP>|tmux 3.3a\x1b\\\x1b[?1;2c");
        assert!(probe.query().starts_with("\x1bPtmux;\x1b\x1b_G"));
        assert!(!probe.is_answered(own) && probe.is_answered(&format!("{own}\x1b_Gi=1;OK\x1b\\")));
    }
}
