//! The writes of events and tasks, on each store.

use super::case::{Case, Route, Stage};
use crate::calendar::{self, traits};
use crate::collections::{Backend, Desk, Kind};
use crate::fixture::Corr;
use crate::tasks;

pub(super) const EVENTS: &[Route] = &[
    Route { name: "Radicale", open: || Items::on(Kind::Event, Backend::Radicale) },
    Route { name: "Google Calendar", open: || Items::on(Kind::Event, traits::GOOGLE) },
    Route { name: "Cyrus", open: || Items::on(Kind::Event, Backend::Cyrus) },
    Route { name: "Graph", open: || Items::on(Kind::Event, traits::GRAPH) },
    Route { name: "a vdir", open: || Items::on(Kind::Event, Backend::Vdir) },
];
pub(super) const TASKS: &[Route] = &[
    Route { name: "Radicale", open: || Items::on(Kind::Task, Backend::Radicale) },
    Route { name: "Todoist", open: || Items::on(Kind::Task, tasks::TODOIST) },
    Route { name: "a vdir", open: || Items::on(Kind::Task, Backend::Vdir) },
    Route { name: "Google Tasks", open: || Items::on(Kind::Task, tasks::GOOGLE) },
    Route { name: "To Do", open: || Items::on(Kind::Task, tasks::MICROSOFT) },
    Route { name: "TickTick", open: || Items::on(Kind::Task, tasks::TICKTICK) },
    Route { name: "Cyrus", open: || Items::on(Kind::Task, Backend::Cyrus) },
];

const OTHER: &str = "Other";
/// No write is aimed at this item.
const BYSTANDER: &str = "bystander";

struct Items {
    desk: Desk,
    kind: Kind,
}

impl Items {
    fn on(kind: Kind, backend: Backend) -> Box<dyn Stage> {
        let has_mail = kind == Kind::Event && !matches!(backend, Backend::Hosted(_));
        let desk = if has_mail { Desk::with_mail(backend) } else { Desk::on(backend) };
        desk.create(kind, OTHER);
        let items = Self { desk, kind };
        items.plant(BYSTANDER, "09T09");
        Box::new(items)
    }

    fn home(&self) -> &'static str {
        if self.kind == Kind::Event { "Personal" } else { "Tasks" }
    }

    fn plant(&self, title: &str, start: &str) {
        match self.kind {
            Kind::Event => calendar::plant(&self.desk, title, start, ""),
            _ => tasks::plant(&self.desk, title, ""),
        }
    }

    /// Plants an item, and gives its id.
    fn planted(&self, title: &str) -> String {
        self.plant(title, "02T09");
        match self.kind {
            Kind::Event => calendar::ids(&self.desk, calendar::WEEK).remove(0),
            _ => tasks::id_of(&self.desk, title),
        }
    }

    /// `place` is a collection, or a guest's address.
    fn count(&self, place: &str, word: &str) -> usize {
        let texts = match self.desk.backend {
            _ if !place.contains('@') => self.desk.texts(place),
            Backend::Hosted(_) => traits::sent(&self.desk, place),
            _ => return Desk::mailbox(place).messages("INBOX").len(),
        };
        texts.iter().filter(|text| text.contains(word)).count()
    }
}

impl Stage for Items {
    fn corr(&self) -> &Corr {
        &self.desk.corr
    }

    fn writes(&self) -> Vec<&'static str> {
        let (own, can_move) = match self.kind {
            Kind::Event => (["invite", "cancel"], !traits::Trait::NoMoves.of(&self.desk)),
            _ => (["done", "delete"], tasks::Trait::Move.holds(&self.desk)),
        };
        let shared = ["create", "create", "edit", "undo"];
        shared.into_iter().chain(own).chain(can_move.then_some("move")).collect()
    }

    fn prepare(&self, write: &str, mark: &str) -> Case<'_> {
        let (desk, home, noun) = (&self.desk, self.home(), self.kind.item());
        for place in [home, OTHER] {
            let others =
                desk.files(place).into_iter().filter(|(_, text)| !text.contains(BYSTANDER));
            others.for_each(|(file, _)| desk.remove(place, &file));
        }
        let (old, new, guest) = (format!("old{mark}"), format!("new{mark}"), desk.person(mark));
        let (was, is) = (format!("SUMMARY:{old}"), format!("SUMMARY:{new}"));
        let create = match self.kind {
            Kind::Event => format!("event create {new} --calendar {home} --start 2035-01-03T12:00"),
            _ => format!("task create {new} --list {home}"),
        };
        let aimed = |verb: &str| format!("{noun} {verb} {}", self.planted(&old));
        // Each place, the text that is looked for there, and how often it should end up there.
        let (line, places): (_, &[(&str, &str, usize)]) = match write {
            "create" => (create, &[(home, &is, 1)]),
            "invite" => (format!("{create} --invite {guest}"), &[(home, &is, 1), (&guest, "", 1)]),
            "undo" => {
                (format!("undo {}", calendar::done(desk, &create)["undo"]), &[(home, &is, 0)])
            }
            "edit" => (aimed(&format!("edit --title {new}")), &[(home, &is, 1), (home, &was, 0)]),
            "move" => (aimed(&format!("move --to {OTHER}")), &[(OTHER, &was, 1), (home, &was, 0)]),
            "done" => (aimed("done"), &[(home, "STATUS:COMPLETED", 1), (home, &was, 1)]),
            removal => (aimed(removal), &[(home, &was, 0)]),
        };
        let places = [places, &[(home, BYSTANDER, 1)]].concat();
        let after: Vec<_> = places.iter().map(|(_, _, count)| *count).collect();
        let places: Vec<_> =
            places.iter().map(|(at, text, _)| [at, text].map(ToString::to_string)).collect();
        let look = move || places.iter().map(|[place, text]| self.count(place, text)).collect();
        let case = Case::new(line.replace('"', "") + " --approve", &after, look);
        if line.starts_with("event create") { case.keyed() } else { case }
    }
}
