//! The `icelab` command.

fn main() -> std::process::ExitCode {
    icelab::command_line(icelab::Lab::new(), std::env::args_os()).into()
}
