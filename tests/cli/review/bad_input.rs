use std::process::Command;

use super::*;
use crate::rigs::with_lamp;

#[test]
fn without_a_terminal_it_names_status() {
    let scratch = with_lamp();
    scratch.run("review").exits(2).says(&["terminal", "rigline status"]);
    assert_eq!(scratch.files(""), ["lamp.glb"]);
}

#[test]
fn a_missing_folder_or_a_bad_configuration_is_bad_usage_and_an_empty_folder_says_so() {
    let scratch = Scratch::new();
    review(&scratch).sees(&["There is no FBX"]).keys("arpPcfeqAuRFMxyib,jm*/\r").quit();
    scratch.write("bad/pipeline.yaml", "version: 1\njob: {}");
    for (line, words) in [("review nowhere", "nowhere"), ("review bad", "did you mean `jobs`")] {
        let mut terminal = Terminal::open(&scratch.path(""), line, &[], [200, 10]);
        assert_eq!(terminal.ends().exit_code(), 2);
        assert!(terminal.seen().parser.screen().contents().contains(words));
    }
}

#[test]
fn names_and_pasted_text_stay_text() {
    let (scratch, mut raw) = (Scratch::new(), animated("lamp"));
    raw.clips[0].name = "\x1b]0;title\x07歩く\u{202e}\n".into();
    raw.nodes.iter_mut().for_each(|node| node.name = format!("\x1b[5m関節{}", node.name));
    scratch.write("\x1b[5m狐狐狐狐狐狐狐狐狐狐狐狐狐狐狐狐.glb", glb(raw));
    let mut terminal = review(&scratch);
    terminal.sees(&[r"\u{1b}[5m狐", "…", r"\u{202e}\n", "▶"]).keys("\x1b[200~aaa\x1b[201~i").sees(&[r"\u{1b}[5m関節"]);
    terminal.keys("p\x1b[200~one\r\ntwo\x1b[201~").sees(&["> one two"]).keys(ESC).sees(&["!> one two"]);
    let (screen, bytes) = {
        let seen = terminal.seen();
        (seen.parser.screen().clone(), seen.bytes.clone())
    };
    assert!((0..23).all(|row| "│╮╯".contains(screen.cell(row, 79).unwrap().contents())), "{}", screen.contents());
    for code in ["\x1b]", "\x1b[5m", "\x07", "\u{202e}"] {
        assert!(!crate::rigs::contains(&bytes, code.as_bytes()), "{code:?}");
    }
    terminal.quit();
    assert!(verdicts(&scratch).is_empty());
}

#[test]
fn every_view_survives_every_size() {
    let scratch = with_four_clips();
    let mut terminal = review(&scratch);
    terminal.sees(&["4 to review", "▶"]).keys(" jmjmjjjmjcib").sees(&["marked:"]);
    let views = [
        ("", "joints"),
        ("w", "Queue"),
        ("?", "Keys"),
        ("?p", "takes for"),
        ("\x03N", "note"),
        ("\x03F", "Repair"),
        ("\x03R", "Retarget"),
        ("\x03P\t ", "A path or a reach"),
        ("\x03e", "nothing to write"),
        ("\x03/", "clear"),
        ("\x03\r", "orbit"),
    ];
    for (keys, words) in views {
        terminal.keys(keys).sees(&[words]);
        for size in [[1, 1], [2, 40], [200, 2], [5, 3], [9, 6], [21, 14], [44, 9], [300, 90], SMALL] {
            terminal.resize(size);
        }
    }
    terminal.quit();
}

#[test]
fn a_signal_or_ctrl_c_restores_the_terminal() {
    let scratch = with_lamp();
    for signal in ["TERM", "INT", "HUP", ""] {
        let mut terminal = review(&scratch);
        let process = terminal.sees(&["▶"]).child.process_id().unwrap();
        if signal.is_empty() {
            terminal.keys("\x03");
        } else {
            assert!(Command::new("sh").args(["-c", &format!("kill -{signal} {process}")]).status().unwrap().success());
        }
        assert_eq!(terminal.ends().success(), signal.is_empty());
    }
}
