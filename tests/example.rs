//! The example of an outside environment. It writes under the working folder, so it has a test
//! process of its own.

#[path = "../examples/windy.rs"]
mod windy;

#[test]
fn an_outside_environment_is_trained_evaluated_and_plotted() {
    let folder = tempfile::tempdir().unwrap();
    std::env::set_current_dir(&folder).unwrap();
    windy::main().unwrap();
    let evaluations = std::fs::read_to_string("runs/run/eval.csv").unwrap();
    let mean_return = evaluations.lines().last().unwrap().split(',').nth(3);
    assert_eq!(mean_return, Some("-15"), "the book's shortest way has 15 steps");
    assert!(std::fs::read("runs/run/steps.png").unwrap().starts_with(b"\x89PNG"));
    assert!(include_str!("../examples/windy.rs").lines().count() < 100);
}
