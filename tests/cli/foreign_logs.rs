//! Logs with gaps, and those of Stable-Baselines3, as `plot` draws them.

use crate::sandbox::Sandbox;

/// The points of each curve, in the order of the file.
#[track_caller]
fn points(sandbox: &Sandbox, arguments: &str) -> Vec<[f64; 2]> {
    sandbox.ok(&format!("plot {arguments} -o points.csv --no-baselines"));
    let [xs, ys] = ["x", "y"].map(|name| sandbox.column("points.csv", name));
    xs.into_iter().zip(ys).map(<[f64; 2]>::from).collect()
}

#[track_caller]
fn notes(sandbox: &Sandbox, arguments: &str) -> String {
    sandbox.json(&format!("plot {arguments} -o points.csv"))["notes"].to_string()
}

#[test]
fn a_column_with_gaps_is_drawn_and_smoothed_where_it_has_values() {
    let sandbox = Sandbox::new();
    let mut csv = String::from("episodes,steps,mean_return,loss,value_loss\n");
    for episode in 1..=60 {
        let loss = if episode % 3 == 0 { (2 * episode).to_string() } else { String::new() };
        csv += &format!("{episode},{},1,{loss},\n", 10 * episode);
    }
    sandbox.write("run/curve.csv", &csv);
    // A local linear fit leaves a line as it is.
    for window in [0, 20] {
        let points = points(&sandbox, &format!("run --y loss --x steps --smooth {window}"));
        assert_eq!((points.len(), points[0][0]), (20, 30.0));
        assert!(points.iter().all(|[x, y]| (x / 5.0 - y).abs() < 1e-9), "{points:?}");
    }
    assert!(notes(&sandbox, "run --y loss,value_loss").contains("`value_loss` is empty in run"));
    sandbox.ok("plot run --y loss,value_loss");
    sandbox.fails("plot run --y value_loss", 2, &["`value_loss` is empty in every row of run"]);
    sandbox.write("run/curve.csv", csv.replace("\n4,40,1,", "\n4,40,,"));
    sandbox.fails("plot run", 2, &["curve.csv:5", "`mean_return` is not a number"]);
}

#[test]
fn the_monitors_of_a_vector_environment_are_merged_by_time() {
    let sandbox = Sandbox::new();
    let monitor = |start: &str, rows: &str| {
        format!("#{{\"t_start\": {start}, \"env_id\": \"Demo-v0\"}}\nr,l,t,is_success,side\n{rows}")
    };
    let rows = "1.0,10,0.5,False,\"left, far\"\n4.0,30,3.0,True,right\n";
    sandbox.write("logs/0.monitor.csv", monitor("1000.0", rows));
    sandbox.write("logs/1.monitor.csv", monitor("1001.0", "2.0,20,0.25,True,right\n"));
    assert_eq!(points(&sandbox, "logs"), [[1.0, 1.0], [2.0, 2.0], [3.0, 4.0]]);
    assert_eq!(points(&sandbox, "logs --x steps"), [[10.0, 1.0], [30.0, 2.0], [60.0, 4.0]]);
    let successes = points(&sandbox, "logs --x seconds --y success");
    assert_eq!(successes, [[0.5, 0.0], [1.25, 1.0], [3.0, 1.0]]);
    assert_eq!(points(&sandbox, "logs/0.monitor.csv --x steps"), [[10.0, 1.0], [40.0, 4.0]]);
    assert!(notes(&sandbox, "logs/0.monitor.csv").contains("give its folder to merge"));
    sandbox.fails("plot logs --source eval", 2, &["no evaluations", "progress.csv"]);

    sandbox.ok("train ice --out ours --set train.episodes=30");
    let plot = sandbox.json("plot ours logs --x steps -o both.csv");
    assert!(plot["env"].as_str().unwrap().starts_with("ice") && plot["baselines"][0].is_object());
    assert!(sandbox.text("both.csv").contains("Mean return,logs,60,4,"));
}

#[test]
fn a_monitor_may_go_on_or_be_saved_by_a_spreadsheet_but_not_be_shuffled() {
    let sandbox = Sandbox::new();
    sandbox.write("mine.csv", "R;L;T\r\n1,5;10;2\r\n2;10;4\r\n3;10;6\r\n4;10;1,5\r\n");
    let expected = [[2.0, 1.5], [4.0, 2.0], [6.0, 3.0], [7.5, 4.0]];
    assert_eq!(points(&sandbox, "mine.csv --x seconds"), expected);
    assert!(notes(&sandbox, "mine.csv").contains("mine.csv:5: `t` begins again"));
    for (rows, words) in [
        ("1,10,5\n2,10,4\n", "monitor.csv:3: `t` falls"),
        ("1,10,1\n,10,2\n", "monitor.csv:3: `r` is not a number"),
        ("1,10,1\n#DIV/0!,10,2\n", "monitor.csv:3: `r` is not a number"),
        ("1,1.5,1\n", "monitor.csv:2: `l` is no count"),
        ("", "has no rows"),
    ] {
        sandbox.write("monitor.csv", format!("r,l,t\n{rows}"));
        sandbox.fails("plot monitor.csv", 2, &[words]);
    }
}

#[test]
fn a_progress_file_goes_by_our_names_and_by_its_own() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "ppo/progress.csv",
        "time/fps,rollout/ep_rew_mean,time/time_elapsed,time/total_timesteps,train/entropy_loss,\
         train/loss,train/value_loss,train/explained_variance,eval/mean_reward\n\
         200,20.0,0,100,,,,,\n,,,200,-0.5,9,18,nan,150.0\n120,30.0,2,300,-0.25,8,16,0.5,\n",
    );
    assert_eq!(points(&sandbox, "ppo"), [[100.0, 20.0], [300.0, 30.0]]);
    assert!(notes(&sandbox, "ppo").contains("so the x axis counts steps"));
    assert_eq!(points(&sandbox, "ppo --x seconds --y entropy"), [[1.5, 0.5], [2.5, 0.25]]);
    assert_eq!(points(&sandbox, "ppo --y explained_variance --smooth 50"), [[300.0, 0.5]]);
    assert_eq!(points(&sandbox, "ppo --y train/entropy_loss"), [[200.0, -0.5], [300.0, -0.25]]);
    assert_eq!(points(&sandbox, "ppo/progress.csv --source eval"), [[200.0, 150.0]]);
    sandbox.fails("plot ppo --y td_loss", 2, &["unknown column `td_loss`", "train/loss"]);

    // Beside it, a monitor gives what it has.
    sandbox.write("ppo/monitor.csv", "r,l,t\n7,7,1\n");
    assert_eq!(points(&sandbox, "ppo"), [[1.0, 7.0]]);
    assert_eq!(points(&sandbox, "ppo --y value_loss"), [[200.0, 18.0], [300.0, 16.0]]);

    let dqn = "time/episodes,time/total_timesteps,train/loss\n4,90,\n8,200,0.5\n";
    sandbox.write("dqn.csv", dqn);
    assert_eq!(points(&sandbox, "dqn.csv --y td_loss"), [[8.0, 0.5]]);
    sandbox.write("dqn.csv", format!("{dqn}4,80,\n"));
    sandbox.fails("plot dqn.csv --y td_loss", 2, &["dqn.csv:4: `time/total_timesteps` falls"]);
}
