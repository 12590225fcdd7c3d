//! One line of text being typed, with the usual shell keys.

/// In bytes. More is a paste gone wrong.
const LONGEST: usize = 2000;

#[derive(Debug, Clone, Default)]
pub struct TextField {
    text: String,
    /// In bytes.
    caret: usize,
}

impl TextField {
    pub const ALT_KEYS: [&str; 2] = ["alt-b", "alt-backspace"];

    pub fn of(text: &str) -> Self {
        let mut input = Self::default();
        input.insert(text);
        input
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn before_caret(&self) -> &str {
        &self.text[..self.caret]
    }

    pub fn insert(&mut self, text: &str) {
        let text = text.replace("\r\n", " ").replace(char::is_control, " ");
        let text = &text[..text.floor_char_boundary(LONGEST.saturating_sub(self.text.len()))];
        self.text.insert_str(self.caret, text);
        self.caret += text.len();
    }

    /// `key` is as [`super::keys::name`] gives it.
    pub fn press(&mut self, key: &str) {
        let left = self.text.floor_char_boundary(self.caret.saturating_sub(1));
        let right = self.text.ceil_char_boundary((self.caret + 1).min(self.text.len()));
        let word = self.before_caret().trim_end().trim_end_matches(|c: char| !c.is_whitespace()).len();
        match key {
            "left" | "ctrl-b" => self.caret = left,
            "right" | "ctrl-f" => self.caret = right,
            "ctrl-left" | "alt-b" => self.caret = word,
            "home" | "ctrl-a" => self.caret = 0,
            "end" | "ctrl-e" => self.caret = self.text.len(),
            "backspace" | "ctrl-h" => self.cut(left, self.caret),
            "delete" | "ctrl-d" => self.cut(self.caret, right),
            "ctrl-w" | "alt-backspace" => self.cut(word, self.caret),
            "ctrl-u" => self.cut(0, self.caret),
            "ctrl-k" => self.cut(self.caret, self.text.len()),
            "space" => self.insert(" "),
            _ if key.chars().count() == 1 => self.insert(key),
            _ => {}
        }
    }

    fn cut(&mut self, from: usize, to: usize) {
        self.text.drain(from..to);
        self.caret = from;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keys_edit_whole_characters() {
        let mut input = TextField::of("狐が\r\n走る fast");
        "ctrl-w backspace left left delete 歩 home right right backspace".split(' ').for_each(|key| input.press(key));
        assert_eq!((input.text(), input.before_caret()), ("狐 歩る", "狐"));
        input.insert(&"é".repeat(LONGEST));
        assert!(input.text().len() <= LONGEST);
    }
}
