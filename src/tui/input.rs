//! Keys and the mouse, as the screens think of them.

use crossterm::event::{Event, KeyCode, KeyEventKind, KeyModifiers, MouseButton, MouseEventKind};

use super::rect::Position;
use crate::env::grid::{DOWN, LEFT, RIGHT, UP};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Input {
    /// One of the four directions of [`crate::env::grid`].
    Arrow(usize),
    Letter(char),
    Enter,
    Escape,
    Erase,
    Tab,
    Home,
    End,
    Click(Position),
    Drag(Position),
    Interrupt,
}

impl Input {
    pub fn of(event: Event) -> Option<Self> {
        Some(match event {
            Event::Key(key) if key.kind != KeyEventKind::Release => match key.code {
                KeyCode::Char(letter) if key.modifiers == KeyModifiers::CONTROL => {
                    return (letter == 'c').then_some(Self::Interrupt);
                }
                KeyCode::Char(letter) => Self::Letter(letter),
                KeyCode::Up => Self::Arrow(UP),
                KeyCode::Right => Self::Arrow(RIGHT),
                KeyCode::Down => Self::Arrow(DOWN),
                KeyCode::Left => Self::Arrow(LEFT),
                KeyCode::Enter => Self::Enter,
                KeyCode::Esc => Self::Escape,
                KeyCode::Backspace => Self::Erase,
                KeyCode::Tab => Self::Tab,
                KeyCode::Home => Self::Home,
                KeyCode::End => Self::End,
                _ => return None,
            },
            Event::Mouse(mouse) => match mouse.kind {
                MouseEventKind::Down(MouseButton::Left) => {
                    Self::Click(Position { x: mouse.column, y: mouse.row })
                }
                MouseEventKind::Drag(MouseButton::Left) => {
                    Self::Drag(Position { x: mouse.column, y: mouse.row })
                }
                _ => return None,
            },
            _ => return None,
        })
    }

    /// For screens where nothing is typed: WASD and ZQSD are arrows, and case does not matter.
    pub fn steering(self) -> Self {
        let Self::Letter(letter) = self else { return self };
        match letter.to_ascii_lowercase() {
            'w' | 'z' => Self::Arrow(UP),
            'a' | 'q' => Self::Arrow(LEFT),
            's' => Self::Arrow(DOWN),
            'd' => Self::Arrow(RIGHT),
            other => Self::Letter(other),
        }
    }
}
