//! Reading and writing files as people really keep them.

use std::fs;

use corr_core::Code;
use corr_local::files::{read_regular, read_settings, save_new, write_private, write_together};
use tempfile::tempdir;

#[test]
fn settings_are_text_within_a_limit() {
    let dir = tempdir().unwrap();
    let path = dir.path().join("new/config.toml");
    assert_eq!(read_settings(&path, 8), Ok(None));
    write_private(&path, b"\xef\xbb\xbfa = 1").unwrap();
    assert_eq!(read_settings(&path, 8).unwrap().unwrap(), "a = 1");
    assert_eq!(read_settings(&path, 7).unwrap_err().code, Code::Limit);
    write_private(&path, b"\xff\xfea\0").unwrap();
    assert_eq!(read_settings(&path, 8).unwrap_err().code, Code::Config);
    assert_eq!(read_regular(&path, 8), Ok((path.canonicalize().unwrap(), b"\xff\xfea\0".into())));
    assert_eq!(read_regular(dir.path(), 8).unwrap_err().code, Code::Denied);
}

#[test]
fn saving_never_overwrites_or_leaves_the_folder() {
    let dir = tempdir().unwrap();
    let save = |name: &str, bytes: &[u8]| {
        let path = save_new(dir.path(), name, bytes).unwrap();
        path.strip_prefix(dir.path()).unwrap().to_str().unwrap().to_owned()
    };
    assert_eq!([save("a.pdf", b"1"), save("a.pdf", b"2")], ["a.pdf", "a (2).pdf"]);
    assert_eq!([save(".rc", b""), save(".rc", b"")], [".rc", ".rc (2)"]);
    assert_eq!(fs::read(dir.path().join("a.pdf")).unwrap(), b"1");
    for name in ["", ".", "..", "../a", "a/b", "a/", "/a", "a\0b"] {
        assert!(save_new(dir.path(), name, b"").is_err(), "{name:?}");
    }
    assert_eq!(fs::read_dir(dir.path()).unwrap().count(), 4);
    let long = format!("{}.txt", "é".repeat(200));
    assert!(save(&long, b"").ends_with("é.txt") && save(&long, b"").ends_with("é (2).txt"));
}

#[cfg(unix)]
mod unix {
    use std::os::unix::fs::{MetadataExt, PermissionsExt, chown, symlink};
    use std::path::Path;
    use std::process::Command;

    use corr_local::Home;
    use corr_local::files::{create_private, private_dir};

    use super::*;

    fn mode(path: &Path) -> u32 {
        path.metadata().unwrap().mode() & 0o777
    }

    fn chmod(path: &Path, mode: u32) {
        fs::set_permissions(path, fs::Permissions::from_mode(mode)).unwrap();
    }

    #[test]
    fn linked_dotfiles_stay_linked() {
        let dir = tempdir().unwrap();
        let (link, target) = (dir.path().join("config.toml"), dir.path().join("dotfile"));
        symlink("dotfile", &link).unwrap();
        assert_eq!(read_settings(&link, 9).unwrap_err().code, Code::NotFound);
        write_private(&link, b"new").unwrap();
        assert!(link.is_symlink());
        assert_eq!(mode(&target), 0o600);
        assert_eq!(read_settings(&link, 9).unwrap().unwrap(), "new");
        assert_eq!(read_regular(&link, 9).unwrap().0, target.canonicalize().unwrap());
    }

    #[test]
    fn settings_that_others_control_are_refused() {
        let dir = tempdir().unwrap();
        let path = dir.path().join("policy.toml");
        write_private(&path, b"").unwrap();
        chmod(&path, 0o666);
        assert_eq!(read_settings(&path, 9).unwrap_err().code, Code::Denied);
        chmod(&path, 0o664);
        assert!(read_settings(&path, 9).is_ok());
        // Only root can give a file away.
        if chown(&path, Some(54_321), None).is_ok() {
            assert!(read_settings(&path, 9).unwrap_err().message.contains("another user"));
        }
    }

    #[test]
    fn private_places_are_no_links_and_closed_to_others() {
        let dir = tempdir().unwrap();
        chmod(dir.path(), 0o755);
        let home = Home::at(dir.path());
        home.create().unwrap();
        assert_eq!((mode(&home.config), mode(&home.state)), (0o755, 0o700));
        assert!(private_dir(dir.path()).unwrap_err().hint.unwrap().contains("chmod"));

        let (database, link) = (home.state.join("db"), home.state.join("link"));
        symlink(&database, &link).unwrap();
        assert_eq!(create_private(&link).unwrap_err().code, Code::Denied);
        assert_eq!(save_new(&home.state, "link", b"x"), Ok(home.state.join("link (2)")));
        assert!(!database.exists());
        create_private(&database).unwrap();
        fs::write(&database, "rows").unwrap();
        create_private(&database).unwrap();
        assert_eq!((mode(&database), fs::read(&database).unwrap()), (0o600, b"rows".into()));
    }

    #[test]
    fn only_stored_files_are_read() {
        let dir = tempdir().unwrap();
        let (fifo, link) = (dir.path().join("fifo"), dir.path().join("notes.txt"));
        assert!(Command::new("mkfifo").arg(&fifo).status().unwrap().success());
        symlink("/proc/self/status", &link).unwrap();
        let others = ["/dev/null", "/sys/devices/system/cpu/online"].map(Into::into);
        for path in [fifo, link].iter().chain(&others).filter(|path| path.exists()) {
            assert_eq!(read_regular(path, 1 << 20).unwrap_err().code, Code::Denied, "{path:?}");
        }
    }
}

#[test]
fn files_that_are_written_together_stay_as_they_were_if_one_cannot_be() {
    let dir = tempdir().unwrap();
    let (first, second) = (dir.path().join("first"), dir.path().join("second"));
    write_together(&[(&first, b"old"), (&second, b"old")]).unwrap();
    assert!(write_together(&[(&first, b"new"), (&second.join("in"), b"new")]).is_err());
    assert_eq!(fs::read(first).unwrap(), b"old");
    assert_eq!(fs::read_dir(dir.path()).unwrap().count(), 2);
}
