//! People playing: on the whole screen, or a line at a time.

mod cursor;
mod game_screen;
pub(crate) mod lines;
mod menu;
mod picture;
pub(crate) mod sitting;
pub(crate) mod store;

use std::sync::Arc;

use super::screen::Screen;
use crate::base::error::Result;
use crate::lab::Lab;
use sitting::Sitting;

/// Plays `first` if there is one, and then whatever is chosen in the menu.
pub(crate) fn on_screen(lab: &Arc<Lab>, mut first: Option<Sitting>) -> Result<()> {
    let mut screen = Screen::take()?;
    let mut menu = menu::Menu::new(lab, first.as_deref());
    while let Some(round) =
        first.take().map_or_else(|| menu.run(&mut screen), |round| Ok(Some(round)))?
    {
        game_screen::play(round, &mut screen)?;
    }
    Ok(())
}
