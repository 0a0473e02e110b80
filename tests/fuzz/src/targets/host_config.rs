//! An entry that goes into an agent host's settings can be read there and taken out again, which
//! gives back every byte. The first byte chooses the format and the kind of entry.

use corr_editor::{Document, Format, Step};
use serde_json::{Value, json};

pub(super) fn seeds() -> Vec<Vec<u8>> {
    let texts = [
        "",
        "{\"s\": {\r\n \"a\": 1, // b, c \r\n \"z\": [null, true, \"\\u00e9\"], /* , */\r\n}}",
        "\u{feff}{\n\t\"s\": [{\"name\": \"a\"}],\n\t\"t\": {}\n}\n",
        "{\"s\": {\"corr\": {\"old\": 1.5}, \"b\": {}}}",
        "# c\na = 1\n[s] # d\nb.c = 'x'\n[s.z]\nargs = [\n1,\n]\n[t]\nu = \"\"\"\nv\"\"\"\n",
        "s = { a.b = 1, corr = {} }\nwhen = 2027-01-04\n",
        "[[s]]\nname = 'a'\n[s.env]\nb = 1\n\n[[s]]\nname = \"corr\"\n",
        "---\na: &x {b: 1}\ns: # é\n  a:\n    - *x\n  b: |+\n    t\n\n# z\n...\n",
        "s:\n- name: a\n  args: [1, 'b']\n- name: corr\nz: !!str ~\n? k\n: >-\n  v\n",
    ];
    super::with_choices(6, &texts)
}

pub(super) fn check(input: &[u8]) {
    let Some((choice, Ok(before))) = input.split_first().map(|(a, b)| (a, str::from_utf8(b)))
    else {
        return;
    };
    let format = [Format::Json, Format::Toml, Format::Yaml][usize::from(choice % 3)];
    let path =
        [Step::Key("s"), if choice % 2 == 0 { Step::Key("corr") } else { Step::Named("corr") }];
    let entry = json!({"name": "corr", "command": "C:\\a \"b\"\\corr", "args": ["mcp", "serve"]});
    let Ok(document) = Document::parse(format, before) else { return };
    let read = |text: &str| Document::parse(format, text).unwrap().get(&path).unwrap();

    if let Ok((after, scaffold)) = document.insert(&path, &entry) {
        assert_eq!(read(&after).as_ref(), Some(&entry));
        assert!(!is_strict(format, before) || is_strict(format, &after), "{after:?}");
        let removed = Document::parse(format, &after).unwrap().remove(&path, Some(&scaffold));
        assert_eq!(removed.as_deref(), Ok(before), "{after:?}");
    } else if let Ok(after) = document.set(&path, &entry) {
        assert_eq!(read(&after), Some(entry));
    }
    if let Ok(after) = document.remove(&path, None) {
        assert_eq!(read(&after), None);
        assert!(!is_strict(format, before) || is_strict(format, &after), "{after:?}");
    }
}

/// Whether a host that allows no comment or trailing comma would read it.
fn is_strict(format: Format, text: &str) -> bool {
    format == Format::Json && serde_json::from_str::<Value>(text).is_ok()
}
