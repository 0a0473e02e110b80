//! Mail, in terms that fit every provider. [`ports`] is what a provider implements.

mod address;
mod folder;
pub mod index;
mod message;
mod outgoing;
pub mod ports;
pub mod sieve;

pub use address::Address;
pub use folder::{Counts, Folder, FolderKey, Refiling, Role};
pub use message::{Attachment, Content, File, Headers, Locator, Mark, Marks, Position, Summary};
pub use outgoing::{Body, Envelope, Outgoing};
