use std::collections::BTreeSet;

use super::*;
use crate::base::text::Text;

const GLIDER: &str = "bo$2bo$3o!";

fn read_noted(text: &str, size: Option<[i64; 2]>) -> Result<(World, Vec<String>)> {
    World::read(&Text::new("w", text), &Overrides { size, ..Overrides::default() })
}

/// A file that needs no note.
fn read(text: &str, size: Option<[i64; 2]>) -> World {
    let (world, notes) = read_noted(text, size).unwrap();
    assert_eq!(notes, [""; 0], "{text}");
    world
}

fn after(text: &str, size: Option<[i64; 2]>, steps: u64) -> World {
    let mut world = read(text, size);
    world.advance(steps, drop).unwrap();
    world
}

/// The living cells, from the corner of their bounding box.
fn shape(world: &World) -> Vec<Point> {
    let [x, y] = world.cells.bounding_box().unwrap_or_default().corner;
    world.cells.shifted([-x, -y]).points().collect()
}

#[test]
fn known_patterns_meet_their_known_fates() {
    let fate = |text, size, steps| {
        let world = after(text, size, steps);
        (world.fate(), world.cycle())
    };
    assert_eq!(fate("1 1\n1 1", Some([4, 4]), 1), ("still", Some((0, 1))));
    assert_eq!(fate("1 1 1", Some([5, 5]), 9), ("cycling", Some((0, 2))));
    let pentadecathlon = "x = 10, y = 3\n2bo4bo$2ob4ob2o$2bo4bo!";
    assert_eq!(fate(pentadecathlon, None, 99), ("cycling", Some((0, 15))));
    // A glider takes four steps for each cell of the diagonal.
    assert_eq!(
        fate("x = 3, y = 3, rule = B3/S23:T8\nbo$2bo$3o!", None, u64::MAX),
        ("cycling", Some((0, 32)))
    );
    let diehard = "x = 8, y = 3\n6bo$2o$bo3b3o!";
    assert_eq!([129, 130].map(|steps| fate(diehard, None, steps).0), ["changing", "empty"]);
    let r_pentomino = after("x = 3, y = 3\nb2o$2o$bo!", None, 1103);
    assert_eq!(r_pentomino.population(), 116);
}

#[test]
fn a_file_that_names_no_bounds_has_none_and_an_edge_that_is_met_is_named() {
    let text = "x = 5, y = 5, rule = B3/S23\nooobo$bbboo$bobbo$booob$obbbo!";
    let free = after(text, None, 150);
    assert_eq!((free.population(), free.fate(), free.edge_note()), (5, "changing", None));
    let boxed = after(text, Some(USUAL_SIZE), 150);
    assert_eq!((boxed.population(), boxed.fate()), (4, "still"));
    assert!(boxed.edge_note().is_some());
    assert_eq!(after("1 1\n1 1", None, 5).edge_note(), None);
    assert!(after("1 1 1", None, 5).edge_note().unwrap().ends_with("generation 1"));
}

#[test]
fn a_spaceship_goes_any_distance_at_once() {
    let mut world = after(GLIDER, None, 4_000_000_000_000);
    let area = Area { corner: [1_000_000_000_000; 2], size: [3, 3] };
    assert_eq!(world.cells.bounding_box(), Some(area));
    assert_eq!(world.rows().unwrap(), read(GLIDER, None).rows().unwrap());
    assert_eq!(world.advance(u64::MAX, drop).unwrap_err().kind(), ErrorKind::TooLarge);
}

