//! End-to-end tests: the built binary, driven as people and agents drive it, against real servers.
//! Start with `fixture`.
#![cfg(target_os = "linux")]

mod accounts;
mod agents;
mod calendar;
mod chat;
mod collections;
mod conformance;
mod contacts;
mod daemon;
mod diagnosis;
mod disk;
mod doctor;
mod endurance;
mod faults;
mod fixture;
mod formats;
mod import;
mod index;
mod injection;
mod integrate;
mod jmap;
mod leaks;
mod limits;
mod manual;
mod monitor;
mod routes;
mod saved;
mod security;
mod service;
mod setup;
mod tasks;
mod terminal;
mod today;
mod update;
mod vendors;
mod watched;
