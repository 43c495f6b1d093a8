use ndarray::Array2;

use super::colour::VIRIDIS;
use super::drawing::Item;
use super::*;
use crate::base::canvas::{Canvas, Rgb};
use crate::base::shape::Shape;
use crate::env::state_grid::{Coordinate, Square, StateGrid};
use crate::policy::maps::Rated;

fn coordinate(name: &'static str, count: usize) -> Coordinate {
    Coordinate { name, labels: (0..count).map(|label| label.to_string()).collect() }
}

fn board() -> Ground {
    Ground::Board(Canvas::new(0, 0))
}

fn plane(rows: usize, columns: usize) -> Ground {
    Ground::Plane { rows: coordinate("rows", rows), columns: coordinate("columns", columns) }
}

/// `state` gives the value and the actions, parted by spaces, at a row and a column.
fn set(
    ground: Ground,
    size: (usize, usize),
    state: &dyn Fn(usize, usize) -> (f64, String),
) -> ValueLayers {
    let squares = Array2::from_shape_fn(size, |(row, column)| {
        let (value, actions) = state(row, column);
        Square::State(Rated {
            value,
            actions: actions.split_whitespace().map(str::to_owned).collect(),
        })
    });
    let maps = vec![StateGrid { title: String::new(), squares, ground }];
    ValueLayers::new("", maps)
}

fn page(size: (u32, u32)) -> Page {
    Page { title: "Values".to_owned(), subtitle: String::new(), size }
}

fn drawn(sets: &[ValueLayers]) -> Drawing {
    draw_values(sets, &page((0, 0))).unwrap().0
}

fn texts(drawing: &Drawing) -> Vec<&str> {
    let texts = drawing.items.iter().filter_map(|item| match item {
        Item::Text { text, .. } => Some(text.as_str()),
        _ => None,
    });
    texts.collect()
}

/// The colours of the long runs in the first row of pixels that has a run of the lowest colour.
fn runs(pixels: &Array2<Rgb>) -> Vec<Rgb> {
    let of_row = |row: ndarray::ArrayView1<'_, Rgb>| -> Vec<Rgb> {
        let row = row.to_vec();
        let runs = row.chunk_by(|a, b| a == b).filter(|run| run.len() > 40 && run[0] != [255; 3]);
        runs.map(|run| run[0]).collect()
    };
    pixels.outer_iter().map(of_row).find(|runs| runs.contains(&VIRIDIS[0])).unwrap()
}

#[test]
fn a_square_is_lighter_the_higher_its_value_on_one_scale_for_all_sets() {
    let values = [[-3.0, 9.0, 1.0], [5.0, 1.0, 20.0]];
    let sets = values.map(|row| set(board(), (1, 3), &|_, column| (row[column], String::new())));
    let (drawing, _) = draw_values(&sets, &page((2000, 300))).unwrap();
    let colours = runs(&raster::render(&drawing, 1.0));
    assert_eq!(colours.len(), 6);
    let lightness =
        |[red, green, blue]: Rgb| 2 * u32::from(red) + 7 * u32::from(green) + u32::from(blue);
    for (colour, value) in colours.iter().zip(values.as_flattened()) {
        for (other_colour, other) in colours.iter().zip(values.as_flattened()) {
            assert_eq!(lightness(*colour).cmp(&lightness(*other_colour)), value.total_cmp(other));
        }
    }
    assert_eq!(colours[5], VIRIDIS[7]);
}

#[test]
fn each_best_direction_has_an_arrow_that_points_there() {
    let drawing = drawn(&[set(board(), (1, 1), &|_, _| (1.0, "up down-left right".to_owned()))]);
    let headings = drawing.items.iter().filter_map(|item| {
        let Item::Polygon { points, .. } = item else { return None };
        let ahead = |axis: usize| 2.0 * points[0][axis] - points[1][axis] - points[2][axis];
        Some([0, 1].map(|axis| (ahead(axis).round() as i32).signum()))
    });
    assert_eq!(headings.collect::<Vec<_>>(), [[0, -1], [-1, 1], [1, 0]]);
}

#[test]
fn a_path_goes_on_in_the_next_map_and_ends_at_an_exit_or_a_stop() {
    let layer = || set(board(), (3, 5), &|_, _| (0.0, "left".to_owned()));
    let mut set = layer();
    set.maps.extend(layer().maps);
    set.maps[1].squares[(2, 0)] = Square::Mark('E');
    set.path = vec![[0, 0, 0], [0, 0, 4], [1, 2, 4], [1, 2, 2], [1, 2, 0]];
    let squares = |set: &ValueLayers, map| path::stretches(set, map).remove(0).squares;
    assert_eq!(squares(&set, 0), [(0, 0), (0, 4), (2, 4)]);
    assert_eq!(squares(&set, 1), [(2, 4), (2, 2), (2, 0)]);
    assert!(!path::stretches(&set, 1)[0].ends_at_a_stop);
    set.path[4] = [1, 2, 2];
    assert_eq!(squares(&set, 1), [(2, 4), (2, 2)]);
    assert!(path::stretches(&set, 1)[0].ends_at_a_stop);
}

