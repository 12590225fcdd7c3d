//! Draws motion, in a terminal's cells or in pixels.
//!
//! | to | use |
//! |---|---|
//! | get a clip ready to draw | the pipeline's job `BakeClip`, which gives a [`BakedClip`] |
//! | draw it in a terminal, as a picture or in cells, find the joint under the mouse, or get the legend | [`Plot`] |
//! | mark a path and reaches on it, or find the place under the mouse | [`Guides`] |
//! | plot a joint's channels over time | [`Curves`] |
//! | steer the view of any number of panes | [`Camera`], and [`Framing::around`] to give them one scale |
//! | make a PNG or a GIF | [`Gallery`] |
//! | put it in a web page | [`Sketch`] |
//! | play it in the terminal | [`Player`] |
//! | take over the terminal, and give it back whatever happens | [`Screen`] |
//!
//! Everything is drawn in *stage space*: Y up from the floor, Z where the body faces, the origin under its first pose
//! and its size as the unit. So one camera suits a mouse and a dragon.

mod baked;
mod camera;
mod cells;
mod colouring;
mod digits;
mod figure;
mod graphics;
mod guides;
mod input;
mod mesh;
mod packed;
mod palette;
mod picture;
mod player;
mod raster;
mod screen;
mod sketch;
mod strip;
#[cfg(test)]
mod tests;

pub use baked::{BakedClip, Framing, Rigging};
pub use camera::{Camera, View};
pub use cells::{Curves, Plot};
pub use colouring::Colouring;
pub use graphics::{Capabilities, Graphics, Picture};
pub use guides::Guides;
pub use mesh::{Detail, SkinShape};
pub use palette::{Colours, Palette};
pub use picture::Gallery;
pub use player::Player;
pub use screen::Screen;
pub use sketch::Sketch;

/// The columns and rows for so many panes: wider than high, with few gaps.
fn grid_for(panes: usize) -> (usize, usize) {
    let rows = panes.isqrt().max(1);
    (panes.div_ceil(rows).max(1), rows)
}
