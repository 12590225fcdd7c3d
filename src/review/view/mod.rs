//! Draws the app. It changes only what depends on the screen's size: how lists are scrolled, and where things are.

mod bar;
mod details;
mod dialogs;
mod help;
mod ink;
mod joints;
mod lanes;
mod timeline;
mod tree;
mod viewport;

use ratatui::{
    buffer::Buffer,
    layout::{
        Constraint::{Fill, Length},
        Layout,
    },
};

use super::{
    app::{App, Focus},
    jobs::QueueLine,
    mouse::Areas,
};

pub fn draw(buffer: &mut Buffer, app: &mut App) {
    app.mouse.areas = Areas::default();
    let [body, bar] = Layout::vertical([Fill(1), Length(1)]).areas(buffer.area);
    let side = if app.is_wide { 0 } else { (body.width / 10 * 3).clamp(30, 48).min(body.width / 2) };
    let [left, right] = Layout::horizontal([Length(side), Fill(1)]).areas(body);
    let panel = match body.height {
        height if app.is_wide || height < 14 && app.focus != Focus::Panel => 0,
        height
            if app.focus == Focus::Panel
                && app.jobs.as_ref().is_none_or(|jobs| jobs.len() > 3 || jobs.iter().any(QueueLine::is_fault)) =>
        {
            height / 2
        }
        height => details::height(app, right.width, (height / 5 + 1).clamp(5, 9), height / 3 + 1),
    };
    let [viewport, panel] = Layout::vertical([Fill(1), Length(panel)]).areas(right);
    let joints = app.viewport.inspector.map_or(0, |_| left.height - left.height / 4);
    let [tree, joints] = Layout::vertical([Fill(1), Length(joints)]).areas(left);

    tree::draw(buffer, tree, app);
    joints::draw(buffer, joints, app);
    viewport::draw(buffer, viewport, app);
    details::draw(buffer, panel, app);
    dialogs::draw(buffer, body, app);
    bar::draw_notice(buffer, right, app);
    bar::draw(buffer, bar, app);
    ink::suit(buffer, app.palette);
}
