//! The conventions whose joint names are known, from `conventions.txt`.

use std::{collections::HashMap, sync::LazyLock};

use super::{Finger, Role, Side, label::Evidence, lexicon::Name};

#[derive(Debug, Default)]
pub struct Convention {
    pub name: &'static str,
    prefix: String,
    is_output_only: bool,
    joints: Vec<Entry>,
}

#[derive(Debug)]
struct Entry {
    role: Role,
    name: String,
    is_required: bool,
    /// The required entry that it hangs below.
    above: Option<usize>,
}

static ALL: LazyLock<Vec<Convention>> =
    LazyLock::new(|| include_str!("conventions.txt").split("\n[").skip(1).map(Convention::parse).collect());

impl Convention {
    pub fn all() -> &'static [Self] {
        &ALL
    }

    /// The names of the joints with this role, from parent to child.
    pub fn names(&self, role: Role) -> Vec<String> {
        self.joints.iter().filter(|entry| entry.role == role).map(|entry| self.full_name(entry)).collect()
    }

    /// The roles that every rig of the convention has.
    pub fn required(&self) -> impl Iterator<Item = (Role, String)> {
        self.joints.iter().filter(|entry| entry.is_required).map(|entry| (entry.role, self.full_name(entry)))
    }

    fn full_name(&self, entry: &Entry) -> String {
        format!("{}{}", self.prefix, entry.name)
    }

    /// Of `among`, the convention that has the most of these joints, and the role of each that it has.
    pub fn recognise<'a>(
        joints: &[Evidence],
        among: impl IntoIterator<Item = &'a Self>,
    ) -> Option<(&'a Self, Vec<(usize, Role)>)> {
        let by_key: HashMap<_, usize> = joints.iter().enumerate().rev().map(|(i, j)| (j.name.key(), i)).collect();
        let fit = |convention: &'a Self| {
            let names = Name::read_all(convention.joints.iter().map(|entry| entry.name.as_str()));
            let found: Vec<Option<usize>> = names.iter().map(|name| by_key.get(&name.key()).copied()).collect();
            let hangs_right = |entry: &Entry, joint: usize| {
                let mut lineage = std::iter::successors(joints[joint].parent, |&above| joints[above].parent);
                entry.above.is_none_or(|above| lineage.any(|ancestor| Some(ancestor) == found[above]))
            };
            let entries = || convention.joints.iter().zip(&found);
            let fits = entries().all(|(entry, joint)| joint.map_or(!entry.is_required, |j| hangs_right(entry, j)));
            let roles = entries().filter_map(|(entry, joint)| Some(((*joint)?, entry.role)));
            fits.then(|| (convention, roles.collect::<Vec<_>>()))
        };
        let known = among.into_iter().filter(|convention| !convention.is_output_only);
        known.filter_map(fit).reduce(|best, next| if next.1.len() > best.1.len() { next } else { best })
    }

    fn parse(section: &'static str) -> Self {
        let (name, lines) = section.split_once(']').unwrap_or_default();
        let mut convention = Self { name, ..Self::default() };
        for line in lines.lines() {
            let sides: &[Side] = if line.contains('<') { &[Side::Left, Side::Right] } else { &[Side::Middle] };
            sides.iter().for_each(|&side| convention.add_line(&for_side(line, side), side));
        }
        convention
    }

    fn add_line(&mut self, line: &str, side: Side) {
        let words: Vec<String> = line.split_whitespace().map(|word| word.replace('~', " ")).collect();
        match &words[..] {
            [key] if key == "output_only" => self.is_output_only = true,
            [key, prefix] if key == "prefix" => self.prefix.clone_from(prefix),
            [key, pattern, names @ ..] if key == "fingers" || key == "metacarpals" => {
                let numbers = if key == "fingers" { 1..4 } else { 0..1 };
                for (&finger, name) in Finger::ALL[5 - names.len()..].iter().zip(names) {
                    self.joints.extend(numbers.clone().map(|number| Entry {
                        role: Role::Finger(side, finger, number),
                        name: pattern.replace("{F}", name).replace("{N}", &number.to_string()),
                        is_required: false,
                        above: None,
                    }));
                }
            }
            _ => {
                let mut above = None;
                for (role, names) in words.iter().filter_map(|word| word.split_once('=')) {
                    let role = format!("{}{role}", side.prefix()).parse().unwrap_or(Role::Other);
                    for name in names.split(',') {
                        let is_required = !name.ends_with('?');
                        self.joints.push(Entry { role, name: name.replace('?', ""), is_required, above });
                        above = if is_required { Some(self.joints.len() - 1) } else { above };
                    }
                }
            }
        }
    }
}

/// Chooses from each `<left|right>`.
fn for_side(line: &str, side: Side) -> String {
    let choose = |(place, part): (usize, &str)| match part.split_once('|').filter(|_| place % 2 == 1) {
        Some((left, right)) => String::from(if side == Side::Left { left } else { right }),
        None => part.to_owned(),
    };
    line.split(['<', '>']).enumerate().map(choose).collect()
}
