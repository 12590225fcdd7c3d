//! A place in a list that scrolls.

use std::ops::Range;

/// Rows kept in sight beyond the cursor.
const MARGIN: usize = 2;

#[derive(Debug, Clone, Copy, Default)]
pub struct Cursor {
    pub index: usize,
    /// The first row in sight.
    pub top: usize,
}

impl Cursor {
    pub fn step(&mut self, by: isize, rows: usize) {
        self.index = self.index.saturating_add_signed(by).min(rows.saturating_sub(1));
    }

    /// Scrolls as little as will show the cursor, and gives the rows in sight.
    pub fn window(&mut self, rows: usize, height: usize) -> Range<usize> {
        self.step(0, rows);
        let margin = MARGIN.min(height.saturating_sub(1) / 2);
        let least = (self.index + margin + 1).saturating_sub(height);
        self.top = self.top.min(self.index.saturating_sub(margin)).max(least).min(rows.saturating_sub(height));
        self.top..rows.min(self.top + height)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #[test]
        fn the_window_holds_the_cursor(index in 0..50_usize, top in 0..50_usize, rows in 1..40_usize, height in 1..30_usize) {
            let mut cursor = Cursor { index, top };
            let window = cursor.window(rows, height);
            prop_assert!(window.contains(&cursor.index) && window.len() == rows.min(height));
        }
    }
}
