//! Boards in shapes, and values over them.

use std::fs::File;

use crate::sandbox::Sandbox;

const SKATERS_RED: [u8; 3] = [216, 58, 52];

/// Plays a GIF. For each frame: how long it stays, and the mean column of the pixels of `colour`.
fn track(lab: &Sandbox, name: &str, colour: [u8; 3]) -> Vec<(u16, Option<usize>)> {
    let mut options = gif::DecodeOptions::new();
    options.set_color_output(gif::ColorOutput::RGBA);
    let mut decoder = options.read_info(File::open(lab.path(name)).unwrap()).unwrap();
    let width = usize::from(decoder.width());
    let mut has_colour = vec![false; width * usize::from(decoder.height())];
    let mut frames = Vec::new();
    while let Some(frame) = decoder.read_next_frame().unwrap() {
        let [top, left, across] = [frame.top, frame.left, frame.width].map(usize::from);
        for (index, pixel) in frame.buffer.chunks(4).enumerate().filter(|pixel| pixel.1[3] > 0) {
            has_colour[(top + index / across) * width + left + index % across] =
                pixel[..3] == colour;
        }
        let columns: Vec<usize> =
            (0..has_colour.len()).filter(|&at| has_colour[at]).map(|at| at % width).collect();
        frames.push((frame.delay, columns.iter().sum::<usize>().checked_div(columns.len())));
    }
    frames
}

#[test]
fn the_skater_glides_across_a_gif() {
    let lab = Sandbox::new();
    lab.write("lane.txt", "S...E\n");
    lab.ok("replay optimal --env ice:map=lane.txt --gif lane.gif");
    let frames = track(&lab, "lane.gif", SKATERS_RED);
    let mut places: Vec<usize> = frames.iter().map(|frame| frame.1.unwrap()).collect();
    places.dedup();
    // Four squares, with at least one picture between each and the next.
    assert!(places.len() > 8 && places.is_sorted(), "{places:?}");
    assert!(frames.iter().all(|frame| frame.0 >= 2) && frames.last().unwrap().0 == 200);
}

#[test]
fn the_agent_stays_in_view_on_a_board_too_large_for_a_gif() {
    let lab = Sandbox::new();
    lab.write("lane.txt", format!("S{}E\n", ".".repeat(70)));
    lab.ok("replay optimal --env ice:map=lane.txt --delay 100 --gif lane.gif");
    assert!(track(&lab, "lane.gif", SKATERS_RED).iter().all(|frame| frame.1.is_some()));
}

#[test]
fn the_boards_are_drawn_in_shapes() {
    let lab = Sandbox::new();
    let alone = "ice road 2048 frozen-lake cliff taxi grid bandit random-walk blackjack gambler \
        car-rental maximization-bias table";
    // Near its end, since a whole game of ultimate takes seconds to draw.
    let games = "tictactoe connect-four:size=4x4 gomoku:size=7x7 breakthrough:size=4x4 fish \
        ultimate:moves=4447755558855115522557788887766554499991144884833777722779922993366664233863356774111231";
    let alone = alone.split(' ').map(|env| format!("{env}:max_steps=1"));
    for env in alone.chain(games.split(' ').map(str::to_owned)) {
        lab.ok(&format!("replay random --env {env} --delay 40 --gif board.gif"));
        // Characters are drawn on a dark page.
        assert!(track(&lab, "board.gif", [28; 3]).iter().all(|frame| frame.1.is_none()), "{env}");
    }
}

#[test]
fn an_svg_is_well_formed_and_has_each_sprite_once() {
    let lab = Sandbox::new();
    lab.write("maze.txt", "#..#E\nS.P..\n");
    let mut command = lab.command("solve ice:map=maze.txt --gamma 0.9 -o maze.svg --title");
    assert!(command.arg("<Rocks> & ice").output().unwrap().status.success());
    let svg = lab.text("maze.svg");
    let mut open = Vec::new();
    for tag in svg.split('<').skip(1).map(|part| part.split_once('>').unwrap().0) {
        assert!(tag.matches('"').count().is_multiple_of(2), "{tag}");
        match tag.strip_prefix('/') {
            Some(name) => assert_eq!(open.pop(), Some(name)),
            None if tag.ends_with('/') => {}
            None => open.push(tag.split(' ').next().unwrap()),
        }
    }
    assert!(open.is_empty() && svg.contains(">&lt;Rocks&gt; &amp; ice<"));
    // Two maps, before the penguin and with it.
    for (sprite, uses) in [("rock", 4), ("penguin", 1), ("shut-exit", 1), ("goal", 1)] {
        assert_eq!(svg.matches(&format!("id=\"{sprite}\"")).count(), 1, "{sprite}");
        assert_eq!(svg.matches(&format!("href=\"#{sprite}\"")).count(), uses, "{sprite}");
    }
}
