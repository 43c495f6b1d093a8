//! The screen on which a round is played.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::cursor::{Choice, Cursor};
use super::picture::{self, Mark};
use super::sitting::Sitting;
use super::store;
use crate::base::canvas::Canvas;
use crate::base::error::{ErrorKind, Result};
use crate::base::seed;
use crate::env::grid::{DOWN, UP};
use crate::env::rules::Action;
use crate::lab::Lab;
use crate::lab::play::saved::MAX_NAME;
use crate::lab::play::steering::{self, Wheel};
use crate::registry::guide::Guide;
use crate::tui::buffer::Look;
use crate::tui::input::Input;
use crate::tui::rect::{Position, Rect};
use crate::tui::screen::{IDLE, Page, Screen};

/// How long each picture of a move under way stays, and how often a thinking agent is looked at.
const TICK: Duration = Duration::from_millis(30);
const MAX_PASSING_PICTURES: usize = 40;
/// With more moves than this, every empty square is one, and marks would only hide the stones.
const MAX_MARKED: usize = 120;
const PANEL_WIDTH: u16 = 18;

const KEYS: &[(&str, &str)] = &[
    ("?", "help"),
    ("h", "hint"),
    ("u", "undo"),
    ("v", "save"),
    ("l", "load"),
    ("n", "new"),
    ("t", "theme"),
    ("Esc", "menu"),
];
const KEYS_AT_END: &[(&str, &str)] =
    &[("n", "play again"), ("u", "undo"), ("l", "load"), ("Enter", "menu")];

struct GameScreen {
    round: Sitting,
    cursor: Cursor,
    /// Alone, the action that Enter plays.
    selected: Action,
    wheel: Wheel,
    /// When the next row arrives, while the car is driving.
    next_row: Option<Instant>,
    passing: VecDeque<Canvas>,
    hint: Option<Action>,
    remark: String,
    /// The board as it is on the screen, and where.
    shown: (Canvas, Rect),
    since: Instant,
    /// Whether leaving would lose moves.
    is_unsaved: bool,
    is_scored: bool,
}

pub(super) fn how_to_play(guide: &Guide, is_game: bool) -> String {
    let keys = match (is_game, guide.row_time.is_some()) {
        (true, _) => {
            "Click a square, or move to it with the arrows, WASD or ZQSD and press Enter or space. Tab goes to the next square that can be played, which a + marks. Where squares have numbers, type one; any move can be typed after a colon."
        }
        (_, true) => "Space starts and pauses. Steer with the arrows, A or Q, and D.",
        _ => {
            "Move with the arrows, WASD or ZQSD. Where actions are listed, type one's number, or press Tab and Enter."
        }
    };
    format!("{}\n\n{keys}", guide.rules)
}

/// Asks which saved game to go on with.
pub(super) fn load(lab: &Arc<Lab>, screen: &mut Screen) -> Result<Option<Sitting>> {
    let slots = store::slots();
    if slots.is_empty() {
        return screen
            .tell("Load", "No game has been saved yet. Press v during one.")
            .map(|()| None);
    }
    let Some(index) = screen.choose("Load", &slots)? else { return Ok(None) };
    screen.or_tell(Sitting::load(lab, &slots[index]))
}

/// Returns when the people want the menu.
pub(super) fn play(round: Sitting, screen: &mut Screen) -> Result<()> {
    // In a window, since the message line is too short for most.
    if !round.notes.is_empty() {
        screen.tell("Note", &round.notes.join("\n"))?;
    }
    let mut game = GameScreen::new(round);
    loop {
        let wait = match game.advance() {
            Err(error) if error.kind() != ErrorKind::Rules => {
                return screen.tell("The opponent cannot play", &error.to_string());
            }
            wait => wait?,
        };
        screen.draw(|page| game.draw(page))?;
        if game.round.is_over()
            && game.passing.is_empty()
            && !std::mem::replace(&mut game.is_scored, true)
        {
            game.enter_score(screen)?;
        } else if let Some(input) = screen.input(wait)?
            && !game.take(input.steering(), screen)?
        {
            return Ok(());
        }
    }
}

