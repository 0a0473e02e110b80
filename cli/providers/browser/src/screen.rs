//! What the pages show, as text and numbered controls, and one event for one control.

use std::collections::HashMap;
use std::time::Duration;

use corr_core::browser::{Event, Frame};
use corr_core::text::clean_line;
use corr_core::{Code, Error, Result, digest};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::pipe::{Pipe, Target};

/// The only script that is ever run. Everything else reaches it as an argument.
const SCRIPT: &str = include_str!("screen.js");
const MOST_FRAMES: usize = 16;
const MOST_LINES: usize = 300;
const MOST_CONTROLS: usize = 100;
const LINE_CHARACTERS: usize = 1000;
/// How long a busy page may hold up the others.
const PATIENCE: Duration = Duration::from_secs(10);

pub(crate) struct Screen<'a> {
    pipe: &'a Pipe,
    /// From each target to its session.
    sessions: HashMap<String, String>,
    /// The control with the number 1 comes first.
    controls: Vec<Place>,
}

#[derive(Clone, PartialEq)]
struct World {
    session: String,
    context: Value,
}

#[derive(PartialEq)]
struct Place {
    world: World,
    /// A random name, which another document in the same frame does not have.
    document: String,
    number: u32,
}

#[derive(Deserialize)]
struct Described {
    document: String,
    frame: Frame,
}

pub(crate) fn unreachable(cause: &str) -> Error {
    let code = if cause.contains("ERR_CERT_") { Code::Tls } else { Code::Network };
    Error::new(code, format!("the browser cannot open Outlook or its sign-in: {cause}"))
        .hint("Check the network, and try again.")
}

impl<'a> Screen<'a> {
    pub(crate) fn new(pipe: &'a Pipe) -> Self {
        Self { pipe, sessions: HashMap::new(), controls: Vec::new() }
    }

    /// The frames that show anything. One that is between two documents is left out.
    pub(crate) async fn look(&mut self) -> Result<Vec<Frame>> {
        let mut frames = Vec::new();
        for target in self.pipe.targets().await?.iter().take(MOST_FRAMES) {
            let looked = tokio::time::timeout(PATIENCE, self.look_at(target, &mut frames)).await;
            if let Ok(Err(error @ Error { code: Code::Network, .. })) = looked {
                return Err(error);
            }
        }
        frames.retain(|frame| !frame.lines.is_empty() || !frame.controls.is_empty());
        frames.truncate(MOST_FRAMES);
        Ok(frames)
    }

    async fn look_at(&mut self, target: &Target, frames: &mut Vec<Frame>) -> Result<()> {
        if !self.sessions.contains_key(&target.id) {
            self.sessions.insert(target.id.clone(), self.pipe.attach(&target.id).await?);
        }
        let session = self.sessions[&target.id].clone();
        let tree = self.pipe.call(Some(&session), "Page.getFrameTree", json!({})).await?;
        // The browser's own error page is not shown: it could offer to go past a bad certificate.
        if target.is_page() && tree["frameTree"]["frame"]["unreachableUrl"].is_string() {
            return Err(unreachable("a page did not load"));
        }
        let mut left = vec![&tree["frameTree"]];
        for _ in 0..MOST_FRAMES {
            let Some(node) = left.pop() else { break };
            if node["frame"]["unreachableUrl"].is_string() {
                continue;
            }
            left.extend(node["childFrames"].as_array().into_iter().flatten().rev());
            let frame = json!({ "frameId": node["frame"]["id"], "worldName": "corr" });
            let mut made =
                self.pipe.call(Some(&session), "Page.createIsolatedWorld", frame).await?;
            let context = made["executionContextId"].take();
            let world = World { session: session.clone(), context };
            let described = self.run(&world, Value::Null, None).await?;
            frames.extend(serde_json::from_value(described).ok().map(|it| self.admit(&world, it)));
        }
        Ok(())
    }

    /// Cleans a frame's text, and numbers its controls.
    fn admit(&mut self, world: &World, Described { document, mut frame }: Described) -> Frame {
        for control in &mut frame.controls {
            let (world, document) = (world.clone(), document.clone());
            let place = Place { world, document, number: control.number };
            let index =
                self.controls.iter().position(|known| *known == place).unwrap_or_else(|| {
                    self.controls.push(place);
                    self.controls.len() - 1
                });
            control.number = u32::try_from(index + 1).unwrap_or_default();
        }
        let labels = (frame.controls.iter_mut())
            .flat_map(|control| control.options.iter_mut().chain([&mut control.label]));
        for text in labels.chain(&mut frame.lines).chain([&mut frame.origin]) {
            *text = clean_line(text);
        }
        frame
    }

    async fn run(&self, world: &World, target: Value, event: Option<Event>) -> Result<Value> {
        let limits = json!({ "lines": MOST_LINES, "controls": MOST_CONTROLS, "characters": LINE_CHARACTERS });
        let arguments = [limits, digest::random(20).into(), target, json!(event)];
        let call = json!({
            "functionDeclaration": SCRIPT,
            "executionContextId": world.context,
            "arguments": arguments.map(|value| json!({ "value": value })),
            "returnByValue": true,
            "userGesture": event.is_some(),
        });
        let mut answer =
            self.pipe.call(Some(&world.session), "Runtime.callFunctionOn", call).await?;
        Ok(answer["result"]["value"].take())
    }

    pub(crate) async fn send(&self, control: u32, event: Event) -> Result<()> {
        if matches!(event, Event::Character(character) if character.is_control()) {
            return Err(Error::usage("a control character cannot be typed"));
        }
        let gone = || Error::new(Code::NotFound, "that control is no longer on the page");
        let place = (control as usize).checked_sub(1).and_then(|index| self.controls.get(index));
        let Place { world, document, number } = place.ok_or_else(gone)?;
        let target = json!({ "document": document, "number": number });
        if self.run(world, target, Some(event)).await != Ok(Value::Bool(true)) {
            return Err(gone());
        }
        // Only a real key submits a form.
        if matches!(event, Event::Enter) {
            for (kind, text) in [("keyDown", "\r"), ("keyUp", "")] {
                let key = json!({
                    "type": kind, "text": text,
                    "key": "Enter", "code": "Enter", "windowsVirtualKeyCode": 13,
                });
                self.pipe.tell(Some(&world.session), "Input.dispatchKeyEvent", key);
            }
        }
        Ok(())
    }
}
