//! The same name on the other side.

/// `eyeBlinkLeft` gives `eyeBlinkRight`, and `hit.L` gives `hit.R`. A name with no side stays as it is.
pub fn other_side(name: &str) -> String {
    const SIDES: [[&str; 2]; 5] = [["left", "right"], ["Left", "Right"], ["LEFT", "RIGHT"], ["l", "r"], ["L", "R"]];
    let letters: Vec<(usize, char)> = name.char_indices().collect();
    let starts_word = |index: usize| {
        let (before, letter) = (letters[index - 1].1, letters[index].1);
        let goes_on_lower = letters.get(index + 1).is_some_and(|next| next.1.is_lowercase());
        !before.is_alphabetic()
            || !letter.is_alphabetic()
            || letter.is_uppercase() && (before.is_lowercase() || goes_on_lower)
    };
    let inner = (1..letters.len()).filter(|&index| starts_word(index)).map(|index| letters[index].0);
    let cuts: Vec<usize> = [0].into_iter().chain(inner).chain([name.len()]).collect();
    let swapped = |word| {
        SIDES.iter().find_map(|pair| Some(pair[1 - pair.iter().position(|side| *side == word)?])).unwrap_or(word)
    };
    cuts.windows(2).map(|cut| swapped(&name[cut[0]..cut[1]])).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_whole_words_are_sides() {
        for (name, other) in
            [("eyeBlinkLeft", "eyeBlinkRight"), ("Fcl_EYE_Close_L", "Fcl_EYE_Close_R"), ("lHand2", "rHand2")]
        {
            assert_eq!((other_side(name), other_side(other)), (other.into(), name.into()));
        }
        for name in ["", "bright", "CURL", "Roll", "まばたき"] {
            assert_eq!(other_side(name), name);
        }
    }
}
