//! Reads answers strictly, so that a field which has changed never passes for an empty one.

use corr_core::mail::Address;
use corr_core::text::clean_line;
use corr_core::{Code, Error, Result};
use jiff::Timestamp;
use jiff::civil::DateTime;
use jiff::tz::TimeZone;
use serde_json::{Value, json};

use super::VENDOR;
use super::words::tag;

/// `field` is one of this program's own words, never the server's.
pub fn changed(field: &str) -> Error {
    let message = format!("{VENDOR} gave an answer of an unexpected shape, at `{field}`");
    Error::new(Code::Provider, message).hint(
        "Microsoft may have changed this undocumented interface. Try a newer corr, or the route \
         `--provider microsoft`.",
    )
}

/// The fields of an object. Exchange leaves out some that are empty, and only those are `maybe`.
pub trait Shape {
    fn field<'a, T>(&'a self, key: &str, read: impl FnOnce(&'a Value) -> Option<T>) -> Result<T>;
    /// The one entry of a list.
    fn only(self, key: &str) -> Result<Value>;
    /// The name of the object's type, without its namespace.
    fn kind(&self) -> Result<&str> {
        self.field("__type", |kind| kind.as_str()?.strip_suffix(":#Exchange"))
    }
    /// The entry for a property of [MS-OXPROPS], unless that is not set.
    fn extended(&self, path: &Value) -> Result<Option<&Value>>;

    /// The text of such a property, by its number.
    fn tagged(&self, number: u16) -> Result<&str> {
        self.extended(&tag(number, "String"))?.map_or(Ok(""), |entry| entry.text("Value"))
    }

    /// Tells a field that is empty from one that has gone, by the `twin` that it is stored in.
    fn check_twin(&self, key: &str, twin: &Value) -> Result<()> {
        let is_empty = |entry: &Value| entry["Value"] == "" || entry["Values"] == json!([]);
        let is_set = self.extended(twin)?.is_some_and(|entry| !is_empty(entry));
        self.field(key, |value| (!is_set || !value.is_null()).then_some(()))
    }

    fn maybe<'a, T: Default>(
        &'a self,
        key: &str,
        read: impl FnOnce(&'a Value) -> Option<T>,
    ) -> Result<T> {
        self.field(key, |value| if value.is_null() { Some(T::default()) } else { read(value) })
    }

    fn text(&self, key: &str) -> Result<&str> {
        self.field(key, Value::as_str)
    }

    fn maybe_text(&self, key: &str) -> Result<&str> {
        self.maybe(key, Value::as_str)
    }

    fn flag(&self, key: &str) -> Result<bool> {
        self.field(key, Value::as_bool)
    }

    fn number(&self, key: &str) -> Result<u64> {
        self.field(key, Value::as_u64)
    }

    fn list(&self, key: &str) -> Result<&[Value]> {
        self.field(key, |list| Some(list.as_array()?.as_slice()))
    }

    fn maybe_list(&self, key: &str) -> Result<&[Value]> {
        self.maybe(key, |list| Some(list.as_array()?.as_slice()))
    }

    fn object(&self, key: &str) -> Result<&Value> {
        self.field(key, |value| value.is_object().then_some(value))
    }

    fn id(&self, key: &str) -> Result<&str> {
        self.field(key, |id| id["Id"].as_str().filter(|id| !id.is_empty()))
    }

    /// An item's version.
    fn change_key(&self) -> Result<&str> {
        self.object("ItemId")?.text("ChangeKey")
    }

    /// One without an offset is in the zone of the call, which for a read is UTC.
    fn time(&self, key: &str) -> Result<Timestamp> {
        self.field(key, |time| {
            let time = time.as_str()?;
            let in_utc = || TimeZone::UTC.to_timestamp(time.parse::<DateTime>().ok()?).ok();
            time.parse().ok().or_else(in_utc)
        })
    }

    /// Bytes in base64.
    fn bytes(&self, key: &str) -> Result<Vec<u8>> {
        self.field(key, |bytes| crate::base64(bytes.as_str()?))
    }

    /// Reads a mailbox. Exchange repeats the address where there is no name.
    fn address(&self) -> Result<Address> {
        let name = clean_line(self.text("Name")?);
        let address = clean_line(self.text("EmailAddress")?);
        Ok(Address::new(if name == address { String::new() } else { name }, address))
    }
}

impl Shape for Value {
    fn field<'a, T>(&'a self, key: &str, read: impl FnOnce(&'a Value) -> Option<T>) -> Result<T> {
        self.as_object().and_then(|_| read(&self[key])).ok_or_else(|| changed(key))
    }

    fn only(mut self, key: &str) -> Result<Value> {
        match self.get_mut(key).map(Value::take) {
            Some(Value::Array(mut all)) if all.len() == 1 => Ok(all.remove(0)),
            _ => Err(changed(key)),
        }
    }

    fn extended(&self, path: &Value) -> Result<Option<&Value>> {
        let wanted = property_name(path);
        for entry in self.maybe_list("ExtendedProperty")? {
            if Some(entry.field("ExtendedFieldURI", property_name)?) == wanted {
                return Ok(Some(entry));
            }
        }
        Ok(None)
    }
}

/// The server answers `0x007d` as `0x7d`.
fn property_name(path: &Value) -> Option<String> {
    let Some(digits) = path["PropertyTag"].as_str() else {
        let id = || path["PropertyId"].as_u64().map(|id| format!("#{id}"));
        return path["PropertyName"].as_str().map(String::from).or_else(id);
    };
    Some(u16::from_str_radix(digits.strip_prefix("0x")?, 16).ok()?.to_string())
}