/// One step, cell by cell.
fn naive_step(world: &World, living: &BTreeSet<Point>) -> BTreeSet<Point> {
    let is_alive = |mut point: Point| {
        for axis in (0..2).filter(|&axis| world.is_torus && world.has_edges[axis]) {
            let Area { corner, size } = world.frame;
            point[axis] = corner[axis] + (point[axis] - corner[axis]).rem_euclid(size[axis]);
        }
        living.contains(&point)
    };
    let reach = |axis| {
        let margin = if world.has_edges[axis] { 0 } else { 4 };
        world.frame.corner[axis] - margin..world.frame.along(axis).end + margin
    };
    let mut next = BTreeSet::new();
    for [x, y] in reach(0).flat_map(|x| reach(1).map(move |y| [x, y])) {
        let around = (0..9).filter(|&at| at != 4 && is_alive([x + at % 3 - 1, y + at / 3 - 1]));
        let set = if is_alive([x, y]) { world.rule.survival } else { world.rule.birth };
        if set >> around.count() & 1 == 1 {
            next.insert([x, y]);
        }
    }
    next
}

proptest::proptest! {
    #![proptest_config(crate::testing::seeded(100))]

    #[test]
    fn any_world_steps_as_a_naive_one_does_and_reads_back(
        birth in 0u16..512,
        survival in 0u16..512,
        corner in [-70i64..70, -3i64..3],
        size in [1i64..70, 1i64..5],
        has_edges: [bool; 2],
        is_torus: bool,
        seed: u64,
    ) {
        let mut world = World::new(Cells::default(), Area { corner, size }, has_edges);
        world.is_torus = is_torus && has_edges != [false; 2];
        world.rule = Rule { birth: if world.is_bounded() { birth } else { birth & !1 }, survival };
        world.scatter(0.4, seed);
        let mut living: BTreeSet<Point> = world.cells.points().collect();
        let mut copy = read(&world.rle(), None);
        for _ in 0..3 {
            living = naive_step(&world, &living);
            world.step().unwrap();
            copy.step().unwrap();
            assert_eq!(world.cells.points().collect::<BTreeSet<_>>(), living);
        }
        assert_eq!((shape(&copy), copy.to_string()), (shape(&world), world.to_string()));
        let rows = world.rows().unwrap();
        assert_eq!(read(&rows, None).rows().unwrap(), rows);
        assert!(world.rle().lines().all(|line| line.len() <= 70));
    }
}

#[test]
fn skipping_periods_equals_stepping() {
    for rule in ["B3/S23:T5,4", "B36/S23:P5,4", "b0/s8:T5,4", "B3/S23:T0,5", "B3/S23"] {
        let text = format!("x = 3, y = 3, rule = {rule}\n{GLIDER}");
        let mut stepped = read(&text, None);
        for _ in 0..501 {
            stepped.step().unwrap();
        }
        let skipped = after(&text, None, 501);
        assert!(stepped.repeat.is_some());
        assert_eq!((stepped.to_string(), stepped.cells), (skipped.to_string(), skipped.cells));
    }
}

#[test]
fn every_format_gives_the_same_pattern() {
    let expected = [[1, 0], [0, 2], [1, 2], [2, 2]];
    for text in [
        "x = 3, y = 3\nbo2$3o!",
        "x = 3, y = 3\nbo2$3o",
        "#N name\nx=0,y=0,rule=Life\n.A$\n#C between\n$3A!\n#C after",
        "X = 3, Y = 3, Rule = b3s23:P,\nbo2$3o\n!",
        "bo2$3o!",
        "!Name: four\n!\n.O\n\nOOO\n\n",
        "  .*.\n  ...\n  ***",
        " X\n\nXXX",
        ".#.\n...\n###",
        "#Life 1.05\n#D four\n#N\n#P -1 -1\n.*\n#P -1 1\n***",
        "#Life 1.06\n0 -1\n-1 1\n0 1\n1\t1",
    ] {
        let world = read(text, None);
        assert_eq!(shape(&world), expected, "{text}");
        assert_eq!(world.to_string(), "B3/S23 unbounded, generation 0: 4 alive", "{text}");
    }
}

