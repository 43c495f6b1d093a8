//! The binary in a pseudo-terminal, and the screen that it draws there.

use std::io::{Read, Write};
use std::process::Command;
use std::sync::{Arc, Mutex};

use portable_pty::{Child, CommandBuilder, MasterPty, PtySize};

use crate::sandbox::{Sandbox, eventually};

pub const UP: &str = "\x1b[A";
pub const DOWN: &str = "\x1b[B";
pub const RIGHT: &str = "\x1b[C";
pub const LEFT: &str = "\x1b[D";
pub const END: &str = "\x1b[F";
pub const ESCAPE: &str = "\x1b";
pub const CONTROL_C: &str = "\x03";

pub struct Terminal {
    master: Box<dyn MasterPty + Send>,
    keyboard: Box<dyn Write + Send>,
    child: Box<dyn Child + Send + Sync>,
    parser: Arc<Mutex<vt100::Parser>>,
    first_modes: String,
}

fn size(cols: u16, rows: u16) -> PtySize {
    PtySize { rows, cols, ..PtySize::default() }
}

fn side(cells: u16) -> std::num::NonZeroU16 {
    cells.try_into().unwrap()
}

fn modes(master: &dyn MasterPty) -> String {
    format!("{:?}", master.get_termios().unwrap().local_flags)
}

impl Terminal {
    /// 80 by 24.
    pub fn open(lab: &Sandbox, line: &str) -> Self {
        Self::running(&lab.command(line))
    }

    pub fn running(command: &Command) -> Self {
        let pair = portable_pty::native_pty_system().openpty(size(80, 24)).unwrap();
        let mut builder = CommandBuilder::new(command.get_program());
        builder.args(command.get_args());
        builder.cwd(command.get_current_dir().unwrap());
        builder.env("TERM", "xterm-256color");
        ["NO_COLOR", "CLICOLOR"].into_iter().for_each(|name| builder.env_remove(name));
        command.get_envs().for_each(|(name, value)| builder.env(name, value.unwrap()));
        let first_modes = modes(&*pair.master);
        let child = pair.slave.spawn_command(builder).unwrap();
        let parser = Arc::new(Mutex::new(vt100::Parser::new(side(24), side(80), 0)));
        let (mut reader, shared) = (pair.master.try_clone_reader().unwrap(), Arc::clone(&parser));
        std::thread::spawn(move || {
            let mut buffer = [0; 1 << 14];
            while let Ok(count @ 1..) = reader.read(&mut buffer) {
                shared.lock().unwrap().process(&buffer[..count]);
            }
        });
        let keyboard = pair.master.take_writer().unwrap();
        Self { master: pair.master, keyboard, child, parser, first_modes }
    }

    fn screen(&self) -> vt100::Screen {
        self.parser.lock().unwrap().screen().clone()
    }

    pub fn text(&self) -> String {
        self.screen().rows(0, u16::MAX).map(|row| row.trim_end().to_owned() + "\n").collect()
    }

    /// The colour behind a character, counted from 0.
    pub fn paper(&self, column: u16, row: u16) -> vt100::Color {
        self.screen().cell(row, column).unwrap().bgcolor()
    }

    pub fn press(&mut self, keys: &str) -> &mut Self {
        self.keyboard.write_all(keys.as_bytes()).unwrap();
        self
    }

    pub fn click(&mut self, column: u16, row: u16) -> &mut Self {
        self.press(&format!("\x1b[<0;{0};{1}M\x1b[<0;{0};{1}m", column + 1, row + 1))
    }

    pub fn resize(&mut self, columns: u16, rows: u16) -> &mut Self {
        self.parser.lock().unwrap().screen_mut().set_size(side(rows), side(columns));
        self.master.resize(size(columns, rows)).unwrap();
        self
    }

    /// Waits for some text. A screen is drawn from the top, so wait for the lowest that will change.
    #[track_caller]
    pub fn shows(&mut self, text: &str) -> &mut Self {
        assert!(eventually(|| self.text().contains(text)), "no `{text}` on\n{}", self.text());
        self
    }

    #[track_caller]
    pub fn snapshot(&mut self, name: &str) -> &mut Self {
        insta::assert_snapshot!(name, self.text());
        self
    }

    pub fn signal(&mut self, name: &str) -> &mut Self {
        let id = self.child.process_id().unwrap().to_string();
        assert!(Command::new("kill").args([name, &id]).status().unwrap().success());
        self
    }

    /// Checks the exit code, and that the terminal is as it was found.
    #[track_caller]
    pub fn exits(&mut self, code: u32) -> &mut Self {
        assert!(eventually(|| self.child.try_wait().unwrap().is_some()), "{}", self.text());
        assert_eq!(self.child.wait().unwrap().exit_code(), code, "{}", self.text());
        assert!(eventually(|| {
            let screen = self.screen();
            let has_mouse = screen.mouse_protocol_mode() != vt100::MouseProtocolMode::None;
            !(screen.alternate_screen() || screen.hide_cursor() || has_mouse)
        }));
        assert_eq!(modes(&*self.master), self.first_modes);
        self
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        let _ = self.child.kill();
    }
}
