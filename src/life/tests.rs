use super::*;
use crate::base::text::Text;

fn read(text: &str, size: Option<(usize, usize)>) -> Result<World> {
    World::read(&Text::new("w", text), size)
}

fn after(text: &str, size: (usize, usize), steps: u64) -> World {
    let mut world = read(text, Some(size)).unwrap();
    world.advance(steps);
    world
}

#[test]
fn known_patterns_meet_their_known_fates() {
    let fate = |text, size, steps| {
        Some(after(text, size, steps)).map(|world| (world.fate(), world.cycle)).unwrap()
    };
    assert_eq!(fate("1 1\n1 1", (4, 4), 1), ("still", Some((0, 1))));
    assert_eq!(fate("1 1 1", (5, 5), 9), ("cycling", Some((0, 2))));
    assert_eq!(
        fate("x = 10, y = 3\n2bo4bo$2ob4ob2o$2bo4bo!", (20, 15), 99),
        ("cycling", Some((0, 15)))
    );
    // A glider takes four steps for each cell of the diagonal.
    assert_eq!(
        fate("x = 3, y = 3, rule = B3/S23:T8,8\nbo$2bo$3o!", (8, 8), u64::MAX),
        ("cycling", Some((0, 32)))
    );
    let diehard = "x = 8, y = 3\n6bo$2o$bo3b3o!";
    assert_eq!([129, 130].map(|steps| fate(diehard, (60, 60), steps).0), ["changing", "empty"]);
}

#[test]
fn skipping_cycles_equals_stepping() {
    for (rule, is_torus) in [("B3/S23", true), ("B36/S23", false), ("b0/s8", true), ("B2/S", false)]
    {
        let [mut stepped, mut skipped] = [(); 2].map(|()| World {
            rule: rule.parse().unwrap(),
            is_torus,
            ..World::empty((5, 4)).unwrap()
        });
        [&mut stepped, &mut skipped].into_iter().for_each(|world| world.scatter(0.4, 1));
        (0..501).for_each(|_| stepped.step());
        skipped.advance(501);
        assert!(stepped.cycle.is_some());
        assert_eq!((stepped.rows(), stepped.to_string()), (skipped.rows(), skipped.to_string()));
    }
}

#[test]
fn another_rule_is_followed() {
    // Under B1/S, a lone cell dies and leaves its eight neighbours.
    assert_eq!(after("x = 1, y = 1, rule = /1\no!", (3, 3), 1).rows(), "1 1 1\n1 0 1\n1 1 1\n");
}

#[test]
fn both_formats_read_back() {
    let mut world = World {
        rule: "B36/S23".parse().unwrap(),
        is_torus: true,
        ..World::empty((90, 30)).unwrap()
    };
    for chance in [0.0, 0.01, 0.5, 1.0] {
        world.scatter(chance, 2);
        let [rle, rows] = [world.rle(), world.rows()].map(|text| read(&text, None).unwrap());
        assert_eq!(
            (&rle.cells, &rows.cells, rle.rule, rle.is_torus),
            (&world.cells, &world.cells, world.rule, true)
        );
        assert!(world.rle().lines().all(|line| line.len() <= 70));
    }
}

#[test]
fn bad_files_say_where() {
    let faults = [
        ("0 1\n0", "w:2: this row has 1"),
        ("0 1\n0 2", "w:2:3: `2`"),
        ("#C\n", "no world"),
        ("x = 2, y = 1\n3o!", "w:2:2: the pattern is larger"),
        ("x = 2, y = 1\n99999999999999999999999$o!", "larger"),
        ("x = 2, y = 1\n2o", "cut short"),
        ("x = 2, y = 1, rule = B9/S\n!", "w:1: `B9/S` is not a rule"),
        ("x = 99999999999, y = 1\n!", "cannot be"),
    ];
    for (text, words) in faults {
        let error = read(text, None).err().unwrap().to_string();
        assert!(error.contains(words), "{error}");
    }
}
