//! The pieces that calls are made of. People's text is only ever a JSON string in them.

use serde_json::{Map, Value, json};

/// The server's reader needs the type first.
pub fn typed(kind: &str, fields: Value) -> Value {
    let mut all = Map::from_iter([("__type".into(), format!("{kind}:#Exchange").into())]);
    if let Value::Object(fields) = fields {
        all.extend(fields);
    }
    all.into()
}

pub fn item(id: &str) -> Value {
    typed("ItemId", json!({ "Id": id }))
}

/// An item as long as nobody has changed it.
pub fn version(id: &str, change_key: &str) -> Value {
    typed("ItemId", json!({ "Id": id, "ChangeKey": change_key }))
}

pub fn folder(id: &str) -> Value {
    typed("FolderId", json!({ "Id": id }))
}

pub fn well_known(name: &'static str) -> Value {
    typed("DistinguishedFolderId", json!({ "Id": name }))
}

/// A folder as the place where something goes.
pub fn target(folder: &Value) -> Value {
    typed("TargetFolderId", json!({ "BaseFolderId": folder }))
}

pub fn property(uri: &'static str) -> Value {
    typed("PropertyUri", json!({ "FieldURI": uri }))
}

/// The properties that a text names, with spaces between them.
pub fn properties(uris: &'static str) -> impl Iterator<Item = Value> {
    uris.split_whitespace().map(property)
}

/// A property of [MS-OXPROPS] for which EWS has no name.
pub fn tag(number: u16, kind: &'static str) -> Value {
    let path = json!({ "PropertyTag": format!("{number:#06x}"), "PropertyType": kind });
    typed("ExtendedPropertyUri", path)
}

/// A property that has a name in place of a number.
pub fn named(name: &'static str, kind: &'static str) -> Value {
    let path = json!({
        "DistinguishedPropertySetId": "PublicStrings", "PropertyName": name, "PropertyType": kind,
    });
    typed("ExtendedPropertyUri", path)
}

/// A property that has a number within a `set`.
pub fn numbered(set: &'static str, id: u16, kind: &'static str) -> Value {
    let path = json!({ "DistinguishedPropertySetId": set, "PropertyId": id, "PropertyType": kind });
    typed("ExtendedPropertyUri", path)
}

/// The value of `ExtendedProperty` that sets one.
pub fn extended(path: &Value, value: &str) -> Value {
    json!([typed("ExtendedPropertyType", json!({ "ExtendedFieldURI": path, "Value": value }))])
}

/// Asks for these properties of an `Item` or a `Folder`, and for no others but its id.
pub fn shape(of: &'static str, properties: impl IntoIterator<Item = Value>) -> Value {
    let properties: Vec<_> = properties.into_iter().collect();
    let fields = json!({ "BaseShape": "IdOnly", "AdditionalProperties": properties });
    typed(&format!("{of}ResponseShape"), fields)
}

pub fn page(offset: usize, most: usize) -> Value {
    let fields = json!({ "BasePoint": "Beginning", "Offset": offset, "MaxEntriesReturned": most });
    typed("IndexedPageView", fields)
}

/// The body of `FindItem`, which answers for each folder apart.
pub fn finding(folders: &[&str], shape: &Value, page: &Value, test: Option<&Value>) -> Value {
    let folders: Vec<_> = folders.iter().map(|id| folder(id)).collect();
    let mut body = json!({
        "ItemShape": shape, "ParentFolderIds": folders, "Traversal": "Shallow", "Paging": page,
    });
    if let Some(test) = test {
        body["Restriction"] = typed("RestrictionType", json!({ "Item": test }));
    }
    body
}

/// A test such as `IsEqualTo`.
pub fn compare(path: &Value, test: &'static str, value: &str) -> Value {
    let constant = typed("Constant", json!({ "Value": value }));
    let operand = typed("FieldURIOrConstantType", json!({ "Item": constant }));
    typed(test, json!({ "Item": path, "FieldURIOrConstant": operand }))
}

/// `And` or `Or`, over at least one test.
pub fn joined(how: &'static str, tests: impl IntoIterator<Item = Value>) -> Value {
    match <[Value; 1]>::try_from(Vec::from_iter(tests)) {
        Ok([only]) => only,
        Err(tests) => typed(how, json!({ "Items": tests })),
    }
}

/// Sets one field of an item of this `kind` or, to null or an empty list, removes it.
pub fn update(kind: &'static str, path: &Value, name: &'static str, value: &Value) -> Value {
    if value.is_null() || value.as_array().is_some_and(Vec::is_empty) {
        return typed("DeleteItemField", json!({ "Path": path }));
    }
    typed("SetItemField", json!({ "Path": path, "Item": typed(kind, json!({ name: value })) }))
}

/// The body of `UpdateItem`, for versions of items and the updates of each. `tells` is whom a
/// change to an event is mailed to. Marking a message as read sends no receipt.
pub fn updating(changes: impl IntoIterator<Item = (Value, Vec<Value>)>, tells: &str) -> Value {
    let change = |(id, updates)| typed("ItemChange", json!({ "ItemId": id, "Updates": updates }));
    json!({
        "ItemChanges": changes.into_iter().map(change).collect::<Value>(),
        "ConflictResolution": "NeverOverwrite",
        "MessageDisposition": "SaveOnly",
        "SendCalendarInvitationsOrCancellations": tells,
        "SuppressReadReceipts": true,
    })
}

/// The body of `CreateFolder`.
pub fn new_folder(parent: &Value, kind: &'static str, class: &'static str, name: &str) -> Value {
    let folder = typed(kind, json!({ "FolderClass": class, "DisplayName": name }));
    json!({ "ParentFolderId": target(parent), "Folders": [folder] })
}
