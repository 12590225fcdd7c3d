//! The authors' rules for cleaning a joint's name, faults included: `DEF-thigh.L` gives `Left F-thigh`.

use std::sync::LazyLock;

use regex::Regex;

use super::words::{list, on_side, spelt, split_side};

pub const FINGERS: [&str; 5] = ["Thumb", "Index", "Middle", "Ring", "Pinky"];

macro_rules! regex {
    ($pattern:expr) => {{
        static PATTERN: LazyLock<Regex> = LazyLock::new(|| Regex::new($pattern).expect("the pattern is fixed"));
        &*PATTERN
    }};
}

pub fn label(name: &str) -> String {
    let name = regex!(r"\([^)]*\)").replace_all(name, "");
    match name.trim() {
        name if regex!(r"^Bone\d+$").is_match(name) => "Bone".into(),
        name if regex!(r"^_*\d+_*$").is_match(name) => name.into(),
        "LeftArm" | "RightArm" | "LeftLeg" | "RightLeg" => label(&format!("mixamorig:{}", name.trim())),
        name => finish(&of_family(name).or_else(|| japanese(name)).unwrap_or_else(|| general(name))),
    }
}

fn of_family(name: &str) -> Option<String> {
    let prefix = regex!(r"^(?:(?i:mixamorig)\d*[:_]|NPC_|Elk|jt_)").find(name)?.as_str();
    let rest = &name[prefix.len()..];
    let (family, rest) = match prefix {
        "NPC_" if rest.contains("Jiggle") => return Some("Bone".into()),
        "NPC_" => ("npc", rest),
        "Elk" => ("compound", rest),
        "jt_" => ("jt", rest.strip_suffix("_C").unwrap_or(rest)),
        _ => ("mixamo", rest),
    };
    let (side, rest) = take_side(rest);
    let qualified = |text: &str| {
        let found = regex!("^(Toe|Claw|HandClaw|Finger)(Middle|Inner|Outter|Back)$").captures(text)?;
        (family == "jt").then(|| format!("{} {}", found[2].replace("tt", "t"), found[1].replace("dC", "d C")))
    };
    let special = |text: &str| spelt(family, |spelling| spelling == text).map(String::from).or_else(|| qualified(text));
    let translated = || translate(rest.split('_').flat_map(cut_before_capitals).map(without_digits));
    let label = special(&rest).or_else(|| special(without_digits(&rest))).unwrap_or_else(translated);
    Some(on_side(side, if label.is_empty() { &rest } else { &label }))
}

fn japanese(name: &str) -> Option<String> {
    let found = regex!(r"(?i)^(?:([LR])_)?([a-z]+)\d*$").captures(name)?;
    let label = spelt("japanese", |spelling| spelling.eq_ignore_ascii_case(&found[2]))?;
    Some(on_side(found.get(1).map(|letter| side_of(letter.as_str())), label))
}

fn general(name: &str) -> String {
    let name = regex!("^[^:]*:").replace(name, "");
    let name = regex!(r"^(?:BN_)?Bip\d+(?:[-_ ]+|([LR][A-Z]))").replace(&name, "$1");
    let name = regex!("^(?:BN_|Bn_|bn_|b_|NPC_|jt_|Base Human |Preset01[_ ])").replace(&name, "");
    let (mut side, rest) = take_side(name.trim_start_matches('_').trim());
    let whole = regex!(r"_*\d+$").replace(&rest, "");
    let label = finger(&rest).or_else(|| look_up(&whole).map(String::from)).unwrap_or_else(|| {
        let (sides, pieces): (Vec<&str>, _) =
            whole.split('_').partition(|piece| matches!(*piece, "L" | "l" | "R" | "r"));
        side = side.or(sides.first().map(|letter| side_of(letter)));
        let read = |piece| look_up(piece).map_or_else(|| translate(cut_before_capitals(piece)), String::from);
        pieces.into_iter().map(without_digits).map(read).collect::<Vec<_>>().join(" ")
    });
    if matches!(label.trim(), "" | "Bone") { "Bone".into() } else { on_side(side, label.trim()) }
}

fn finger(name: &str) -> Option<String> {
    let from_one = regex!("^[Ff]inger([1-5])(?:Metacarpal|Proximal|Medial|Distal|(Tip))$").captures(name);
    let from_zero = || regex!(r"^[Ff]inger([0-4])\d*(Nub)?$").captures(name).map(|found| (found, b'0'));
    let (found, first) = from_one.map(|found| (found, b'1')).or_else(from_zero)?;
    let finger = FINGERS[usize::from(found[1].as_bytes()[0] - first)];
    Some(format!("{finger} Finger{}", if found.get(2).is_some() { " End" } else { "" }))
}

fn side_of(marker: &str) -> &'static str {
    if marker.starts_with(['L', 'l']) { "Left" } else { "Right" }
}

