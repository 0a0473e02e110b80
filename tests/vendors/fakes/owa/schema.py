"""Every type that a call may hold. A field that ends in `?` may be left out.

A field's rule is a Python type, a set of values, a list of one rule, or the names of types.
"""

PATH = "PropertyUri ExtendedPropertyUri"
FOLDER = "FolderId DistinguishedFolderId"
COMPARISONS = "IsEqualTo IsGreaterThan IsGreaterThanOrEqualTo IsLessThan"
TEST = f"And Or Not Exists Contains {COMPARISONS}"
REPLIES = "AcceptItem TentativelyAcceptItem DeclineItem"
PATTERNS = "Daily Weekly AbsoluteMonthly RelativeMonthly AbsoluteYearly RelativeYearly"
TOLD = {"SendToNone", "SendToAllAndSaveCopy"}
INDEX = {"First", "Second", "Third", "Fourth", "Last"}
SHAPE = {"BaseShape": {"IdOnly"}, "AdditionalProperties": [PATH]}
EVENT = {
    "Subject": str,
    "Body": "BodyContentType",
    "Location": "EnhancedLocation",
    "FreeBusyType": {"Free", "Busy"},
    "Recurrence": "RecurrenceType",
    "Categories": [str],
    "ReminderMinutesBeforeStart": int,
    "OnlineMeetingProvider": {"TeamsForBusiness"},
    "ExtendedProperty": ["ExtendedPropertyType"],
    **dict.fromkeys(["Start", "End", "StartTimeZoneId", "EndTimeZoneId"], str),
    **dict.fromkeys(["Importance", "Sensitivity"], str),
    **dict.fromkeys(["IsAllDayEvent", "ReminderIsSet", "IsOnlineMeeting"], bool),
    "IsResponseRequested": bool,
    **{name: ["AttendeeType"] for name in ("RequiredAttendees", "OptionalAttendees")},
}
TYPES = {
    "JsonRequestHeaders": {
        "RequestServerVersion": {"Exchange2013", "V2017_08_18"},
        "TimeZoneContext": "TimeZoneContext",
    },
    "TimeZoneContext": {"TimeZoneDefinition": "TimeZoneDefinitionType"},
    "TimeZoneDefinitionType": {"Id": str},
    "ItemId": {"Id": str, "ChangeKey?": str},
    **{name: {"Id": str} for name in (*FOLDER.split(), "RequestAttachmentId")},
    "TargetFolderId": {"BaseFolderId": FOLDER},
    "PropertyUri": {"FieldURI": str},
    "ExtendedPropertyUri": {
        "PropertyType": {"String", "Integer", "Boolean", "Binary", "StringArray"},
        "PropertyTag?": str,
        "DistinguishedPropertySetId?": {"PublicStrings", "Meeting", "Appointment"},
        "PropertyName?": str,
        "PropertyId?": int,
    },
    "ExtendedPropertyType": {"ExtendedFieldURI": "ExtendedPropertyUri", "Value": str},
    "FolderResponseShape": SHAPE,
    "ItemResponseShape": SHAPE | {"IncludeMimeContent?": bool, "BodyType?": {"Best"}},
    "AttachmentResponseShape": {"IncludeMimeContent": bool},
    "IndexedPageView": {"BasePoint": {"Beginning"}, "Offset": int, "MaxEntriesReturned": int},
    "SortResults": {"Order": {"Descending"}, "Path": PATH},
    "RestrictionType": {"Item": TEST},
    "And": {"Items": [TEST]},
    "Or": {"Items": [TEST]},
    "Not": {"Item": TEST},
    "Exists": {"Item": PATH},
    "Contains": {
        "Item": PATH,
        "Constant": "Constant",
        "ContainmentMode": {"Substring"},
        "ContainmentComparison": {"IgnoreCase"},
    },
    **{
        name: {"Item": PATH, "FieldURIOrConstant": "FieldURIOrConstantType"}
        for name in COMPARISONS.split()
    },
    "FieldURIOrConstantType": {"Item": "Constant"},
    "Constant": {"Value": str},
    "Folder": {"DisplayName": str, "FolderClass?": {"IPF.Note"}},
    "CalendarFolder": {"DisplayName": str, "FolderClass": {"IPF.Appointment"}},
    "FolderChange": {"FolderId": "FolderId", "Updates": ["SetFolderField"]},
    "SetFolderField": {"Path": PATH, "Folder": "Folder"},
    "ItemChange": {"ItemId": "ItemId", "Updates": ["SetItemField DeleteItemField"]},
    "SetItemField": {"Path": PATH, "Item": "Message CalendarItem"},
    "DeleteItemField": {"Path": PATH},
    "Message": {
        "MimeContent?": "MimeContentType",
        "IsRead?": bool,
        "Flag?": "FlagType",
        "Categories?": [str],
        "ExtendedProperty?": ["ExtendedPropertyType"],
    },
    "MimeContentType": {"CharacterSet": {"UTF-8"}, "Value": str},
    "FlagType": {"FlagStatus": {"Flagged", "NotFlagged"}},
    "CalendarItem": {f"{name}?": rule for name, rule in EVENT.items()},
    "BodyContentType": {"BodyType": {"Text", "HTML"}, "Value": str},
    "EnhancedLocation": {"DisplayName": str},
    "AttendeeType": {"Mailbox": "EmailAddress"},
    "EmailAddress": {"Name?": str, "EmailAddress?": str, "RoutingType?": {"SMTP"}, "Address?": str},
    "RecurrenceType": {
        "RecurrencePattern": " ".join(f"{name}Recurrence" for name in PATTERNS.split()),
        "RecurrenceRange": "NoEndRecurrence NumberedRecurrence EndDateRecurrence",
    },
    "DailyRecurrence": {"Interval": int},
    "WeeklyRecurrence": {"Interval": int, "DaysOfWeek": str, "FirstDayOfWeek": str},
    "AbsoluteMonthlyRecurrence": {"Interval": int, "DayOfMonth": int},
    "RelativeMonthlyRecurrence": {"Interval": int, "DaysOfWeek": str, "DayOfWeekIndex": INDEX},
    "AbsoluteYearlyRecurrence": {"Month": str, "DayOfMonth": int},
    "RelativeYearlyRecurrence": {"Month": str, "DaysOfWeek": str, "DayOfWeekIndex": INDEX},
    "NoEndRecurrence": {"StartDate": str},
    "NumberedRecurrence": {"StartDate": str, "NumberOfOccurrences": int},
    "EndDateRecurrence": {"StartDate": str, "EndDate": str},
    **{name: {"ReferenceItemId": "ItemId", "Body?": "BodyContentType"} for name in REPLIES.split()},
    "CancelCalendarItem": {"ReferenceItemId": "ItemId", "NewBodyContent": "BodyContentType"},
    "MailboxData": {"Email": "EmailAddress"},
    "FreeBusyViewOptions": {
        "MergedFreeBusyIntervalInMinutes": int,
        "RequestedView": {"DetailedMerged"},
        "TimeWindow": "Duration",
    },
    "Duration": {"StartTime": str, "EndTime": str},
}
REQUESTS = {
    "FindFolder": {
        "FolderShape": "FolderResponseShape",
        "ParentFolderIds": [FOLDER],
        "Traversal": {"Deep"},
        "Paging": "IndexedPageView",
    },
    "GetFolder": {"FolderShape": "FolderResponseShape", "FolderIds": [FOLDER]},
    "CreateFolder": {"ParentFolderId": "TargetFolderId", "Folders": ["Folder CalendarFolder"]},
    "UpdateFolder": {"FolderChanges": ["FolderChange"]},
    "MoveFolder": {"FolderIds": [FOLDER], "ToFolderId": "TargetFolderId"},
    "DeleteFolder": {"FolderIds": [FOLDER], "DeleteType": {"SoftDelete"}},
    "FindItem": {
        "ItemShape": "ItemResponseShape",
        "ParentFolderIds": [FOLDER],
        "Traversal": {"Shallow"},
        "Paging": "IndexedPageView",
        "Restriction?": "RestrictionType",
        "SortOrder?": ["SortResults"],
    },
    "GetItem": {"ItemShape": "ItemResponseShape", "ItemIds": ["ItemId"]},
    "GetAttachment": {
        "AttachmentShape": "AttachmentResponseShape",
        "AttachmentIds": ["RequestAttachmentId"],
    },
    "CreateItem": {
        "Items": [f"Message CancelCalendarItem {REPLIES}"],
        "MessageDisposition": {"SaveOnly", "SendAndSaveCopy"},
        "SavedItemFolderId?": "TargetFolderId",
    },
    "UpdateItem": {
        "ItemChanges": ["ItemChange"],
        "ConflictResolution": {"NeverOverwrite"},
        "MessageDisposition": {"SaveOnly"},
        "SendCalendarInvitationsOrCancellations": TOLD | {"SendToChangedAndSaveCopy"},
        "SuppressReadReceipts": {True},
    },
    "MoveItem": {"ItemIds": ["ItemId"], "ToFolderId": "TargetFolderId", "ReturnNewItemIds": {True}},
    "DeleteItem": {
        "ItemIds": ["ItemId"],
        "DeleteType": {"HardDelete", "MoveToDeletedItems"},
        "SuppressReadReceipts?": {True},
        "SendMeetingCancellations?": TOLD,
    },
    "GetCalendarView": {"CalendarId": "TargetFolderId", "RangeStart": str, "RangeEnd": str},
    "GetCalendarEvent": {"ItemShape": "ItemResponseShape", "EventIds": ["ItemId"]},
    "CreateCalendarEvent": {
        "Items": ["CalendarItem"],
        "SavedItemFolderId": "TargetFolderId",
        "SendMeetingInvitations": TOLD,
    },
    "GetUserAvailabilityInternal": {
        "MailboxDataArray": ["MailboxData"],
        "FreeBusyViewOptions": "FreeBusyViewOptions",
    },
}


