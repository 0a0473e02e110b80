//! Lets one scan or purge at a time change a staging. Only the daemon ever does, so no lock file is
//! needed, and none can be left behind.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::Duration;

use corr_core::{Code, Error, Result};
use parking_lot::{Condvar, Mutex};

/// Long enough for a scan that was just interrupted to notice.
const PATIENCE: Duration = Duration::from_secs(10);

/// Each claimed staging, with the import that is being scanned into it.
type Claims = BTreeMap<PathBuf, Option<String>>;

static CLAIMS: Mutex<Claims> = Mutex::new(BTreeMap::new());
static RELEASED: Condvar = Condvar::new();

pub(crate) struct Claim {
    pub(super) root: PathBuf,
}

impl Claim {
    pub(crate) fn take(root: &Path) -> Result<Self> {
        let mut all = CLAIMS.lock();
        RELEASED.wait_while_for(&mut all, |all| all.contains_key(root), PATIENCE);
        if all.contains_key(root) {
            return Err(Error::new(Code::Conflict, "an import into this account is running")
                .hint("Wait for it, or interrupt it with Ctrl-C."));
        }
        all.insert(root.to_owned(), None);
        Ok(Self { root: root.to_owned() })
    }

    pub(super) fn runs(&self, import: &str) {
        CLAIMS.lock().insert(self.root.clone(), Some(import.to_owned()));
    }

    pub(super) fn running(root: &Path) -> Option<String> {
        CLAIMS.lock().get(root)?.clone()
    }
}

impl Drop for Claim {
    fn drop(&mut self) {
        CLAIMS.lock().remove(&self.root);
        RELEASED.notify_all();
    }
}
