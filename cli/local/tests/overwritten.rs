//! No secret is left in memory that was freed. An allocator looks at each block as it comes back.
#![cfg(unix)]
#![expect(unsafe_code, reason = "only an allocator sees memory as it is freed")]

use std::alloc::{GlobalAlloc, Layout, System};
use std::hint::black_box;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

use corr_core::route::SecretSource;
use corr_local::secrets::{Handle, Kind, Secret};
use secrecy::ExposeSecret;

const PASSWORD: &str = "correct-horse-battery-staple";

static FREED_WITH_PASSWORD: AtomicUsize = AtomicUsize::new(0);

/// The provided `realloc` always moves, so a buffer that grows is seen too.
struct Watchful;

#[global_allocator]
static ALLOCATOR: Watchful = Watchful;

// SAFETY: the system's allocator does the work, and a block is read only while it is still ours.
unsafe impl GlobalAlloc for Watchful {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        unsafe { System.alloc_zeroed(layout) }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        let bytes = unsafe { std::slice::from_raw_parts(block, layout.size()) };
        if bytes.windows(PASSWORD.len()).any(|part| part == PASSWORD.as_bytes()) {
            FREED_WITH_PASSWORD.fetch_add(1, SeqCst);
        }
        unsafe { System.dealloc(block, layout) }
    }
}

#[tokio::test]
async fn a_commands_secret_is_overwritten_before_it_is_freed() {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, PASSWORD).unwrap();
    let script = format!("cat '{}'; echo; echo notes", file.path().display());
    let handle = Handle::Command(["/bin/sh", "-c", &script].map(Into::into).into());
    for kind in [Kind::Password, Kind::Token] {
        let secret = Secret::of(kind, "work", handle.clone());
        assert_eq!(secret.reveal().await.unwrap().expose_secret(), PASSWORD);
        secret.refused();
        assert_eq!(secret.reveal().await.unwrap().expose_secret(), PASSWORD);
    }
    assert_eq!(FREED_WITH_PASSWORD.load(SeqCst), 0);

    drop(black_box(PASSWORD.to_owned()));
    assert_eq!(FREED_WITH_PASSWORD.load(SeqCst), 1, "a plain copy must be noticed");
}
