//! A change to valid settings means exactly that change, and keeps the person's comments.
//!
//! The first byte chooses the change. The configuration follows, then a NUL and the policy.

use std::fs;
use std::sync::LazyLock;

use corr_core::Code;
use corr_core::config::AccountConfig;
use corr_core::host::{Settings, SettingsChange};
use corr_local::{Home, files};
use tempfile::TempDir;

use crate::settings::Texts;

const NEW: &str = "new.one";
static FOLDER: LazyLock<TempDir> = LazyLock::new(|| TempDir::new().unwrap());

pub(super) fn seeds() -> Vec<Vec<u8>> {
    let texts = [
        "# mine\nversion = 1 # old\n\n# job\n[accounts.a] # x\naddress = \"Ro <r@example.org>\"\n\
         secret = { keyring = \"k\" } # y\n[accounts.a.mail]\nimap = \"imaps://m.example.org\"\n\
         \0version = 1\n[operations]\n\"mail.trash\" = \"ask\"\n# rules\n[accounts.a]\n\
         # off\nchat = false # for now\nrecipients = [\"@example.org\"]\n",
        "version = 2\r\n[accounts]\r\n# one\r\na = { address = 'a@example.org', vdir = '/v' } # z\r\n\
         # two\r\nb.address = 'b@example.org'\r\nb.mail.maildir = '/m'\r\n\0# none\n",
        "version = 3\n# top\naccounts.a.address = 'a@example.org'\naccounts.a.hosted = {\n\
         provider = 'microsoft', services = ['mail'], # w\n\
         client_id = '11111111-2222-3333-4444-555555555555' }\n\
         \0version = 1\naccounts = { a = { preset = 'read-only' } } # v\n",
        "\u{feff}version = 2\naccounts = { a = { address = 'a@example.org', vdir = '/v' } }\0#",
        "# empty\n\0#",
    ];
    super::with_choices(6, &texts)
}

pub(super) fn check(input: &[u8]) {
    let Some((choice, texts)) = input.split_first() else { return };
    let home = Home::at(FOLDER.path());
    let paths = [home.config_file(), home.policy_file()];
    let parts = texts.splitn(2, |byte| *byte == 0).chain([&b"#"[..]]);
    for (path, text) in paths.iter().zip(parts) {
        files::write_private(path, text).unwrap();
    }
    let Ok(texts) = Texts::read(&home) else { return };
    let mut expected = match texts.parse(&home) {
        Ok(settings) => settings,
        Err(error) => return assert!(error.code == Code::Config && error.hint.is_some()),
    };
    let Some(change) = change(*choice, &mut expected) else { return };
    let changed = match texts.changed(&home, &change) {
        Ok(changed) => changed,
        Err(error) => return assert_eq!(error.code, Code::Conflict, "{error}"),
    };
    let mut found = changed.parse(&home).unwrap();
    assert_eq!(found.config.accounts, expected.config.accounts);
    for settings in [&mut found, &mut expected] {
        settings.policy.version = 1;
    }
    assert_eq!(found.policy, expected.policy);

    let comments = || paths.iter().map(|path| fs::read(path).unwrap()).map(|it| hashes(&it)).sum();
    let before: usize = comments();
    changed.write(&home, &texts).unwrap();
    if !matches!(
        change,
        SettingsChange::RemoveAccount { .. } | SettingsChange::Chat { is_enabled: false, .. }
    ) {
        assert_eq!(comments(), before, "a comment was lost or doubled");
    }
}

/// How many comments a file has, as its parser sees them.
fn hashes(bytes: &[u8]) -> usize {
    let text = String::from_utf8_lossy(bytes);
    let is_comment = |(at, _): &(usize, &str)| {
        // What follows the start of a comment on its line does not matter.
        let end = text[*at..].find(['\r', '\n']).map_or(text.len(), |end| at + end);
        let value = |text: &str| toml_edit::de::from_str::<serde_json::Value>(text).ok();
        value(&[&text[..*at], &text[end..]].concat()) == value(&text)
    };
    text.match_indices('#').filter(is_comment).count()
}

/// The chosen change, which is also made to `settings`.
fn change(choice: u8, settings: &mut Settings) -> Option<SettingsChange> {
    let (accounts, rules) = (&mut settings.config.accounts, &mut settings.policy.accounts);
    if choice.is_multiple_of(6) {
        let mut account = AccountConfig { address: "n@example.org".into(), ..Default::default() };
        (account.mail.maildir, account.vdir) = (Some("/mail".into()), Some("/dates".into()));
        accounts.insert(NEW.into(), account.clone());
        return Some(SettingsChange::AddAccount { name: NEW.into(), account: account.into() });
    }
    let name = accounts.keys().next()?.clone();
    Some(match choice % 6 {
        1 => {
            let account = accounts.remove(&name)?;
            accounts.insert(NEW.into(), AccountConfig { id: Some(account.id(&name)), ..account });
            if let Some(section) = rules.remove(&name) {
                rules.insert(NEW.into(), section);
            }
            SettingsChange::RenameAccount { from: name, to: NEW.into() }
        }
        2 => {
            accounts.remove(&name);
            rules.remove(&name);
            SettingsChange::RemoveAccount { name }
        }
        3 => {
            let account = accounts.get_mut(&name)?;
            (account.caldav.is_none() && account.carddav.is_none()).then_some(())?;
            account.vdir = Some("/elsewhere".into());
            settings.config.check().ok()?;
            let account = settings.config.accounts[&name].clone().into();
            SettingsChange::Connect { name, account }
        }
        4 => {
            rules.entry(name.clone()).or_default().chat = true;
            SettingsChange::Chat { name, is_enabled: true }
        }
        _ => {
            rules.entry(name.clone()).and_modify(|section| section.chat = false);
            SettingsChange::Chat { name, is_enabled: false }
        }
    })
}
