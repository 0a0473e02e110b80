//! `corr event create`

use crate::calendar::EventWrite;
use crate::operations::prelude::*;
use crate::schedule::{self, Fields, Intent};

/// Create an event; with guests, once you have approved its preview
///
/// A start without a time of day makes an event of whole days.
#[derive(Args, Serialize, Deserialize, JsonSchema)]
pub(crate) struct Create {
    /// What it is called
    #[arg(value_name = "TITLE", required_unless_present = "title")]
    #[schemars(skip)]
    words: Option<String>,
    /// The same as a flag, as `corr event edit` has it
    #[arg(long, conflicts_with = "words", allow_hyphen_values = true)]
    #[schemars(required)]
    title: Option<String>,
    #[command(flatten)]
    #[serde(flatten)]
    fields: Fields,
    /// The calendar to put it into [default: the account's default or only one]
    #[arg(long, value_name = "NAME")]
    calendar: Option<String>,
    /// The same key never creates twice
    #[arg(long)]
    #[schemars(title = "Same key never creates twice")]
    key: Option<String>,
}

impl Operation for Create {
    const ID: &str = "event.create";
    const EFFECT: Effect = Effect::Reversible;
    const NEED: Need = super::CALENDARS;
    const EXAMPLES: &[&str] = &[
        "corr event create Dentist --start 'tomorrow 3pm' --duration 45m --remind 1h",
        "corr event create Standup --start 'next mon 9:30' --end 9:45 --repeat weekdays",
        "corr event create Lunch --start 'fri noon' --invite ana@example.org",
    ];
}

impl Write for Create {
    async fn plan(self, cx: &Context) -> Result<Plan> {
        let title = self.words.or(self.title).unwrap_or_default();
        let (fields, account) = (self.fields.of_new_event(cx, &title)?, cx.account()?);
        let claims = fields.period.as_ref().filter(|_| fields.busy != Some(false));
        let (calendar, neighbours) =
            schedule::calendar_for(cx, &account, self.calendar.as_deref(), claims).await?;
        let write = EventWrite::Create { calendar, uid: super::new_uid(), fields };
        Intent { account, target: None, write, effect: Self::EFFECT, neighbours }
            .plan(cx)
            .await?
            .keyed(self.key)
    }
}
