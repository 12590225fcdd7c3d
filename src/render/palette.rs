//! What the terminal can show.
//!
//! Colours are the terminal's own sixteen wherever they can be, as its theme makes those readable on its background.

use ratatui::style::{Color, Style};
use rigline_anim::anatomy::Side;
use rigline_base::environment::{COLORTERM, LANG, LC_ALL, LC_CTYPE, NO_COLOR, TERM, Variable};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Palette {
    pub colours: Colours,
    /// No braille, and nothing else outside ASCII.
    pub is_ascii: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Colours {
    None,
    Sixteen,
    /// At least 256.
    Many,
}

/// From blue to red, all of middling lightness, so that they show on black and on white.
const RAMP: [u8; 10] = [63, 33, 38, 36, 34, 106, 142, 172, 202, 197];
const SHORT_RAMP: [Color; 5] = [Color::LightBlue, Color::Cyan, Color::Green, Color::Yellow, Color::Red];

/// What each of the six steps of a channel is in the cube of the 256 colours.
pub(super) const CUBE_LEVELS: [u8; 6] = [0, 95, 135, 175, 215, 255];

/// One of the 256 colours from 16 on, which no theme changes.
pub(super) fn indexed_colour(index: u8) -> [u8; 3] {
    match index.checked_sub(232) {
        Some(grey) => [8 + 10 * grey; 3],
        None => [36, 6, 1].map(|place| CUBE_LEVELS[usize::from(index.saturating_sub(16) / place % 6)]),
    }
}

impl Palette {
    /// The steps of a ramp, one for each digit.
    pub(super) const STEPS: usize = RAMP.len();

    /// From the environment. `ascii` is the user's flag.
    pub fn detect(ascii: bool) -> Self {
        Self::from_variables(ascii, Variable::text)
    }

    pub(super) fn from_variables(ascii: bool, variable: impl Fn(Variable) -> Option<String>) -> Self {
        let terminal = variable(TERM).unwrap_or_default();
        let colours = if variable(NO_COLOR).is_some() || terminal == "dumb" {
            Colours::None
        } else if cfg!(windows) || terminal.contains("256") || variable(COLORTERM).is_some() {
            Colours::Many
        } else {
            Colours::Sixteen
        };
        let locale = [LC_ALL, LC_CTYPE, LANG].into_iter().find_map(&variable);
        let is_utf8 = locale.map_or(cfg!(windows), |locale| locale.to_lowercase().replace('-', "").contains("utf8"));
        // The fonts of Linux's own console have no braille.
        Self { colours, is_ascii: ascii || !is_utf8 || terminal == "linux" }
    }

    /// Text in a colour, if colours are allowed.
    pub fn ink(self, colour: Color) -> Style {
        if self.colours == Colours::None { Style::new() } else { Style::new().fg(colour) }
    }

    /// For what should stay in the background.
    pub fn faint(self) -> Style {
        match self.colours {
            Colours::None => Style::new().dim(),
            Colours::Sixteen => self.ink(Color::DarkGray),
            Colours::Many => self.ink(Color::Indexed(244)),
        }
    }

    pub fn side(self, side: Side) -> Style {
        match (side, self.colours) {
            (Side::Middle, _) => Style::new(),
            (Side::Left, Colours::Many) => self.ink(Color::Indexed(33)),
            (Side::Right, Colours::Many) => self.ink(Color::Indexed(202)),
            (Side::Left, _) => self.ink(Color::LightBlue),
            (Side::Right, _) => self.ink(Color::Red),
        }
    }

    /// `step` is below [`Self::STEPS`].
    pub(super) fn ramp(self, step: usize) -> Style {
        self.ink(if self.colours == Colours::Many { Color::Indexed(RAMP[step]) } else { SHORT_RAMP[step / 2] })
    }
}
