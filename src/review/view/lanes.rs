//! The lanes under the timeline: when each foot is planted, and the selected joint's curves.

use ratatui::{
    buffer::Buffer,
    layout::Rect,
    style::Style,
    text::{Line, Span},
};
use rigline_anim::anatomy::{LimbKind, Role, Side};

use super::ink::{self, span};
use crate::{
    render::{BakedClip, Curves},
    review::{app::App, remark::Tone},
};

const LEAST_CURVE_ROWS: u16 = 3;
const MOST_CURVE_ROWS: u16 = 6;

#[derive(Default)]
pub struct Lanes {
    /// The feet in each row: one, or two where room is short.
    contacts: Vec<Vec<usize>>,
    curves: Vec<Curves>,
    /// Of each.
    curve_rows: u16,
}

impl Lanes {
    /// Contacts take up to an eighth of the viewport's `height`, and curves up to a quarter.
    pub fn of(app: &App, height: u16) -> Self {
        let Some(baked) = app.baked().filter(|baked| baked.frames > 1 && app.placing().is_none()) else {
            return Self::default();
        };
        let (feet, rows): (Vec<usize>, _) = ((0..baked.foot_count()).collect(), usize::from(height / 8));
        let to_a_row = if feet.len() < rows { 1 } else { 2 };
        let mut curves = app.viewport.joint_in(baked).map(|joint| Curves::of(baked, joint)).unwrap_or_default();
        curves.truncate((height / 4 / LEAST_CURVE_ROWS).into());
        let curve_rows = (height / 4 / curves.len().max(1) as u16).min(MOST_CURVE_ROWS);
        Self { contacts: feet.chunks(to_a_row).take(rows).map(Vec::from).collect(), curves, curve_rows }
    }

    pub fn height(&self) -> u16 {
        self.contacts.len() as u16 + self.curves.len() as u16 * self.curve_rows
    }

    /// `bar` is the timeline's, whose columns the lanes share.
    pub fn draw(&self, buffer: &mut Buffer, mut area: Rect, bar: Rect, app: &App) {
        let Some(baked) = app.baked().filter(|_| bar.width > 1 && area.height >= self.height()) else { return };
        let mut next = |height: u16| {
            let lane = Rect { height, ..area };
            area.y += height;
            let part = |x: u16, right: u16| Rect { x, width: right - x, ..lane };
            [part(lane.x, bar.x), part(bar.x, bar.right()), part(bar.right(), lane.right())]
        };
        let step = app.seconds() / f64::from(bar.width - 1);
        for feet in &self.contacts {
            let [left, lane, right] = next(1);
            let cell = |column: u16| {
                let time = f64::from(column) * step;
                match feet.iter().map(|&foot| baked.is_planted(foot, time)).collect::<Vec<_>>()[..] {
                    [true, true] => span("█", Tone::Good),
                    [true] | [true, false] => span("▀", Tone::Good),
                    [false, true] => span("▄", Tone::Good),
                    _ => span(" ", Tone::Plain),
                }
            };
            ink::lines(buffer, lane, [(0..lane.width).map(cell).collect()]);
            let sides = feet.iter().map(|&foot| initial(baked, foot, app));
            ink::lines(buffer, left, [[" ".into()].into_iter().chain(sides).collect()]);
            let name = if let [foot] = feet[..] { &baked.foot_joint(foot).name } else { pair_name(baked, feet) };
            let name = span(format_args!(" {}", name.rsplit([':', '|']).next().unwrap_or(name)), Tone::Faint);
            ink::lines(buffer, right, [ink::fit(name, right.width.into()).into()]);
        }
        for curves in &self.curves {
            let [left, lane, right] = next(self.curve_rows);
            curves.draw(lane, buffer, app.seconds(), app.palette);
            let head = (app.viewport.clock.time / step).round().min(f64::from(lane.width - 1)) as u16;
            for at in (Rect { x: lane.x + head, width: 1, ..lane }).positions() {
                if buffer[at].symbol() == " " {
                    buffer[at].set_char('│').set_style(ink::style(Tone::Faint));
                }
            }
            let axes = ["  X", "  Y", "  Z"].into_iter().zip(Curves::COLOURS);
            ink::lines(buffer, left, axes.map(|(axis, colour)| Line::styled(axis, Style::new().fg(colour))));
            let words = match curves.is_rotation {
                true => [" rotation".to_owned(), format!(" {:.1} deg", curves.range)],
                false => [" position".to_owned(), format!(" {:.3} m", curves.range)],
            };
            ink::lines(buffer, right, words.map(|words| span(words, Tone::Faint).into()));
        }
    }
}

fn pair_name(baked: &BakedClip, feet: &[usize]) -> &'static str {
    let kind =
        |&foot: &usize| if let Role::Limb(limb, _) = baked.foot_joint(foot).role { Some(limb.kind) } else { None };
    match feet.iter().map(kind).collect::<Vec<_>>()[..] {
        [Some(LimbKind::Front), Some(LimbKind::Front)] => "front",
        [Some(LimbKind::Hind), Some(LimbKind::Hind)] => "hind",
        _ => "planted",
    }
}

fn initial(baked: &BakedClip, foot: usize, app: &App) -> Span<'static> {
    let side = baked.foot_joint(foot).side;
    let letter = match side {
        Side::Left => "L",
        Side::Middle => "M",
        Side::Right => "R",
    };
    span(letter, Tone::Plain).style(app.palette.side(side))
}
