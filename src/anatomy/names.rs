//! Hints in joint names.

use super::Side;

/// The words of a name in lower case, without its namespace: `rig:LeftUpLeg2` gives `left`, `up`, `leg`, `2`.
pub fn words(name: &str) -> Vec<String> {
    let letters: Vec<char> = name.rsplit([':', '|']).next().unwrap_or(name).chars().collect();
    let mut words = vec![String::new()];
    for (index, &letter) in letters.iter().enumerate() {
        let before = index.checked_sub(1).map_or(' ', |index| letters[index]);
        let before_lower = letters.get(index + 1).is_some_and(|next| next.is_lowercase());
        let starts_word = !before.is_alphanumeric()
            || before.is_numeric() != letter.is_numeric()
            || letter.is_uppercase() && (before.is_lowercase() || before_lower);
        if starts_word {
            words.push(String::new());
        }
        if let Some(word) = words.last_mut().filter(|_| letter.is_alphanumeric()) {
            word.extend(letter.to_lowercase());
        }
    }
    words.retain(|word| !word.is_empty());
    words
}

pub fn mentions(name: &str, any_of: &[&str]) -> bool {
    words(name).iter().any(|word| any_of.contains(&word.as_str()))
}

pub fn side(name: &str) -> Side {
    match (mentions(name, &["l", "left"]), mentions(name, &["r", "right"])) {
        (true, false) => Side::Left,
        (false, true) => Side::Right,
        _ => Side::Middle,
    }
}
