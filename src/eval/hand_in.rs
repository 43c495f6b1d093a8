//! What a teacher wants to know of a run that was handed in.

use std::path::PathBuf;

use serde::Serialize;

/// One run of a class. What cannot be read is absent.
#[derive(Clone, Debug, Default, Serialize)]
pub(crate) struct HandIn {
    /// The learner's kind.
    pub learner: Option<String>,
    /// The episodes that it trained.
    pub trained_episodes: Option<u64>,
    /// The steps that it trained.
    pub trained_steps: Option<u64>,
    /// The seed that it trained with.
    pub seed: Option<u64>,
    /// Its policy's expected return where the class is judged, if that is quick to find.
    pub exact_value: Option<f64>,
    /// A run that comes from the very same training. Files cannot say who copied, so both are marked.
    pub copy_of: Option<PathBuf>,
    /// A run with the same results and no other sign of copying, as the same seed and config give.
    pub same_result_as: Option<PathBuf>,
    /// A run whose policy is the one that this run's warm start began with.
    pub started_from: Option<PathBuf>,
    /// How the environment that it trained in differs from the one where the class is judged.
    pub other_setting: Option<String>,
}
