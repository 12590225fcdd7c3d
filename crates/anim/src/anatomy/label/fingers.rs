//! The fingers of one hand.

use std::cmp::Reverse;

use super::{Labeller, segments::DIGITS};
use crate::anatomy::{Finger, Limb, Role, lexicon::Word};

const NAMES: [Word; 5] = [Word::Thumb, Word::Index, Word::Middle, Word::Ring, Word::Pinky];

impl Labeller<'_> {
    /// On a rig with no hand joint, named fingers hang from the forearm.
    pub fn label_fingers(&mut self, forearm: usize, hand: Option<usize>, arm: Limb) {
        let (named, unnamed): (Vec<_>, Vec<_>) =
            self.digits(forearm, hand).into_iter().partition(|digit| self.finger_named(digit).is_some());
        let mut fingers: Vec<_> = named.into_iter().filter_map(|d| Some((self.finger_named(&d)?, d))).collect();
        let free = Finger::ALL.into_iter().filter(|finger| fingers.iter().all(|(taken, _)| taken != finger));
        let free: Vec<Finger> = free.collect();
        let (has_thumb, unnamed) = self.in_order(unnamed, hand.unwrap_or(forearm), free.contains(&Finger::Thumb));
        fingers.extend(free.into_iter().filter(|&finger| has_thumb || finger != Finger::Thumb).zip(unnamed));

        for (finger, digit) in fingers {
            if self.roles.contains(&Role::Finger(arm.side, finger, 1)) {
                continue;
            }
            let palm = self.palm_length(&digit, finger);
            self.assign(digit[..palm].last().copied(), Role::Finger(arm.side, finger, 0));
            for (&joint, number) in digit[palm..].iter().zip(1..=4) {
                match number {
                    4 => self.assign(Some(joint).filter(|&joint| self.tree.is_leaf(joint)), Role::End),
                    _ => self.assign([joint], Role::Finger(arm.side, finger, number)),
                }
            }
        }
    }

    /// Chains that end in a leaf, and share no joint.
    fn digits(&self, forearm: usize, hand: Option<usize>) -> Vec<Vec<usize>> {
        let mut ends = self.below(forearm);
        ends.retain(|&joint| self.roles[joint] == Role::Other && self.heights[joint] == 1 && self.is_bone(joint));
        // A thumb may hang from the index finger's metacarpal.
        ends.sort_by_key(|&end| (self.says(end, &[Word::Thumb]), Reverse(self.tree.depth(end))));
        let mut is_taken: Vec<bool> = self.roles.iter().map(|role| role.is_part()).collect();
        let mut digits = Vec::new();
        for end in ends {
            let mut digit: Vec<usize> = self.tree.lineage(end).take_while(|&joint| !is_taken[joint]).collect();
            digit.iter().for_each(|&joint| is_taken[joint] = true);
            digit.retain(|&joint| self.is_bone(joint));
            digit.reverse();
            let is_on_hand = hand.is_some_and(|hand| self.tree.is_under(end, hand));
            let is_named = self.says(end, &DIGITS) || self.says(end, &[Word::Middle]);
            if !digit.is_empty() && (is_named || is_on_hand && digit.len() > 1 && !self.name(end).is_telling()) {
                digits.push(digit);
            }
        }
        digits
    }

    fn finger_named(&self, digit: &[usize]) -> Option<Finger> {
        let named = |&joint: &usize| NAMES.iter().position(|&word| self.says(joint, &[word]));
        digit.iter().rev().find_map(named).map(|place| Finger::ALL[place])
    }

    /// Puts unnamed digits in order from the thumb's side, and says whether the first is the thumb.
    fn in_order(&self, mut digits: Vec<Vec<usize>>, hand: usize, lacks_thumb: bool) -> (bool, Vec<Vec<usize>>) {
        let last = |digit: &Vec<usize>| digit[digit.len() - 1];
        if digits.iter().all(|digit| self.says(last(digit), &[Word::Finger])) || !self.has_geometry() {
            digits.sort_by_key(|digit| &self.name(last(digit)).number);
            let starts_at_zero = digits.first().is_some_and(|digit| self.name(digit[0]).number == "0");
            return (lacks_thumb && (digits.len() >= 5 || starts_at_zero), digits);
        }
        // The thumb's last three joints start nearest the wrist.
        let knuckle = |digit: &Vec<usize>| self.at(digit[digit.len().saturating_sub(3)]);
        let sort_from = |digits: &mut Vec<Vec<usize>>, from: glam::DVec3| {
            digits.sort_by(|a, b| knuckle(a).distance(from).total_cmp(&knuckle(b).distance(from)));
        };
        sort_from(&mut digits, self.at(hand));
        let has_thumb = lacks_thumb && digits.len() > 1;
        if has_thumb {
            let thumb = digits.remove(0);
            sort_from(&mut digits, self.at(last(&thumb)));
            digits.insert(0, thumb);
        }
        (has_thumb, digits)
    }

    /// How many of a digit's joints are inside the palm.
    fn palm_length(&self, digit: &[usize], finger: Finger) -> usize {
        let is_palm = |&&joint: &&usize| {
            let is_base = self.says(joint, &[Word::Finger]) && self.says(joint, &[Word::Base]);
            let is_hand = self.says(joint, &[Word::Hand]) && self.name(joint).number.is_empty();
            self.says(joint, &[Word::Palm]) || is_base || is_hand && finger != Finger::Thumb
        };
        let named = digit[..digit.len() - 1].iter().take_while(is_palm).count();
        // A fourth joint is a metacarpal, unless the names count from the first or it is the thumb's end.
        let counts_from_first = self.says(digit[0], &NAMES) && self.name(digit[0]).number.ends_with('1');
        let has_spare = digit.len() > 3 && !counts_from_first && finger != Finger::Thumb;
        named.max(usize::from(has_spare))
    }
}