impl GameScreen {
    fn new(round: Sitting) -> Self {
        let mut game = Self {
            is_scored: round.is_over(),
            round,
            cursor: Cursor::default(),
            selected: 0,
            wheel: Wheel::default(),
            next_row: None,
            passing: VecDeque::new(),
            hint: None,
            remark: String::new(),
            shown: (Canvas::new(0, 0), Rect::default()),
            since: Instant::now(),
            is_unsaved: false,
        };
        game.refresh();
        game
    }

    fn squares(&self, action: Action) -> Vec<String> {
        self.round.live.action_name(action).split('-').map(str::to_owned).collect()
    }

    fn choices(&self) -> Vec<Choice> {
        let legal = self
            .round
            .live
            .legal_actions()
            .into_iter()
            .filter(|_| self.round.is_persons_turn() && self.round.is_game());
        legal.map(|action| (action, self.squares(action))).collect()
    }

    /// After any change of the position.
    fn refresh(&mut self) {
        (self.hint, self.cursor.picked, self.since) = (None, None, Instant::now());
        self.next_row = self.next_row.filter(|_| !self.round.is_over());
        let choices = self.choices();
        self.cursor.settle(&self.round.live.render(), &choices);
    }

    fn make(&mut self, action: Action) -> Result<()> {
        if !self.round.live.legal_actions().contains(&action) {
            self.remark = format!("{} is not possible here", self.round.live.action_name(action));
            return Ok(());
        }
        let passing = self.round.live.in_between(action);
        let stride = passing.len().div_ceil(MAX_PASSING_PICTURES).max(1);
        (self.passing, self.is_unsaved) = (passing.into_iter().step_by(stride).collect(), true);
        self.round.play(action).map(|()| self.refresh())
    }

    /// Does what happens by itself, and says how long to wait for a key.
    fn advance(&mut self) -> Result<Duration> {
        if self.round.let_opponent_move(Duration::ZERO)?.is_some() {
            self.refresh();
        }
        match self.round.hint(Duration::ZERO) {
            Some(Ok(action)) => self.hint = Some(action),
            Some(Err(error)) => self.remark = format!("no hint: {}", error.cause()),
            None => {}
        }
        if self.since.elapsed() >= TICK && self.passing.pop_front().is_some() {
            self.since = Instant::now();
        }
        if let Some((due, row_time)) =
            self.next_row.zip(self.round.guide.row_time).filter(|(due, _)| Instant::now() >= *due)
        {
            // After a stall, rows must not arrive in a burst.
            self.next_row = Some((due + row_time).max(Instant::now() + row_time / 2));
            self.wheel.next_action(&self.round).map_or(Ok(()), |action| self.make(action))?;
        }
        let is_busy = !self.passing.is_empty()
            || self.round.awaits_hint()
            || !self.round.is_over() && !self.round.is_persons_turn();
        Ok(self.next_row.map_or(if is_busy { TICK } else { IDLE }, |due| {
            due.saturating_duration_since(Instant::now())
        }))
    }

    fn status(&self) -> String {
        let dots = ".".repeat(1 + (self.since.elapsed().as_millis() / 300 % 3) as usize);
        let remark = match self.hint {
            _ if !self.remark.is_empty() || self.round.is_over() => self.remark.clone(),
            _ if !self.round.is_persons_turn() => format!("thinking{dots}"),
            _ if self.round.awaits_hint() => format!("looking for a hint{dots}"),
            Some(action) => format!("try {}", self.round.live.action_name(action)),
            None if self.round.guide.row_time.is_some() && self.next_row.is_none() => {
                "press space to drive".to_owned()
            }
            None => String::new(),
        };
        format!("{}   {remark}", self.round.standing())
    }

