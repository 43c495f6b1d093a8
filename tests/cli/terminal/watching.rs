//! `replay`, `train --watch` and `life`.

use super::pty::{END, ESCAPE, LEFT, RIGHT, Terminal, UP};
use crate::sandbox::Sandbox;

#[test]
fn a_replay_opens_at_the_first_mistake_and_steps_both_ways() {
    let lab = Sandbox::new();
    let line = "replay heuristic --env ice";
    let first = lab.json(line)["first_mistake"].as_u64().unwrap();
    let mut terminal = Terminal::open(&lab, &format!("{line} --mistake"));
    terminal.shows("paused").shows("q quit").shows(&format!("step {first} ")).snapshot("mistake");
    terminal.press(RIGHT).shows(&format!("step {} ", first + 1)).shows("paused");
    terminal.press(LEFT).shows(&format!("step {first} ")).press(UP).shows("speed 2");
    terminal.press(END).shows("the end").press("q").exits(0);
}

#[test]
fn a_replay_of_a_game_shows_both_sides() {
    let lab = Sandbox::new();
    let mut terminal =
        Terminal::open(&lab, "replay random --vs optimal --env tictactoe --mistake --episode 1");
    terminal.shows("paused").shows("q quit").snapshot("game-replay");
}

#[test]
fn watching_does_not_change_what_is_learned() {
    let lab = Sandbox::new();
    let train = "train 2048 --set learner.tuples=5x4 --set eval.episodes=0";
    let mut terminal =
        Terminal::open(&lab, &format!("{train} --set train.episodes=1e9 --watch --out seen"));
    terminal.shows("step 3 ").shows("q stop and save").press("q").exits(0).shows("--resume");
    let episodes = lab.column("seen/curve.csv", "episodes").pop().unwrap();
    lab.ok(&format!("{train} --set train.episodes={episodes} --out unseen"));
    assert!(lab.policy("seen") == lab.policy("unseen"));
}

#[test]
fn life_is_drawn_with_the_mouse_run_and_saved() {
    let lab = Sandbox::new();
    let mut terminal = Terminal::open(&lab, "life --size 8x6");
    terminal.shows("Esc quit").click(2, 3).press("\x1b[<32;5;4M\x1b[<32;7;4M").shows("3 alive");
    terminal.press("nn").shows("period 2").press("vblinker.rle\r").shows("Esc quit");
    terminal.press("+").shows("20 generations").snapshot("life").press(ESCAPE).exits(0);
    assert_eq!(lab.json("life blinker.rle --steps 5")["period"], 2);
}

#[test]
fn a_run_is_saved_when_its_terminal_hangs_up() {
    let lab = Sandbox::new();
    let mut terminal =
        Terminal::open(&lab, "train cliff --set train.episodes=1e12 --watch --out run");
    terminal.shows("q stop and save").signal("-HUP").exits(129);
    assert!(lab.path("run/checkpoint.safetensors").exists());
}

#[test]
fn a_terminal_that_closes_without_a_signal_gives_the_exit_code_of_a_hang_up() {
    let lab = Sandbox::new();
    for line in ["play ice", "train ice --watch --set train.seconds=600 --out run"] {
        let pair = portable_pty::native_pty_system().openpty(Default::default()).unwrap();
        let mut command = portable_pty::CommandBuilder::new(env!("CARGO_BIN_EXE_icelab"));
        command.args(line.split(' '));
        command.cwd(lab.path(""));
        command.env("TERM", "xterm");
        command.env("ICELAB_DATA", lab.path("data"));
        command.set_controlling_tty(false);
        let mut child = pair.slave.spawn_command(command).unwrap();
        let mut drawn = pair.master.try_clone_reader().unwrap();
        std::io::Read::read_exact(&mut drawn, &mut [0; 200]).unwrap();
        drop((drawn, pair));
        let has_ended = crate::sandbox::eventually(|| child.try_wait().unwrap().is_some());
        let _ = has_ended || child.kill().is_ok();
        assert_eq!(child.wait().unwrap().exit_code(), 129, "{line}");
    }
    assert!(lab.path("run/checkpoint.safetensors").exists());
}
