//! `play`.

use super::pty::{CONTROL_C, DOWN, ESCAPE, LEFT, RIGHT, Terminal, UP};
use crate::sandbox::Sandbox;

#[test]
fn every_environment_and_game_has_a_screen() {
    let lab = Sandbox::new();
    for entry in lab.json("list")["environments"].as_array().unwrap() {
        let name = entry["name"].as_str().unwrap();
        Terminal::open(&lab, &format!("play {name} --seed 1")).shows("Esc menu").snapshot(name);
    }
}

#[test]
fn the_menu_sets_up_a_game_and_is_there_again_at_its_end() {
    let lab = Sandbox::new();
    let mut terminal = Terminal::open(&lab, "play");
    terminal.shows("Esc quit").press(&LEFT.repeat(6)).shows("tictactoe: three");
    terminal.press(&format!("{DOWN}{DOWN}{LEFT}{LEFT}{DOWN}{DOWN}\rAda\r{DOWN}{RIGHT}"));
    terminal.shows("‹ @ ›").snapshot("menu");
    terminal.press(&format!("{}\r", UP.repeat(5))).shows("Ada (@) to move");
    terminal.press("14253").shows("Ada (@) wins").shows("Enter menu").snapshot("won");
    terminal.press("\r").shows("Esc quit").press(ESCAPE).exits(0);
    assert!(lab.fed("play tictactoe", "").contains("Ada (@) to move"), "names are kept");
}

#[test]
fn the_menu_lists_every_game_for_the_mouse() {
    let lab = Sandbox::new();
    let mut terminal = Terminal::open(&lab, "play");
    let screen = terminal.shows("Esc quit").text();
    let (y, line) =
        screen.lines().enumerate().find(|(_, line)| line.contains("blackjack")).unwrap();
    terminal.click(line.find("blackjack").unwrap() as u16 + 2, y as u16).shows("‹ blackjack ›");
    terminal.shows("dealer  [").snapshot("games");
}

#[test]
fn arrows_wasd_and_zqsd_all_steer_and_high_scores_are_kept_in_order() {
    let lab = Sandbox::new();
    let arrows = [UP, RIGHT, DOWN, RIGHT, UP, LEFT, UP].concat();
    let mut last = String::new();
    for (name, keys) in [("Slow", "wadsdwaw"), ("Arrows", &arrows), ("French", "ZDSDZQZ")] {
        let mut terminal = Terminal::open(&lab, "play ice");
        terminal.shows("Esc menu").press(keys).shows("Your name?").press(&format!("{name}\r"));
        last = terminal.shows("Enter close").text();
    }
    insta::assert_snapshot!("high-scores", last);
}

#[test]
fn the_mouse_picks_a_pawn_and_then_its_square() {
    let lab = Sandbox::new();
    let mut terminal = Terminal::open(&lab, "play breakthrough");
    terminal.shows("Esc menu").click(21, 8).shows("d5 cannot be played");
    terminal.click(21, 14).shows("< X >");
    terminal.click(26, 12).shows("1 X d2-e3").shows("Player 2 (O) to move").snapshot("moved");
    terminal.press("7").shows("press :").press(":A7xB6\r").shows("2 O a7-b6");
}

#[test]
fn a_game_is_hinted_taken_back_saved_and_loaded() {
    let lab = Sandbox::new();
    let mut terminal = Terminal::open(&lab, "play tictactoe:moves=1425 --hints optimal");
    terminal.shows("Esc menu").press("h").shows("try 3").press("9").shows("1 X 9");
    terminal.press("u7").shows("1 X 7").press("vkept\r").shows("saved as kept");
    terminal.press("6").shows("Player 2 (O) wins").press("l").shows("> kept").press("\r");
    terminal.shows("Player 2 (O) to move").press("3").press(ESCAPE).shows("not saved");
    assert!(lab.fed("play --load kept", "6\n").contains("Player 2 (O) wins"));
}

#[test]
fn the_screen_stays_live_while_an_agent_thinks() {
    let lab = Sandbox::new();
    let mut terminal = Terminal::open(&lab, "play gomoku --vs alphabeta:ms=600000 --second");
    terminal.shows("thinking").press("t").shows("theme: night").press("?").shows("How to play");
    terminal.press(CONTROL_C).exits(130);
}

#[test]
fn the_road_waits_for_space_and_then_drives_by_itself() {
    let lab = Sandbox::new();
    let mut terminal = Terminal::open(&lab, "play road:max_steps=4");
    terminal.shows("after 0 moves   press space to drive").press(" a").shows("4 after 4 moves");
    assert!(terminal.text().contains("| [A] :"), "{}", terminal.text());
}

#[test]
fn the_last_move_in_a_column_is_marked_at_its_stone() {
    let lab = Sandbox::new();
    let mut terminal = Terminal::open(&lab, "play connect-four");
    let before = terminal.shows("Esc menu").paper(1, 12);
    assert_ne!(terminal.press("1").shows("Player 2 (O) to move").paper(1, 12), before);
}

#[test]
fn the_down_arrow_coasts() {
    let lab = Sandbox::new();
    let mut terminal = Terminal::open(&lab, "play mountain-car");
    terminal.shows("Esc menu").press(&[LEFT, DOWN, RIGHT].concat()).shows("Score -3 after 3 moves");
}