    fn draw(&mut self, page: &mut Page) {
        let body = page.frame(
            &self.round.title,
            &self.status(),
            if self.round.is_over() { KEYS_AT_END } else { KEYS },
        );
        let mut board = self.passing.front().cloned().unwrap_or_else(|| self.round.live.render());
        let choices = self.choices();
        let last = self.round.history.last().map(|made| made.0);
        let mut mark = |name: &str, mark| picture::mark(&mut board, name, mark);
        if choices.len() <= MAX_MARKED {
            self.cursor.open(&choices).into_iter().for_each(|name| mark(name, Mark::Open));
        }
        for (action, kind) in [(last, Mark::LastMove), (self.hint, Mark::Hint)] {
            action
                .into_iter()
                .flat_map(|action| self.squares(action))
                .for_each(|name| mark(&name, kind));
        }
        if let Some(name) = &self.cursor.picked {
            mark(name, Mark::Picked);
        }
        if self.round.is_persons_turn() {
            mark(&self.cursor.at, Mark::Cursor);
        }
        let board = picture::with_symbols(&self.round, board)
            .cropped(usize::from(body.width - 1), body.height.into());
        let top = u16::from(board.height() < body.height.into());
        let area = Rect::new(1, body.y + top, board.width() as u16, board.height() as u16);
        page.paint(&board, area);
        let panel = body.onward(area.right() + 2, area.y);
        if panel.width >= PANEL_WIDTH - 2 {
            let lines = picture::panel(&self.round, self.selected, panel.height.into());
            for (y, line) in (panel.y..panel.bottom()).zip(lines) {
                page.line(panel.x, y, &line, Look::PLAIN);
            }
        }
        self.shown = (board, area);
    }

    /// Gives false to leave.
    fn take(&mut self, input: Input, screen: &mut Screen) -> Result<bool> {
        self.remark.clear();
        if matches!(input, Input::Escape | Input::Letter('?' | 'h' | 'u' | 'v' | 'l' | 'n')) {
            (self.next_row, self.wheel) = (None, Wheel::default());
        }
        match input {
            Input::Escape if self.cursor.picked.take().is_some() => {}
            Input::Escape => return self.may_leave(screen).map(|may| !may),
            Input::Enter if self.round.is_over() => return Ok(false),
            Input::Letter('?') => {
                screen.tell("How to play", &how_to_play(&self.round.guide, self.round.is_game()))?
            }
            Input::Letter('h') if self.round.is_persons_turn() => self.round.ask_for_hint(),
            Input::Letter('u') => match self.round.undo() {
                Ok(()) => {
                    (self.is_unsaved, self.is_scored, self.passing) =
                        (true, false, VecDeque::new());
                    self.refresh();
                }
                Err(error) => self.remark = error.cause().to_owned(),
            },
            Input::Letter('v') => drop(self.save(screen)?),
            Input::Letter('l') if self.may_leave(screen)? => load(&self.round.lab, screen)?
                .into_iter()
                .for_each(|round| *self = Self::new(round)),
            Input::Letter('n') if self.may_leave(screen)? => {
                *self = Self::new(self.round.anew(seed::from_clock())?)
            }
            Input::Letter('t') => {
                screen.theme = screen.theme.turned(1);
                store::prefer(|preferences| preferences.theme = screen.theme);
                self.remark = format!("theme: {}", screen.theme.name());
            }
            _ if !self.round.is_persons_turn() => {}
            Input::Letter(':') => {
                if let Some(typed) = screen.ask("Your move", "")? {
                    let action =
                        screen.or_tell(self.round.live.situation().action_named(&typed))?;
                    action.map_or(Ok(()), |action| self.make(action))?;
                }
            }
            _ if self.round.is_game() => self.point(input)?,
            _ => self.steer(input)?,
        }
        Ok(true)
    }

