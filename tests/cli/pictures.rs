//! Charts, checked by their pixels.

use std::fs::File;
use std::io::BufReader;

use crate::sandbox::Sandbox;

const BLUE: [u8; 3] = [0, 114, 178];
const VERMILION: [u8; 3] = [213, 94, 0];

struct Picture {
    size: (u32, u32),
    pixels: Vec<u8>,
}

impl Picture {
    fn open(lab: &Sandbox, name: &str) -> Self {
        let mut reader = png::Decoder::new(BufReader::new(File::open(lab.path(name)).unwrap()))
            .read_info()
            .unwrap();
        let mut pixels = vec![0; reader.output_buffer_size().unwrap()];
        let info = reader.next_frame(&mut pixels).unwrap();
        Self { size: (info.width, info.height), pixels }
    }

    /// How many pixels below the heading and the legend have this colour.
    fn count(&self, colour: [u8; 3]) -> usize {
        self.pixels[self.pixels.len() / 18 * 3..].chunks(3).filter(|pixel| *pixel == colour).count()
    }
}

#[test]
fn each_run_gets_a_curve_in_its_own_colour() {
    let lab = Sandbox::new();
    lab.ok("train ice-penguin --out a");
    lab.ok("train ice-penguin --out b --set exploration.epsilon=0.5");
    let own = Picture::open(&lab, "a/curve.png");
    assert!(own.count(BLUE) > 2000 && own.count(VERMILION) == 0);
    for options in [
        "",
        "--x steps --smooth 0",
        "--y epsilon --label one --title T",
        "--source eval --y mean_steps --smooth 900",
    ] {
        let plot = lab.json(&format!("plot a b -o both.png --size 1200x700 {options}"));
        let both = Picture::open(&lab, "both.png");
        assert!(both.size == (1200, 700) && both.count(VERMILION) > 500, "{options}");
        assert_eq!(
            (&plot["baselines"][2]["agent"], &plot["baselines"][2]["mean_steps"]),
            (&"optimal".into(), &8.0.into())
        );
    }
    // How wide a curve is beside another depends on the machine's load, so this one is alone.
    lab.ok("plot b -o seconds.png --x seconds --y epsilon");
    assert!(Picture::open(&lab, "seconds.png").count(BLUE) > 500);
}

#[test]
fn a_run_of_one_episode_still_plots_at_any_size() {
    let lab = Sandbox::new();
    lab.ok("train road --set train.episodes=1 --set env.view=1 --out run");
    assert!(Picture::open(&lab, "run/curve.png").count(BLUE) > 20);
    for (width, height) in [(240, 240), (3000, 240), (240, 3000)] {
        lab.ok(&format!("plot run run --size {width}x{height}"));
        assert_eq!(Picture::open(&lab, "curve.png").size, (width, height));
    }
}

#[test]
fn what_is_left_out_gets_a_note() {
    let lab = Sandbox::new();
    let report = lab.json("train 2048 --set train.episodes=5 --out tiles");
    assert!(report["notes"].to_string().contains("no line for `optimal`"));
    lab.ok("train ice --out maze");
    assert!(lab.json("plot tiles maze")["notes"].to_string().contains("different environments"));
}

#[test]
fn no_data_is_an_error_that_lists_the_runs_found() {
    let lab = Sandbox::new();
    lab.fails("plot runs", 2, &["no runs were found"]);
    lab.ok("train ice --set eval.episodes=0");
    for line in ["plot", "plot runs", "plot runs/icy"] {
        lab.fails(line, 2, &["runs found: runs/ice"]);
    }
    lab.fails("plot runs/ice --source eval", 2, &["eval.csv has no rows"]);
    lab.fails("plot runs/ice --y mean_retrun", 2, &["did you mean `mean_return`"]);
    lab.fails("plot runs/ice -o curve.jpg", 2, &[".png"]);
    lab.fails("plot runs/ice --size 0x900", 2, &["240"]);
    assert!(!lab.path("curve.png").exists());
}

#[test]
fn compare_draws_bars_in_proportion() {
    let lab = Sandbox::new();
    let result = lab.json("compare heuristic greedy --env 2048 -o bars.png");
    let mean = |agent: usize| result["agents"][agent]["mean_return"].as_f64().unwrap();
    let bars = Picture::open(&lab, "bars.png");
    let ratio = bars.count(BLUE) as f64 / bars.count(VERMILION) as f64;
    assert!((ratio / (mean(0) / mean(1)) - 1.0).abs() < 0.05, "{ratio}");
}
