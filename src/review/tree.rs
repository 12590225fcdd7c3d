//! The rows of the asset tree: what is listed, folded, selected and marked.

use std::{
    collections::{BTreeSet, HashMap},
    iter,
};

use super::{
    badge::Badge,
    cursor::Cursor,
    filter::Filter,
    item::{self, Item, Part},
    text_field::TextField,
};
use crate::pipeline::{Asset, Plan, Slot, State};

#[derive(Default)]
pub struct Tree {
    /// Of every asset that has been found, in order.
    pub paths: Vec<String>,
    pub rows: Vec<Row>,
    pub cursor: Cursor,
    pub filter: TextField,
    /// Assets, for prompts and retargeting, and clips and takes, for comparing and approving.
    pub marks: BTreeSet<Item>,
    /// All that passes the filter, folded away or not.
    pub listed: Vec<Row>,
    /// What the user has folded or unfolded.
    is_open: HashMap<Item, bool>,
    are_assets_folded: bool,
    best_match: Option<Item>,
}

#[derive(Clone)]
pub struct Row {
    pub item: Item,
    pub depth: usize,
    /// `None` if nothing is below it.
    pub is_open: Option<bool>,
}

impl Tree {
    pub fn selected(&self) -> Option<&Item> {
        self.rows.get(self.cursor.index).map(|row| &row.item)
    }

    /// The selection, or for a folder the first asset in it.
    pub fn showing(&self) -> Option<&Item> {
        let selected = self.selected()?;
        if selected.part == Part::Folder { self.assets_in(&selected.path).next() } else { Some(selected) }
    }

    pub fn assets_in(&self, folder: &str) -> impl Iterator<Item = &Item> {
        let items = self.listed[start(&self.listed, folder)..].iter().map(|row| &row.item);
        items.take_while(move |item| item.path.starts_with(folder)).filter(|item| item.part == Part::Asset)
    }

    /// Whether it passes the filter.
    pub fn lists(&self, item: &Item) -> bool {
        self.place(item).is_some_and(|place| self.listed[place].item.part != Part::Folder)
            && (item.part == Part::Asset || self.place(item) != self.place(&Item::new(&item.path, Part::Asset)))
    }

    pub fn marked_assets(&self) -> impl Iterator<Item = &Item> {
        self.marks.iter().filter(|item| item.part == Part::Asset)
    }

    pub fn marked_clips(&self) -> impl Iterator<Item = &Item> {
        self.marks.iter().filter(|item| item.part != Part::Asset)
    }

    /// The place in [`Self::listed`] of the item, or else of what holds it.
    pub fn place(&self, item: &Item) -> Option<usize> {
        nearest(&self.listed, item)
    }

    /// Unfolds what hides it.
    pub fn select(&mut self, item: &Item) {
        let Some(place) = self.place(item) else { return };
        let item = self.listed[place].item.clone();
        if self.rows.iter().all(|row| row.item != item) {
            self.is_open.extend(iter::successors(item.parent(), Item::parent).map(|parent| (parent, true)));
            self.fold_rows();
        }
        self.cursor.index = nearest(&self.rows, &item).unwrap_or(self.cursor.index);
    }

    pub fn select_best_match(&mut self) {
        self.best_match.clone().inspect(|best| self.select(best));
    }

    /// Moves to the next asset, or the one before.
    pub fn step_asset(&mut self, is_forward: bool) {
        let mut assets = (0..self.rows.len()).filter(|&index| self.rows[index].item.part == Part::Asset);
        let here = self.cursor.index;
        let found = if is_forward { assets.find(|&index| index > here) } else { assets.rfind(|&index| index < here) };
        self.cursor.index = found.unwrap_or(here);
    }

    /// With nothing left to do, opening steps in and closing steps out.
    pub fn fold(&mut self, is_open: bool) {
        let Some(row) = self.rows.get(self.cursor.index).cloned() else { return };
        match row.is_open {
            Some(was_open) if was_open != is_open => {
                self.is_open.insert(row.item, is_open);
                self.fold_rows();
            }
            Some(_) if is_open => self.cursor.step(1, self.rows.len()),
            _ if is_open => {}
            _ => row.item.parent().into_iter().for_each(|parent| self.select(&parent)),
        }
    }

    pub fn fold_all(&mut self, plan: &Plan) {
        self.are_assets_folded ^= true;
        self.is_open.retain(|item, _| item.part == Part::Folder);
        self.list(plan);
    }

