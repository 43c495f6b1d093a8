//! What results need to know of their environment.

use super::objective::Objective;

/// An environment as plain data.
#[derive(Clone)]
pub(crate) struct EnvInfo {
    /// Its name in the registry.
    pub kind: &'static str,
    /// Its name and settings, as a spec.
    pub spec: String,
    pub metrics: Vec<String>,
    pub is_game: bool,
    pub objective: Objective,
}