#[test]
fn a_rule_is_taken_from_wherever_its_format_keeps_it() {
    for text in ["#r 23/36\nx = 3, y = 3\nobo$obo$obo!", "#Life 1.05\n#R 23/36\n*.*\n*.*\n*.*"] {
        // The middle cell has six neighbours.
        assert_eq!(after(text, None, 1).population(), 5, "{text}");
    }
    // Under B1/S, a lone cell dies and leaves its eight neighbours.
    assert_eq!("/1".parse::<Rule>().unwrap(), "B1/S".parse().unwrap());
    let ring = after("x = 1, y = 1, rule = B1\no!", Some([3, 3]), 1);
    assert_eq!(ring.rows().unwrap(), "1 1 1\n1 0 1\n1 1 1\n");
}

#[test]
fn a_pattern_lies_within_edges_where_golly_puts_it() {
    for (text, rows) in [
        ("#CXRLE Pos=-2,0\nx = 1, y = 1, rule = B3/S23:P4,2\no!", "0 0 0 0\n1 0 0 0\n"),
        ("x = 1, y = 1, rule = B3/S23:P4,2\no!", "0 0 0 0\n0 0 1 0\n"),
        ("x = 0, y = 0, rule = B3/S23:P4,2\no!", "1 0 0 0\n0 0 0 0\n"),
        ("#Life 1.06\n#R B3/S23:P4,2\n1 -1", "0 0 0 1\n0 0 0 0\n"),
    ] {
        assert_eq!(read(text, None).rows().unwrap(), rows, "{text}");
    }
    assert_eq!(after("#CXRLE Pos=0,0 Gen=30\nx = 1, y = 1\no!", None, 2).generation, 32);
}

#[test]
fn what_is_not_used_is_noted() {
    for (text, words) in [
        ("x = 2, y = 1\n3o!", "w:1: the pattern is larger"),
        ("x = 2, y = 3\n2o$o", "w:2: the pattern stops early"),
        ("x = 1, y = 1\no!\nx = 1, y = 1\no!", "w:3: what follows"),
        ("x = 1, y = 1, colour = red\no!", "`colour`"),
        ("#CXRLE Zoom=2\nx = 1, y = 1\no!", "`Zoom=2`"),
        ("#P 3 4\nx = 1, y = 1\no!", "w:1: this place"),
        ("#r 23/36\nx = 1, y = 1, rule = B3/S23\no!", "w:2: this rule replaces"),
        ("#R 23/36\nx = 1, y = 1\no!", "names B36/S23"),
        ("!Rule: B36/S23\nO", "names B36/S23"),
        ("x = 1, y = 1, rule = B0/S\no!", "given edges"),
    ] {
        let notes = read_noted(text, None).unwrap().1;
        assert!(notes.len() == 1 && notes[0].contains(words), "{text}: {notes:?}");
    }
}

#[test]
fn bad_files_say_where() {
    for (text, words) in [
        ("0 1\n0", "w:2: this row has 1"),
        ("0 1\n0 2", "w:2:3: `2`"),
        ("#C\n", "no world"),
        (". O .", "w:1:2: a space"),
        (".O\n.Q", "w:2:2: `Q`"),
        ("#Life 1.06\n1 2 3", "w:2: `1 2 3`"),
        ("x = 2, y = 1\n99999999999999999999999$o!", "too wide"),
        ("x = 0, y = 0\n99999999999o!", "too many cells"),
        ("x = 2, y = 1\n2C!", "w:2:2: `C`"),
        ("x = 2, y = 1, rule = B9/S\n!", "w:1: `B9/S` is not a rule"),
        ("x = 1, y = 1, rule = B3/S23:K4*,4\no!", "w:1: `:K4*,4`"),
        ("x = 1, y = 1, rule = B3/S23:T99999,1\n!", "cannot be"),
        ("#CXRLE Pos=2,0\nx = 1, y = 1, rule = B3/S23:P4\no!", "at 2,0 does not fit"),
    ] {
        let error = read_noted(text, None).err().unwrap().to_string();
        assert!(error.contains(words), "{error}");
    }
}
