//! What the chat suite leaves out: each service's transport, its quirks, and faults during a write.

mod caps;
mod changes;
mod faults;
mod self_hosted;
mod slack;
mod speed;
mod teams;
mod teams_files;
mod text;

use corr_test_support::vendors::Seen;

use crate::chat::fixture::Workspace;

impl Workspace {
    /// The next command starts with nothing in memory.
    fn restart(&self) {
        self.corr.run(&["daemon", "stop"]).expect(0);
    }

    /// The requests since the last call whose line holds `part`.
    fn asked(&self, part: &str) -> Vec<Seen> {
        self.vendors.take_requests().into_iter().filter(|seen| seen.line.contains(part)).collect()
    }
}
