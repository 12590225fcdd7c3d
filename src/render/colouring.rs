//! What the colours of the joints mean.

use ratatui::{
    style::{Color, Style},
    text::{Line, Span},
};
use rigline_anim::anatomy::Side;

use super::{BakedClip, Colours, Palette};

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Colouring {
    #[default]
    Sides,
    BreadthFirst,
    /// Of the skeleton's normalised Laplacian, from 1 to [`BakedClip::EIGENVECTORS`].
    Eigenvector(usize),
    /// In bones, from the selected joint or else from the root.
    Distance,
}

/// A colouring of one baked clip.
pub(super) struct Tints<'a> {
    baked: &'a BakedClip,
    palette: Palette,
    /// For each joint of the body. Empty when the colours are those of the sides.
    values: Vec<f32>,
    range: [f32; 2],
}

impl Colouring {
    /// The next kind, round and round.
    pub fn next(self) -> Self {
        match self {
            Self::Sides => Self::BreadthFirst,
            Self::BreadthFirst => Self::Eigenvector(1),
            Self::Eigenvector(_) => Self::Distance,
            Self::Distance => Self::Sides,
        }
    }

    /// For each joint of the body, which come before the controls. Empty for sides, and where there is no such
    /// eigenvector.
    pub fn values(self, baked: &BakedClip, selected: Option<usize>) -> Vec<f32> {
        let body = baked.joints.iter().take_while(|joint| !joint.is_control).count();
        match self {
            Self::Sides => Vec::new(),
            Self::BreadthFirst => (0..body).map(|joint| joint as f32).collect(),
            Self::Eigenvector(rank) => {
                baked.spectrum.iter().filter_map(|row| row.get(rank.checked_sub(1)?)).copied().collect()
            }
            Self::Distance => {
                let mut distances = vec![f32::MAX; body];
                let start = selected.filter(|&joint| joint < body).or((body > 0).then_some(0));
                let lineage = std::iter::successors(start, |&joint| baked.joints[joint].hangs_from);
                lineage.enumerate().for_each(|(steps, joint)| distances[joint] = steps as f32);
                for joint in 1..body {
                    distances[joint] =
                        distances[joint].min(distances[baked.joints[joint].hangs_from.unwrap_or(0)] + 1.0);
                }
                distances
            }
        }
    }
}

impl<'a> Tints<'a> {
    pub fn of(baked: &'a BakedClip, colouring: Colouring, selected: Option<usize>, palette: Palette) -> Self {
        let values = colouring.values(baked, selected);
        let range = [f32::min, f32::max].map(|pick| values.iter().copied().reduce(pick).unwrap_or(0.0));
        Self { baked, palette, values, range }
    }

    pub fn style(&self, joint: usize) -> Style {
        self.step(joint)
            .map_or_else(|| self.palette.side(self.baked.joints[joint].side), |step| self.palette.ramp(step))
    }

    /// Without colours, a joint shows its step on the ramp.
    pub fn digit(&self, joint: usize) -> Option<char> {
        self.step(joint).filter(|_| self.palette.colours == Colours::None).map(digit)
    }

    /// Without colours, the left side is dotted, as it is the far one in the usual views.
    pub fn is_dotted(&self, joint: usize) -> bool {
        self.palette.colours == Colours::None && self.values.is_empty() && self.baked.joints[joint].side == Side::Left
    }

    pub fn legend(&self, colouring: Colouring) -> Line<'static> {
        let (Palette { colours, is_ascii }, [low, high]) = (self.palette, self.range);
        let (title, places) = match colouring {
            Colouring::Sides => return self.legend_of_sides(),
            Colouring::BreadthFirst => ("breadth-first index".to_owned(), 0),
            Colouring::Eigenvector(rank) => (format!("eigenvector {rank}"), 2),
            Colouring::Distance => ("distance".to_owned(), 0),
        };
        if self.values.is_empty() {
            return Line::from(format!("no {title} for this rig"));
        }
        let block = if is_ascii { '#' } else { '█' };
        let glyph = |step| if colours == Colours::None { digit(step) } else { block };
        let ramp = (0..Palette::STEPS).map(|step| Span::styled(glyph(step).to_string(), self.palette.ramp(step)));
        let [start, end] = [format!("{title}  {low:.places$} "), format!(" {high:.places$}")].map(Span::from);
        [start].into_iter().chain(ramp).chain([end]).collect()
    }

    fn legend_of_sides(&self) -> Line<'static> {
        let [solid, dotted] = if self.palette.is_ascii { ["--", "::"] } else { ["⠒⠒", "⠂⠂"] };
        let left = if self.palette.colours == Colours::None { dotted } else { solid };
        Line::from(vec![
            Span::styled(left, self.palette.side(Side::Left)),
            " left  ".into(),
            Span::styled(solid, self.palette.side(Side::Right)),
            " right  ".into(),
            Span::styled("^", self.planted()),
            " planted".into(),
        ])
    }

    pub fn planted(&self) -> Style {
        self.palette.ink(Color::Green).bold()
    }

    fn step(&self, joint: usize) -> Option<usize> {
        let [low, high] = self.range;
        Some(((self.values.get(joint)? - low) / (high - low).max(1e-9) * (Palette::STEPS - 1) as f32).round() as usize)
    }
}

fn digit(step: usize) -> char {
    char::from(b'0' + step as u8)
}
