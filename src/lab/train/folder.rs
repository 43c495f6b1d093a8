//! What a run leaves in its folder, beside its logs and its policy.

use std::path::Path;

use crate::base::error::Result;
use crate::base::files;
use crate::lab::plan::Keep;
use crate::store::checkpoint::Standing;
use crate::store::{self, CHECKPOINT_FILE, CONFIG_FILE};

pub(super) fn write_config(
    folder: &Path,
    config: &str,
    standing: &Standing,
    remark: &str,
) -> Result<()> {
    let heading = match standing.threads {
        _ if standing.steered => {
            "# The last settings of this run. They were changed as it trained, so no run repeats it.\n"
        }
        1 => "# Every setting of this run. `icelab train` on this file repeats it.\n",
        _ => {
            "# Every setting of this run. It used several threads, so no run repeats it exactly.\n"
        }
    };
    files::write_whole(&folder.join(CONFIG_FILE), &[heading, remark, config].map(str::as_bytes))
}

/// Removes what a finished run is not to keep, and says whether its policy is left.
pub(super) fn prune(folder: &Path, keep: Keep) -> Result<bool> {
    if keep != Keep::Everything {
        files::remove(&folder.join(CHECKPOINT_FILE))?;
    }
    if keep == Keep::Curves {
        store::remove_policies(folder)?;
    }
    Ok(keep != Keep::Curves)
}