    /// Lists the rows again, and keeps the selection as near to what it was as it can.
    pub fn list(&mut self, plan: &Plan) {
        let mut lister = Lister { filter: Filter::new(self.filter.text()), rows: Vec::new(), best: None };
        let mut last = "";
        for path in &self.paths {
            let rows = lister.rows.len();
            let folders = path.match_indices('/').map(|(slash, _)| &path[..=slash]).enumerate();
            for (depth, folder) in folders.filter(|(_, folder)| !last.starts_with(folder)) {
                lister.rows.push(Row { item: Item::new(folder, Part::Folder), depth, is_open: Some(true) });
            }
            if lister.asset(path, plan.asset(path), !self.are_assets_folded) {
                last = path;
            } else {
                lister.rows.truncate(rows);
            }
        }
        (self.listed, self.best_match) = (lister.rows, lister.best.map(|(_, item)| item));
        self.marks.retain(|item| item.part == Part::Asset || item.subject(plan).is_some());
        self.fold_rows();
    }

    fn fold_rows(&mut self) {
        let (selected, mut folded_at) = (self.selected().cloned(), usize::MAX);
        self.rows.clear();
        for row in &self.listed {
            if row.depth <= folded_at {
                let is_open = row.is_open.map(|usual| self.is_open.get(&row.item).copied().unwrap_or(usual));
                folded_at = if is_open == Some(false) { row.depth } else { usize::MAX };
                self.rows.push(Row { is_open, ..row.clone() });
            }
        }
        self.cursor.index = selected.and_then(|item| nearest(&self.rows, &item)).unwrap_or(self.cursor.index);
        self.cursor.step(0, self.rows.len());
    }
}

/// Rows are in the order of their paths.
fn start(rows: &[Row], path: &str) -> usize {
    rows.partition_point(|row| row.item.path.as_str() < path)
}

fn nearest(rows: &[Row], item: &Item) -> Option<usize> {
    let first = start(rows, &item.path);
    let of_path = || rows[first..].iter().take_while(|row| row.item.path == item.path);
    let find = |item: &Item| Some(first + of_path().position(|row| row.item == *item)?);
    // An own clip becomes a slot when it is decided on.
    let as_slot = || {
        if let Part::Clip(name) = &item.part { find(&Item::new(&item.path, Part::Slot(name.clone()))) } else { None }
    };
    find(item).or_else(as_slot).or_else(|| nearest(rows, &item.parent()?))
}

struct Lister {
    filter: Filter,
    rows: Vec<Row>,
    best: Option<(u32, Item)>,
}

impl Lister {
    /// Whether it, or a clip of it, passes the filter.
    fn asset(&mut self, path: &str, asset: Option<&Asset>, is_open: bool) -> bool {
        let (place, depth) = (self.rows.len(), path.matches('/').count());
        let item = Item::new(path, Part::Asset);
        let passes = self.passes(&item, &[path], asset.map_or(Badge::New, Badge::of_asset).word());
        self.rows.push(Row { item, depth, is_open: None });
        let Some(asset) = asset else { return passes };
        // New clips come first, as those of a bought pack would push them out of sight of their asset.
        let is_own = |slot: &Slot| {
            slot.is_own_clip() && asset.scan.done().is_some_and(|scan| scan.find_clip(&slot.clip).is_some())
        };
        asset.slots.iter().filter(|slot| !is_own(slot)).for_each(|slot| self.slot(asset, slot, depth + 1));
        let (own, renamed) = (asset.scan.done().into_iter().flat_map(|scan| &scan.clips), asset.renamed_clips());
        // An own clip keeps its place when a slot comes to stand for it.
        for name in own.map(|clip| &clip.name).filter(|name| !renamed.contains(name.as_str())) {
            let item = Item::new(path, Part::Clip(name.clone()));
            match asset.slots.iter().find(|slot| slot.clip == *name && slot.is_own_clip()) {
                Some(slot) => self.slot(asset, slot, depth + 1),
                None if self.passes(&item, &[path, name], "") => {
                    self.rows.push(Row { item, depth: depth + 1, is_open: None })
                }
                None => {}
            }
        }
        self.rows[place].is_open = (self.rows.len() > place + 1).then_some(is_open);
        passes || self.rows.len() > place + 1
    }

    fn slot(&mut self, asset: &Asset, slot: &Slot, depth: usize) {
        let item = Item::new(&asset.path, Part::Slot(slot.clip.clone()));
        if !self.passes(&item, &[&asset.path, &slot.clip], Badge::of_slot(slot).word()) {
            return;
        }
        let mut takes = item::takes(slot);
        // For the only take of a clip, its slot's row will do.
        if takes.len() == 1 && !slot.source.is_prompt() {
            takes.clear();
        }
        self.rows.push(Row { item, depth, is_open: (!takes.is_empty()).then_some(slot.state != State::Approved) });
        let item = |take| Item::new(&asset.path, Part::Take(slot.clip.clone(), take));
        self.rows.extend(takes.into_iter().map(|take| Row { item: item(take), depth: depth + 1, is_open: None }));
    }

    fn passes(&mut self, item: &Item, names: &[&str], state: &str) -> bool {
        let Some(score) = self.filter.score(names, state) else { return false };
        if self.best.as_ref().is_none_or(|(best, _)| score > *best) {
            self.best = Some((score, item.clone()));
        }
        true
    }
}
