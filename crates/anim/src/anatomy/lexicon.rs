//! What the words in joint names mean, across conventions.

use std::{
    collections::{HashMap, HashSet},
    sync::LazyLock,
};

use super::{Side, names::words};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Word {
    Hips,
    Spine,
    Neck,
    Head,
    Jaw,
    Chin,
    Eye,
    Ear,
    Tail,
    Girdle,
    Shoulder,
    Arm,
    /// A word for the upper long bone of a limb, and for nothing else.
    UpperBone,
    LowerBone,
    Hand,
    Palm,
    Finger,
    Thumb,
    Index,
    Ring,
    Pinky,
    Leg,
    Ankle,
    Foot,
    Toe,
    Wing,
    Fin,
    Twist,
    End,
    Control,
    /// It hangs from the body without being one of its main parts.
    Extra,
    // The rest only qualify other words.
    Upper,
    Lower,
    Middle,
    Front,
    Hind,
    Base,
    Left,
    Right,
    Filler,
}

const LEXICON: &[(&[Word], &str)] = {
    use Word::*;
    &[
        (&[Hips], "hip hips pelvis cog buttock 下半身"),
        (&[Spine], "spine chest torso abdomen waist thorax ribcage trunk lumbar shoulders 上半身"),
        (&[Neck], "neck cervical 首"),
        (&[Head], "head skull cranium 頭"),
        (&[Jaw], "jaw mandible"),
        (&[Chin], "chin mouth"),
        (&[Eye], "eye eyeball 目"),
        (&[Ear], "ear"),
        (&[Tail], "tail caudal 尻尾"),
        (&[Girdle], "clavicle clav collar collarbone scapula 肩"),
        (&[Shoulder], "shoulder shldr"),
        (&[Arm], "arm 腕"),
        (&[Arm, UpperBone], "humerus bicep"),
        (&[Arm, LowerBone], "forearm elbow radius ulna ひじ"),
        (&[Hand], "hand wrist 手首"),
        (&[Palm], "palm carpal metacarpal meta inhand"),
        (&[Finger], "finger fingers digit"),
        (&[Thumb], "thumb 親指"),
        (&[Index], "index pointer 人指"),
        (&[Finger, Middle], "中指"),
        (&[Ring], "ring 薬指"),
        (&[Pinky], "pinky pinkie little 小指"),
        (&[Leg], "leg legs 足"),
        (&[Leg, UpperBone], "thigh femur"),
        (&[Leg, LowerBone], "shin calf knee tibia ひざ"),
        (&[Ankle], "ankle hock 足首"),
        (&[Foot], "foot paw hoof"),
        (&[Toe], "toe toes ball つま先"),
        (&[Wing], "wing 翼"),
        (&[Fin], "fin flipper"),
        (&[Twist], "twist roll twst 捩"),
        (&[End], "end tip nub leaf site 先"),
        (&[Control], "ik ｉｋ pole ctrl ctl control target effector mch footsteps interaction mass camera"),
        (&[Extra], "share helper corrective socket slot weapon prop attach breast pectoral hair skirt cloth cape"),
        (&[Extra], "forehead horn antenna heel lid brow"),
        (&[Upper], "upper up"),
        (&[Lower], "lower low lo down"),
        (&[Middle], "middle mid"),
        (&[Front], "front fore"),
        (&[Hind], "hind back rear"),
        (&[Base], "base"),
        (&[Left], "l left lf lt lft gauche links izq izquierda izquierdo 左"),
        (&[Right], "r right rt rgt droit droite rechts der derecha derecho 右"),
        (&[Filler], "joint jnt bone bend root"),
    ]
};

/// Each word's meanings, a bit for each [`Word`].
static MEANINGS: LazyLock<HashMap<&str, u64>> = LazyLock::new(|| {
    let entries = LEXICON.iter().flat_map(|(meanings, words)| words.split(' ').map(|word| (word, bits(meanings))));
    entries.collect()
});

/// No run of known words is longer, in bytes.
const LONGEST_COMPOUND: usize = 40;

fn bits(words: &[Word]) -> u64 {
    words.iter().fold(0, |bits, &word| bits | 1 << word as u64)
}

/// A joint's name, understood.
#[derive(Debug, Clone)]
pub struct Name {
    meanings: u64,
    pub side: Side,
    /// Its letters, without the rig's prefix and the side.
    pub stem: String,
    /// Its digits, likewise.
    pub number: String,
}

