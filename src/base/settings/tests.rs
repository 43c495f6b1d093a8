use std::path::Path;

use super::*;
use crate::base::text::Text;

fn file(toml: &str) -> Settings {
    Settings::parse(&Text::new("a.toml", toml), Layer::File, Path::new("home")).unwrap()
}

fn set(settings: &mut Settings, assignment: &str) {
    settings.set(assignment, &Place::whole("--set")).unwrap();
}

#[test]
fn an_unknown_key_names_its_line_and_the_nearest_key() {
    let env = file("[env]\n\npinguin = true").table("env").unwrap();
    let error = env.allow(&[Key::new("penguin", ""), Key::new("map", "")]).unwrap_err().to_string();
    assert!(error.starts_with("a.toml:3: unknown key `env.pinguin`"), "{error}");
    assert!(error.contains("did you mean `penguin`?"), "{error}");
}

#[test]
fn numbers_read_however_they_are_spelled() {
    let mut settings = file("Max-Steps = 1e6\nalpha = 1\nhalf = 2.5\nbad = nan");
    assert_eq!(settings.count("max_steps", 0, 0..=u64::MAX).unwrap(), 1_000_000);
    assert_eq!(settings.number("alpha", 0.0, 0.0..=1.0).unwrap(), 1.0);
    assert!(settings.count("half", 0, 0..=9).is_err());
    assert!(settings.number("bad", 0.0, f64::MIN..=f64::MAX).is_err());
}

#[test]
fn paths_are_relative_to_whoever_gave_them() {
    let mut settings = file("a = 'm.txt'");
    set(&mut settings, "b=m.txt");
    assert_eq!(settings.path("a").unwrap().unwrap(), Path::new("home/m.txt"));
    assert_eq!(settings.path("b").unwrap().unwrap(), Path::new("m.txt"));
}

#[test]
fn defaults_fill_a_table_that_was_touched_but_not_one_written_whole() {
    let defaults = Settings::defaults("[a]\nrate = { start = 3, end = 2 }").unwrap();
    let start = |mut settings: Settings| {
        settings.fill(&defaults);
        settings.table("a").unwrap().table("rate").unwrap().count("start", 0, 0..=9).unwrap()
    };
    let mut touched = file("");
    set(&mut touched, "a.rate.end=1");
    assert_eq!(start(touched), 3);
    assert_eq!(start(file("[a]\nrate = { end = 1 }")), 0);
}

#[test]
fn a_spec_keeps_commas_in_quotes_and_text_as_typed() {
    let spec = Spec::parse(r#"p:cmd=["a,b","c"],label=Bob's,moves=0044,note="x,\"y""#).unwrap();
    let text = |key| spec.settings.text(key).unwrap().unwrap();
    assert_eq!(spec.name, "p");
    assert_eq!(spec.settings.array::<Vec<String>>("cmd", "").unwrap().unwrap(), ["a,b", "c"]);
    assert_eq!([text("label"), text("moves"), text("note")], ["Bob's", "0044", "x,\"y"]);
    assert_eq!(Spec::parse(r"C:\runs\a:label=b").unwrap().name, r"C:\runs\a");
    assert!(Spec::parse("ice:penguin").is_err());
    assert!(Spec::parse("road:view=1,view=2").is_err());
}

#[test]
fn a_key_that_goes_with_a_replaced_value_is_noted() {
    let mut settings = file("file = 'a'\nstart = 'low'\nsteps = 1");
    set(&mut settings, "file=b");
    settings.drop_outdated("file", |key| key == "start");
    assert_eq!(settings.keys().collect::<Vec<_>>(), ["steps", "file"]);
    assert_eq!(settings.take_notes(), ["a.toml:2: `start` is not used, since `file` is set anew"]);
}

#[test]
fn an_alias_is_read_and_recorded_as_its_key() {
    let mut config = file("[learner]\nLearning-Rate = 0.5\ngamma = 0.1\n[env]\ndiscount = 3");
    set(&mut config, "learner.discount=0.9");
    let mut learner = config.table("learner").unwrap();
    learner.allow(&[Key::new("alpha", ""), Key::new("gamma", "")]).unwrap();
    learner.number("alpha", 0.0, 0.0..=1.0).unwrap();
    learner.number("discount", 0.0, 0.0..=1.0).unwrap();
    assert_eq!(learner.into_resolved().to_string(), "alpha = 0.5\ngamma = 0.9\n");
    assert_eq!(config.table("env").unwrap().keys().collect::<Vec<_>>(), ["discount"]);
}

#[test]
fn aliases_hold_in_schedules_phases_and_sweeps() {
    let mut config = file(
        "learner = { alpha.start = 1, phases = [{ alpha = 1 }, { learning_rate = 2 }] }
         sweep.grid = { learner.discount = [1], 'learner.learning_rate' = [1] }
         sweep.variants.discount.learner.learning_rate = 1",
    );
    set(&mut config, "learner.learning_rate.end=0");
    let changes = config.changes(|_, _| false);
    let keys: Vec<&str> = changes.iter().map(|change| change.key.as_str()).collect();
    for key in [
        "learner.alpha.start",
        "learner.alpha.end",
        "sweep.grid.learner.gamma",
        "sweep.grid.learner.alpha",
        "sweep.variants.discount.learner.alpha",
    ] {
        assert!(keys.contains(&key), "{key} in {keys:?}");
    }
    for phase in config.table("learner").unwrap().tables("phases").unwrap() {
        assert_eq!(phase.keys().collect::<Vec<_>>(), ["alpha"]);
    }
}

#[test]
fn both_names_in_one_layer_are_refused() {
    for toml in [
        "[learner]\nalpha = 1\nlearning_rate = 1",
        "[learner]\ndiscount = 1\nGamma = 1",
        "[learner]\nalpha.start = 1\nlearning_rate.end = 1",
        "[learner]\n\nphases = [{ alpha = 1, learning_rate = 1 }]",
        "[sweep.grid]\nlearner.alpha = [1]\n'learner.learning_rate' = [1]",
    ] {
        let error = Settings::parse(&Text::new("a.toml", toml), Layer::File, Path::new(""));
        let error = error.unwrap_err().to_string();
        assert!(error.starts_with("a.toml:3: ") && error.contains("another name for"), "{error}");
    }
    let mut config = file("");
    set(&mut config, "learner.discount=0.5");
    set(&mut config, "learner.discount=0.9");
    for assignment in ["learner.gamma=1", "learner={ gamma = 1 }"] {
        assert_eq!(
            config.set(assignment, &Place::whole("--set")).unwrap_err().to_string(),
            "--set: `learner.discount` is another name for `learner.gamma`, and both are given\n  \
             help: remove one of the two"
        );
    }
}

proptest::proptest! {
    #![proptest_config(crate::testing::seeded(2000))]

    #[test]
    fn any_text_is_settings_or_an_error_with_a_place(text in r#"[a1=:,.\[\]{}"'\\/ é\n#]{0,24}"#) {
        if let Err(error) = Settings::parse(&Text::new("a.toml", &text), Layer::File, Path::new("")) {
            assert!(error.to_string().starts_with("a.toml"), "{error}");
        }
        if let Ok(spec) = Spec::parse(&text) {
            assert!(text.starts_with(&spec.name));
        }
    }
}