#[test]
fn a_policy_is_drawn_only_where_there_are_actions() {
    for (ground, heading) in
        [(plane(1, 4), "action"), (Ground::Line(coordinate("x", 4)), "best action")]
    {
        let with = set(ground.clone(), (1, 4), &|_, column| (0.0, column.to_string()));
        let without = set(ground, (1, 4), &|_, _| (0.0, String::new()));
        assert!(texts(&drawn(&[with])).contains(&heading));
        assert!(!texts(&drawn(&[without])).contains(&heading));
    }
}

#[test]
fn actions_that_are_numbers_go_by_size() {
    let names = ["10", "-2", "+3", "-11"];
    let set = set(plane(1, 4), (1, 4), &|_, column| (0.0, names[column].to_owned()));
    assert_eq!(scale::Actions::of(&[&set.maps[0]]).names, ["-11", "-2", "+3", "10"]);
}

#[test]
fn any_values_fit_any_page() {
    let lists = [
        [0.0; 3],
        [7.5; 3],
        [f64::NAN; 3],
        [f64::INFINITY, f64::NEG_INFINITY, 1e-300],
        [f64::MAX, f64::MIN, f64::NAN],
    ];
    let sizes = [(1, 1), (1, 2), (3, 1), (2, 150), (150, 3)];
    for (index, values) in lists.into_iter().enumerate() {
        for (rows, columns) in sizes {
            for ground in
                [board(), plane(rows, columns), Ground::Line(coordinate("x", rows * columns))]
            {
                let state = |row: usize, column: usize| {
                    (values[(row + column) % 3], ["up", "1 up", ""][column % 3].to_owned())
                };
                let mut set = set(ground, (rows, columns), &state);
                set.path = vec![[0, 0, 0], [0, rows - 1, columns - 1]];
                let size = [(240, 240), (241, 333), (500, 240)][(index + rows) % 3];
                let (drawing, scale) = draw_values(&[set], &page(size)).unwrap();
                assert_eq!(
                    raster::render(&drawing, scale).dim(),
                    (size.1 as usize, size.0 as usize)
                );
                let svg = svg::render(&drawing, scale);
                let mut lines = svg.lines().filter(|line| !line.starts_with("<image"));
                assert_eq!(lines.find(|line| line.contains("NaN") || line.contains("inf")), None);
            }
        }
    }
    assert!(draw_values(&[], &page((0, 0))).is_err());
    assert!(
        draw_values(&[set(board(), (1, 1), &|_, _| (0.0, String::new()))], &page((0, 500)))
            .is_err()
    );
}

#[test]
fn an_svg_escapes_names_and_holds_a_large_map_as_an_image() {
    let mut large = set(board(), (300, 300), &|row, _| (row as f64, "up".to_owned()));
    large.label = "<b> & \u{1}".to_owned();
    let svg = svg::render(&drawn(&[large]), 1.0);
    assert!(svg.contains(">&lt;b&gt; &amp; ") && !svg.contains('\u{1}'));
    assert!(svg.len() < 30_000 && !svg.contains("<polygon"), "{}", svg.len());
}

#[test]
fn shapes_cover_their_area() {
    use std::f32::consts::PI;
    let shapes = [
        (Shape::circle([50.3, 50.0], 30.0), PI * 900.0),
        (Shape::rectangle([10.5, 20.0], [60.0, 40.0], 10.0), 2000.0 + PI * 100.0),
        // Archimedes: two thirds of the triangle of its control points.
        (Shape::path("M 10 90 Q 50 0 90 90 Z"), 2400.0),
        (Shape::path("M 20 20 L 50 60").stroked(10.0), 500.0 + PI * 25.0),
        (Shape::circle([50.0, 50.0], 30.0).stroked(6.0), 2.0 * PI * 30.0 * 6.0),
        (Shape::circle([0.0, 100.0], 40.0), PI * 400.0),
    ];
    for (shape, area) in shapes {
        let mut drawing = Drawing::new([100.0; 2]);
        drawing.shape(shape.coloured([0; 3]));
        let pixels = raster::render(&drawing, 1.0);
        let inked: f32 = pixels.iter().map(|pixel| 1.0 - f32::from(pixel[0]) / 255.0).sum();
        assert!((inked / area - 1.0).abs() < 0.02, "{shape:?}: {inked} for {area}");
    }
}
