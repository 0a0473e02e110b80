//! From a shelf's objects to their events.

use std::ops::Range;

use corr_core::calendar::Event;
use corr_core::collection::Listed;
use corr_core::{Code, Error};
use corr_formats::calendar::{EventFile, Home, Series};
use jiff::Timestamp;

use super::home;
use crate::Shelved;
use crate::unreadable::Unreadable;

/// The most that the events of one answer may weigh.
const LISTED_BYTES: usize = 128 << 20;
/// How many series that are shown only in part are named.
const NAMED: usize = 10;

/// What `pick` takes from each series that reaches into the window. An object is parsed once to
/// learn its extent, and after that only for the windows that it matters to.
pub(super) fn gather(
    shelved: &Listed<Shelved>,
    window: &Range<Timestamp>,
    pick: impl Fn(&Series, Home) -> Listed<Event>,
) -> Listed<Event> {
    let matters =
        |extent: &Range<Timestamp>| extent.start < window.end && extent.end > window.start;
    let (mut listed, mut unreadable) = (Listed::default(), Unreadable::after(shelved.gaps.clone()));
    let mut bytes = 0;
    'all: for Shelved { collection, objects } in &shelved.items {
        for object in objects.iter().filter(|object| object.extent.get().is_none_or(matters)) {
            let Some(file) = unreadable.sift(collection, object, EventFile::parse(&object.bytes))
            else {
                continue;
            };
            let mut whole = Timestamp::MAX..Timestamp::MIN;
            for series in file.series() {
                let Some(series) = unreadable.sift(collection, object, series) else {
                    whole = Timestamp::MIN..Timestamp::MAX;
                    continue;
                };
                let extent = object.extent.get().cloned().unwrap_or_else(|| series.extent());
                if matters(&extent) {
                    let picked = pick(&series, home(collection, object));
                    bytes += picked.items.iter().map(weight).sum::<usize>();
                    listed.items.extend(picked.items);
                    listed.gaps.extend(picked.gaps);
                }
                if bytes > LISTED_BYTES {
                    let cause = format!(
                        "the events take more than {} MiB, so only {} are shown",
                        LISTED_BYTES >> 20,
                        listed.items.len()
                    );
                    listed
                        .gaps
                        .insert(0, Error::new(Code::Limit, cause).hint("Look at a shorter time."));
                    break 'all;
                }
                whole = whole.start.min(extent.start)..whole.end.max(extent.end);
            }
            object.extent.get_or_init(|| whole);
        }
    }
    let more = listed.gaps.len().saturating_sub(NAMED);
    listed.gaps.truncate(NAMED);
    listed.gaps.extend(
        (more > 0).then(|| {
            Error::new(Code::Provider, format!("{more} more events are shown only in part"))
        }),
    );
    listed.gaps.extend(unreadable.gaps());
    listed
}

fn weight(event: &Event) -> usize {
    let guests = event.guests.iter().map(|guest| size_of_val(guest) + guest.address.address.len());
    size_of::<Event>()
        + event.title.len()
        + event.location.len()
        + event.notes.len()
        + guests.sum::<usize>()
}