/// The side that a name's ends give, and the name without it and without its numbered endings.
fn take_side(mut name: &str) -> (Option<&'static str>, String) {
    let mut side = None;
    while let Some(ending) = regex!(r"[._](?:\d+|x|([LlRr]))$").captures(name) {
        side = ending.get(1).map(|letter| side_of(letter.as_str())).or(side);
        name = &name[..name.len() - ending[0].len()];
    }
    if side.is_some() {
        return (side, regex!("^(?:(?:Left|Right)(?:([A-Z])|[_ ])|[LR][-_]|[lr]_)").replace(name, "$1").into());
    }
    // In each, group 2 is the side, and groups 1 and 3 are what stays.
    let markers = [
        regex!("^()([LR])(?:[-_.]| +)(.*)"),
        regex!("^()((?i:left|right))_(.*)"),
        regex!("^()(Left|Right)([A-Z].*)"),
        regex!(r"^([LR][A-Z].*?)[._]([LR])($|[._\d].*)"),
        regex!("^()([LR])((?:[A-Z][a-z]|[A-Z]{1,2}_[A-Za-z]).*)"),
    ];
    let found = markers.into_iter().find_map(|marker| marker.captures(name));
    found.map_or((None, name.into()), |found| (Some(side_of(&found[2])), format!("{}{}", &found[1], &found[3])))
}

/// Noise gives an empty label.
fn look_up(piece: &str) -> Option<&'static str> {
    let as_written = |piece: &str| {
        let known = list("known").find(|&known| known == piece).or(list("noise").any(|n| n == piece).then_some(""));
        known.or_else(|| ["compound", "word"].into_iter().find_map(|kind| spelt(kind, |spelling| spelling == piece)))
    };
    as_written(piece).or_else(|| as_written(&capitalised(piece)))
}

fn translate<'a>(pieces: impl Iterator<Item = &'a str>) -> String {
    let words = pieces.filter_map(|piece| look_up(piece).or((piece.chars().count() > 1).then_some(piece)));
    words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ")
}

fn cut_before_capitals(text: &str) -> impl Iterator<Item = &str> {
    regex!("[A-Z][^A-Z]*|[^A-Z]+").find_iter(text).map(|piece| piece.as_str())
}

fn without_digits(text: &str) -> &str {
    text.trim_end_matches(|letter: char| letter.is_ascii_digit())
}

fn capitalised(word: &str) -> String {
    let mut letters = word.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters.flat_map(char::to_lowercase)).collect()
}

fn finish(label: &str) -> String {
    static REWRITES: LazyLock<Vec<(Regex, &str)>> = LazyLock::new(|| {
        let rewrites = [
            (r"[._ ]+$", ""),
            (r" \d+$", ""),
            (r" ?\d+ End\b", " End"),
            (r"\bHand ((?:Thumb|Index|Middle|Ring|Pinky) Finger)", "$1"),
            (r"((?:Thumb|Index|Middle|Ring|Pinky) Finger) Finger\b", "$1"),
            (r"\bFinger ((?:Thumb|Index|Middle|Ring|Pinky) Finger)", "$1"),
            (r"\b(?:Up|Upper) Leg$", "Thigh"),
            (r"\bLower Leg$", "Shin"),
            (r"\b(?:Lower|Fore) Arm$", "Forearm"),
            (r"\bToe Base$", "Toe"),
            (r"^(?:((?:Left|Right) .* (?:Left|Right))|(.+) (Left|Right))$", "$1$3 $2"),
            (r" $", ""),
            (r"\bHead Top End\b", "Head End"),
            (r"\. ", " "),
            (r"\bSpine Tail\b", "Tail"),
            (r"\bHead (Jaw|Jaw End|Eyelid|Muzzle)$", "$1"),
            (r"\bHead Brain$", "Head"),
            (r"^(?:Left |Right )?Xtra.*", "Bone"),
            (r"\bPonytail.*", "Appendage"),
        ];
        rewrites.map(|(pattern, to)| (Regex::new(pattern).expect("the pattern is fixed"), to)).into()
    });
    let label = label.split_whitespace().collect::<Vec<_>>().join(" ");
    let label = REWRITES.iter().fold(label, |label, (pattern, to)| pattern.replace_all(&label, *to).into());
    let (side, rest) = split_side(&label);
    let label = on_side(side, rest.split_once(' ').filter(|(a, b)| a == b).map_or(rest, |twice| twice.0));
    let is_lower = |word: &str| word.starts_with(char::is_lowercase) && word.chars().count() > 1;
    let words: Vec<String> =
        label.split(' ').map(|word| if is_lower(word) { capitalised(word) } else { word.into() }).collect();
    let label = regex!("^Spine ((?:Left|Right) Wing)").replace(&words.join(" "), "$1").into_owned();
    if label.is_empty() { "Bone".into() } else { label }
}