def check(value, rule):
    if isinstance(rule, type):
        assert type(value) is rule, f"{value!r:.80} is no {rule}"
    elif isinstance(rule, set):
        assert value in rule, f"{value!r:.80} is not among {rule}"
    elif isinstance(rule, list):
        assert isinstance(value, list), f"{value!r:.80} is no list"
        assert value or rule == [PATH], "a list is empty"
        for one in value:
            check(one, rule[0])
    else:
        name = value["__type"].removesuffix(":#Exchange")
        assert name in rule.split(), f"{name} is not among {rule}"
        _check_object(value, name, TYPES[name])


def _check_object(value, name, fields):
    assert next(iter(value.items())) == ("__type", f"{name}:#Exchange"), f"{name} must come first"
    rules = {field.rstrip("?"): rule for field, rule in fields.items()}
    given = value.keys() - {"__type"}
    assert given <= rules.keys(), f"{name} has no {given - rules.keys()}"
    assert given >= {field for field in fields if field[-1] != "?"}, f"{name} lacks a field"
    for field in given:
        if rules[field]:
            check(value[field], rules[field])


def opened(action, whole):
    """The zone and the body of a call that is as it must be."""
    assert action in REQUESTS, f"there is no action {action}"
    envelope = "CreateItem" if action == "CreateCalendarEvent" else action
    if action == "GetUserAvailabilityInternal":
        [whole] = [whole[key] for key in whole if key == "request"]
    _check_object(whole, f"{envelope}JsonRequest", {"Header": "JsonRequestHeaders", "Body": None})
    _check_object(whole["Body"], f"{envelope.removesuffix('Internal')}Request", REQUESTS[action])
    return whole["Header"]["TimeZoneContext"]["TimeZoneDefinition"]["Id"], whole["Body"]