impl Name {
    /// The names of one rig are read together, as only then do their prefix and their way of marking sides show.
    pub fn read_all<'a>(names: impl IntoIterator<Item = &'a str>) -> Vec<Self> {
        // MakeHuman's BVH files reach each `Bone` through a `__Bone`.
        let marked =
            |name: &str| words(name).into_iter().chain(name.starts_with("__").then(|| "ctrl".into())).collect();
        let mut names: Vec<Vec<String>> = names.into_iter().map(marked).collect();
        strip_prefix(&mut names);
        let all: HashSet<&str> = names.iter().flatten().map(String::as_str).collect();
        names.iter().map(|words| Self::of(words.iter().flat_map(|word| split(word, &all)))).collect()
    }

    /// One name, with no rig to compare it with.
    pub fn read(name: &str) -> Self {
        Self::of(words(name).iter().flat_map(|word| split(word, &HashSet::new())))
    }

    fn of<'a>(words: impl Iterator<Item = &'a str>) -> Self {
        let mut name = Self { meanings: 0, side: Side::Middle, stem: String::new(), number: String::new() };
        for word in words {
            match MEANINGS.get(word).copied().unwrap_or(0) {
                meaning if meaning == bits(&[Word::Left]) => name.side = Side::Left,
                meaning if meaning == bits(&[Word::Right]) => name.side = Side::Right,
                _ if word.starts_with(char::is_numeric) => name.number += word,
                meaning => {
                    name.meanings |= meaning;
                    name.stem += word;
                }
            }
        }
        if name.has_any(&[Word::Arm, Word::Leg, Word::Wing]) {
            let is_forearm = name.has(Word::Arm) && name.stem.contains("forearm");
            name.meanings |= u64::from(name.has(Word::Upper)) << Word::UpperBone as u64;
            name.meanings |= u64::from(name.has(Word::Lower) || is_forearm) << Word::LowerBone as u64;
        }
        name.meanings |= u64::from(name.stem.ends_with("headtop")) << Word::End as u64;
        name
    }

    pub fn has(&self, word: Word) -> bool {
        self.has_any(&[word])
    }

    pub fn has_any(&self, words: &[Word]) -> bool {
        self.meanings & bits(words) != 0
    }

    /// Whether it names a part of a body, or a kind of joint.
    pub fn is_telling(&self) -> bool {
        self.meanings & ((1 << Word::Upper as u64) - 1) != 0
    }

    /// What is the same for one joint in two exports, whatever their prefixes and separators.
    pub fn key(&self) -> (Side, &str, &str) {
        (self.side, &self.stem, &self.number)
    }
}

/// Removes the words that most names start with, such as `Bip01` or a character's name.
fn strip_prefix(names: &mut [Vec<String>]) {
    // A limit keeps the work linear.
    for _ in 0..8 {
        let has_more = |name: &[String]| name.iter().skip(1).any(|word| word.len() > 1 && word.parse::<u64>().is_err());
        let mut counts = HashMap::<&String, usize>::new();
        names.iter().filter(|name| has_more(name)).for_each(|name| *counts.entry(&name[0]).or_default() += 1);
        let is_shared = |count: usize| count > 3 && count * 4 > names.len() * 3;
        let Some(prefix) = counts.into_iter().find(|&(_, count)| is_shared(count)).map(|(word, _)| word.clone()) else {
            return;
        };
        names.iter_mut().filter(|name| name.first() == Some(&prefix)).for_each(|name| drop(name.remove(0)));
    }
}

/// Parts words that run together: `upperarm`, and `lfemur` where the rig has an `rfemur` among `all` its words.
fn split<'a>(word: &'a str, all: &HashSet<&str>) -> Vec<&'a str> {
    if MEANINGS.contains_key(word) {
        return vec![word];
    }
    let whole = |word: &'a str| compound(word).unwrap_or_else(|| vec![word]);
    for (side, other) in [("l", "r"), ("r", "l"), ("left", "right"), ("right", "left")] {
        if let Some(rest) = word.strip_prefix(side).filter(|rest| all.contains(format!("{other}{rest}").as_str())) {
            return [vec![side], whole(rest)].concat();
        }
        if let Some(rest) = word.strip_suffix(side).filter(|rest| all.contains(format!("{rest}{other}").as_str())) {
            return [whole(rest), vec![side]].concat();
        }
    }
    whole(word)
}

/// The known words that make up the whole of `word`, if some do.
fn compound(mut word: &str) -> Option<Vec<&str>> {
    let mut parts = Vec::new();
    while !word.is_empty() && word.len() <= LONGEST_COMPOUND {
        let is_known = |&end: &usize| word.get(..end).is_some_and(|part| MEANINGS.contains_key(part));
        let (part, rest) = word.split_at((2..=word.len()).rev().find(is_known)?);
        parts.push(part);
        word = rest;
    }
    word.is_empty().then_some(parts)
}
