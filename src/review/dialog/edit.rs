//! The form with which a take is trimmed, looped, mirrored, retimed or renamed.

use rigline_anim::edit::Edits;
use rigline_base::error::{Error, Result};

use super::Typed;
use crate::review::{app::App, cursor::Cursor, item::Item, text_field::TextField};

pub enum Row {
    Tick(bool),
    /// With what to show while it is empty.
    Text(TextField, &'static str),
}

pub struct EditForm {
    pub of: Item,
    /// Each with its label, in the order that the edits are made.
    pub rows: [(&'static str, Row); 8],
    pub cursor: Cursor,
    pub refusal: Option<Error>,
}

impl EditForm {
    /// It starts with the frames between the in and out points.
    pub fn new(app: &App) -> Result<Self> {
        let range = app.viewport.range.map(|range| range.to_string()).unwrap_or_default();
        let text = |hint| Row::Text(TextField::default(), hint);
        let rows = [
            ("trim", Row::Text(TextField::of(&range), "FIRST:LAST, or set them with I and O")),
            ("find a loop", Row::Tick(false)),
            ("mirror", Row::Tick(false)),
            ("reverse", Row::Tick(false)),
            ("speed", text("such as 1.25")),
            ("recentre", Row::Tick(false)),
            ("name", text("renames it")),
            ("copy", Row::Tick(false)),
        ];
        Ok(Self { of: app.playing()?.item(), rows, cursor: Cursor::default(), refusal: None })
    }

    pub fn press(&mut self, typed: Typed) {
        let (rows, key) = (self.rows.len(), if let Typed::Key(key) = typed { key } else { "" });
        self.refusal = None;
        match (key, &mut self.rows[self.cursor.index].1) {
            ("down" | "tab" | "ctrl-n", _) | ("j", Row::Tick(_)) => self.cursor.step(1, rows),
            ("up" | "backtab" | "ctrl-p", _) | ("k", Row::Tick(_)) => self.cursor.step(-1, rows),
            (_, Row::Tick(is_on)) => *is_on ^= key == "space",
            (_, Row::Text(input, _)) => typed.edit(input),
        }
    }

    pub fn submit(&self, app: &mut App) -> Result<()> {
        let [trim, find_loop, mirror, reverse, speed, recentre, name, copy] = self.rows.each_ref().map(|(_, row)| row);
        let bad_trim = |remedy: &str| Error::new("that is no range of frames", remedy);
        let bad_speed = |_| Error::new("the speed is no number", "write a factor such as 1.25");
        let edits = Edits {
            trim: trim.text().map(str::parse).transpose().map_err(bad_trim)?,
            find_loop: find_loop.is_on(),
            mirror: mirror.is_on(),
            reverse: reverse.is_on(),
            speed: speed.text().map(str::parse::<f64>).transpose().map_err(bad_speed)?,
            recentre: recentre.is_on(),
            ..Edits::default()
        };
        app.edit(&self.of, edits, name.text(), copy.is_on())
    }
}

impl Row {
    fn is_on(&self) -> bool {
        matches!(self, Self::Tick(true))
    }

    fn text(&self) -> Option<&str> {
        if let Self::Text(input, _) = self { Some(input.text().trim()).filter(|text| !text.is_empty()) } else { None }
    }
}
