//! The package managers whose files are theirs alone, each known by its own layout and records.

use std::path::Path;

use corr_local::files;
use serde::Serialize;

use crate::layout::{PACKAGE, Release, Repository, WINGET_ID};

const RECORD_BYTES: usize = 4 << 20;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Manager {
    Homebrew,
    Scoop,
    WinGet,
    Apt,
    Dnf,
    Cargo,
    Mcpb,
    /// Nothing claims it, and no receipt covers it.
    Unknown,
}

impl Manager {
    /// Who installed `executable`, a path with no link in it.
    pub(super) fn of(executable: &Path) -> Option<Self> {
        let folders: Vec<_> = executable.ancestors().skip(1).collect();
        let is_below = |outer: &str, inner: &str| {
            let is =
                |path: &Path, name| path.file_name().is_some_and(|n| n.eq_ignore_ascii_case(name));
            folders.windows(2).any(|pair| is(pair[1], outer) && is(pair[0], inner))
        };
        let says = |folder: &Path, file, text: &str| {
            files::read_regular(&folder.join(file), RECORD_BYTES)
                .is_ok_and(|(_, bytes)| String::from_utf8_lossy(&bytes).contains(text))
        };
        let above = |bin: &str| {
            folders.first().filter(|folder| folder.ends_with(bin))?;
            folders.get(Path::new(bin).components().count()).copied()
        };
        let system_has =
            |record: &str| above("usr/bin").is_some_and(|root| root.join(record).exists());
        if is_below("Cellar", PACKAGE) {
            Some(Self::Homebrew)
        } else if is_below("apps", PACKAGE) && executable.with_file_name("install.json").exists() {
            Some(Self::Scoop)
        } else if is_below("WinGet", "Packages") {
            Some(Self::WinGet)
        } else if system_has(&format!("var/lib/dpkg/info/{PACKAGE}.list")) {
            Some(Self::Apt)
        } else if system_has("var/lib/rpm") || system_has("usr/lib/sysimage/rpm") {
            Some(Self::Dnf)
        } else if above("bin")
            .is_some_and(|root| says(root, ".crates.toml", &format!("\"{PACKAGE} ")))
        {
            Some(Self::Cargo)
        } else {
            let is_bundle = |folder: &&Path| says(folder, "manifest.json", "\"mcp_config\"");
            folders.iter().take(4).any(is_bundle).then_some(Self::Mcpb)
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Homebrew => "Homebrew",
            Self::Scoop => "Scoop",
            Self::WinGet => "WinGet",
            Self::Apt => "apt",
            Self::Dnf => "dnf",
            Self::Cargo => "cargo",
            Self::Mcpb => "an agent host, from an MCPB bundle",
            Self::Unknown => "something other than its installer",
        }
    }

    /// How its user updates, to `release` if that is known.
    pub(crate) fn advice(self, repository: &Repository, release: Option<&Release>) -> String {
        let url = repository.url();
        let page = release.map_or("latest".into(), |release| format!("tag/{}", release.tag()));
        let get = |what| format!("Download the {what} from {url}/releases/{page}");
        match self {
            Self::Homebrew => format!("Run `brew upgrade {PACKAGE}`."),
            Self::Scoop => format!("Run `scoop update {PACKAGE}`."),
            Self::WinGet => format!("Run `winget upgrade --id {WINGET_ID}`."),
            Self::Apt => format!("{} and run `sudo apt install ./{PACKAGE}_*.deb`.", get("deb")),
            Self::Dnf => format!("{} and run `sudo dnf upgrade ./{PACKAGE}-*.rpm`.", get("rpm")),
            Self::Cargo => {
                let tag = release.map(|release| format!(" --tag {}", release.tag()));
                format!(
                    "Run `cargo install --locked --git {url}{} {PACKAGE}`.",
                    tag.unwrap_or_default()
                )
            }
            Self::Mcpb => format!("{} and open it with that host.", get(".mcpb file")),
            Self::Unknown => format!(
                "Update it the way it was installed, or use the installer at {url}/releases/{page}."
            ),
        }
    }
}