    fn point(&mut self, input: Input) -> Result<()> {
        let board = self.round.live.render();
        let choices = self.choices();
        match input {
            Input::Enter | Input::Letter(' ') => {}
            Input::Letter(digit @ '0'..='9') => match self.cursor.type_digit(digit, &choices) {
                Some(true) => {}
                Some(false) => return Ok(()),
                None => {
                    self.remark = "no such move; press : to type one by name".to_owned();
                    return Ok(());
                }
            },
            Input::Click(at) => match self.square_at(at) {
                Some(name) => self.cursor.at = name,
                None => return Ok(()),
            },
            other => {
                match other {
                    Input::Arrow(direction) => self.cursor.shift(&board, direction),
                    Input::Tab => self.cursor.cycle(&board, &choices),
                    _ => {}
                }
                return Ok(());
            }
        }
        match self.cursor.pick(&choices) {
            Ok(Some(action)) => self.make(action)?,
            Ok(None) => self.cursor.settle(&board, &choices),
            Err(()) => self.remark = format!("{} cannot be played", self.cursor.at),
        }
        Ok(())
    }

    fn square_at(&self, at: Position) -> Option<String> {
        let (board, area) = &self.shown;
        let (x, y) =
            (usize::from(at.x.checked_sub(area.x)?), usize::from(at.y.checked_sub(area.y)?));
        board
            .squares
            .iter()
            .find(|square| square.columns.contains(&x) && square.rows.contains(&y))
            .map(|square| square.name.clone())
    }

    fn steer(&mut self, input: Input) -> Result<()> {
        let count = self.round.live.action_count();
        let has_list = steering::needs_a_list(&self.round);
        match (input, self.round.guide.row_time) {
            (Input::Letter(' '), Some(row_time)) => {
                self.next_row = self.next_row.xor(Some(Instant::now() + row_time))
            }
            (Input::Arrow(direction), Some(_)) => self.wheel.turn(&self.round, direction),
            (Input::Arrow(direction), None) => match steering::action_for(&self.round, direction) {
                Some(action) => self.make(action)?,
                None if direction == UP => self.selected = (self.selected + count - 1) % count,
                None if direction == DOWN => self.selected = (self.selected + 1) % count,
                None => {}
            },
            (Input::Tab, _) => self.selected = (self.selected + 1) % count,
            (Input::Enter | Input::Letter(' '), _) if has_list => self.make(self.selected)?,
            (Input::Letter(digit @ '1'..='9'), _)
                if has_list && digit as usize - ('1' as usize) < count =>
            {
                self.make(digit as usize - '1' as usize)?
            }
            _ => {}
        }
        Ok(())
    }

    /// Whether it was saved.
    fn save(&mut self, screen: &mut Screen) -> Result<bool> {
        let Some(slot) = screen.ask("Save as", self.round.kind)? else { return Ok(false) };
        if store::slots().contains(&slot.to_lowercase())
            && screen.choose(&format!("{slot} exists"), &["Replace it", "Keep it"])? != Some(0)
        {
            return Ok(false);
        }
        if screen.or_tell(self.round.save(&slot))?.is_some() {
            (self.remark, self.is_unsaved) = (format!("saved as {slot}"), false);
        }
        Ok(!self.is_unsaved)
    }

    fn may_leave(&mut self, screen: &mut Screen) -> Result<bool> {
        if !self.is_unsaved || self.round.is_over() {
            return Ok(true);
        }
        match screen.choose("This game is not saved", &["Leave it", "Save it first", "Play on"])? {
            Some(1) => self.save(screen),
            choice => Ok(choice == Some(0)),
        }
    }

    fn enter_score(&mut self, screen: &mut Screen) -> Result<()> {
        let (Some(mut score), league) = (self.round.score(), self.round.league()) else {
            return Ok(());
        };
        // Keys that were meant for the game must not become a name, nor the box hide the ending at once.
        let until = Instant::now() + 20 * TICK;
        while let Some(left) = until.checked_duration_since(Instant::now()) {
            screen.input(left)?;
        }
        if screen.or_tell(store::is_high(&league, &score))? == Some(true)
            && let Some(name) = screen.ask("A high score. Your name?", &score.name)?
        {
            score.name = name.chars().take(MAX_NAME).collect();
            let entered = store::enter(&league, score)
                .and_then(|()| store::high_scores(|other| other == league));
            screen.or_tell(entered)?.map_or(Ok(()), |text| screen.tell("High scores", &text))?;
        }
        Ok(())
    }
}
