//! Non-commercial weights are downloaded only with consent.

use super::{Faults, User};

#[test]
fn without_a_terminal_the_licence_needs_a_flag() {
    let user = User::new(Faults::default());
    user.run("model pull unimate").exits(2).says(&["CC-BY-NC-4.0", "commercial", "--accept-licence"]);
    assert!(user.hub.requests("").is_empty());
    user.run("model pull unimate --accept-licence --unpinned").exits(0).says(&["CC-BY-NC-4.0"]);
    assert!(user.has("unimate") && user.has("flan-t5-base"));
}

#[test]
#[cfg(unix)]
fn a_terminal_is_asked_and_the_default_is_no() {
    use std::io::{Read, Write};

    use portable_pty::{CommandBuilder, PtySize, native_pty_system};

    for (answer, is_accepted) in [("\n", false), ("Y\n", true)] {
        let user = User::new(Faults::default());
        let mut command = CommandBuilder::new(crate::scratch::RIGLINE);
        command.args(["model", "pull", "unimate", "--unpinned"]);
        command.env_clear();
        command.env("HF_HOME", user.scratch.path("hf"));
        command.env("HF_ENDPOINT", &user.hub.url);
        let terminal = native_pty_system().openpty(PtySize::default()).unwrap();
        let mut pull = terminal.slave.spawn_command(command).unwrap();
        drop(terminal.slave);
        let (mut keys, mut screen) = (terminal.master.take_writer().unwrap(), String::new());
        keys.write_all(answer.as_bytes()).unwrap();
        terminal.master.try_clone_reader().unwrap().read_to_string(&mut screen).unwrap();
        assert!(screen.contains("[y/N]"), "{screen}");
        assert_eq!(pull.wait().unwrap().success(), is_accepted, "{screen}");
        assert_eq!(user.hub.requests("").is_empty(), !is_accepted);
    }
}
