//! The flag of the commands that play clips in the terminal. Add it with `#[command(flatten)]`.

use clap::ValueEnum;
use rigline_base::{
    environment::RIGLINE_GRAPHICS,
    error::{Error, Result},
};

use crate::render::Graphics;

#[derive(clap::Args)]
pub struct Showing {
    /// How the terminal shows the mesh [default: RIGLINE_GRAPHICS, or else auto]
    #[arg(long, value_name = "HOW", ignore_case = true)]
    graphics: Option<Graphics>,
}

impl Showing {
    pub fn graphics(&self) -> Result<Graphics> {
        match (self.graphics, RIGLINE_GRAPHICS.text()) {
            (None, Some(value)) => Graphics::from_str(&value, true).map_err(|_| {
                Error::usage(
                    format!("{} is `{value}`", RIGLINE_GRAPHICS.name),
                    "set it to auto, kitty, sixel, iterm, blocks or off",
                )
            }),
            (flag, _) => Ok(flag.unwrap_or(Graphics::Auto)),
        }
    }
}
