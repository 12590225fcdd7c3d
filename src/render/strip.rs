//! Frames as plain text, for a log.

use ratatui::{buffer::Buffer, layout::Rect, style::Style, widgets::Widget};

use super::Plot;

/// Of each frame, in characters. A line holds 120.
const WIDTH: u16 = 30;
const HEIGHT: u16 = 15;
const TO_A_LINE: usize = 4;

impl Plot<'_> {
    /// The lines that show up to `count` frames, spread over the clip.
    pub fn strip(self, count: usize) -> Vec<String> {
        let mut lines = Vec::new();
        for frames in self.baked.spread(count).chunks(TO_A_LINE) {
            let mut buffer = Buffer::empty(Rect::new(0, 0, WIDTH * TO_A_LINE as u16, HEIGHT + 1));
            for (&frame, left) in frames.iter().zip((0..).step_by(WIDTH.into())) {
                Self { time: self.baked.time_of(frame), ..self }
                    .render(Rect::new(left, 1, WIDTH - 1, HEIGHT), &mut buffer);
                buffer.set_string(left, 0, format!("frame {frame}"), Style::new());
            }
            let rows = buffer.content.chunks(buffer.area.width.into());
            lines
                .extend(rows.map(|row| row.iter().map(|cell| cell.symbol()).collect::<String>().trim_end().to_owned()));
        }
        lines
    }
}
