//! Runs one row of the table from the command line.

use clap::ArgMatches;
use corr_core::limits;
use corr_core::operations::Row;
use corr_core::reply::{Reply, Status};
use corr_core::request::Assent;
use serde_json::Value;

use super::{Exit, Stop, Terminal, approval, commands, input};
use crate::session::Call;

pub(super) const AWAITING_APPROVAL: u8 = 3;
const PARTLY_FAILED: u8 = 6;

pub(super) async fn run(terminal: &Terminal, row: &Row, matches: &ArgMatches) -> Exit {
    let input = input::read(row, matches)?;
    if input.get("cursor").is_some() {
        return list(terminal, row, matches, input).await;
    }
    let assent = if input::flag(matches, "approve") { Assent::Flag } else { Assent::None };
    let call = Call { assent, account: terminal.account.clone(), ..Call::new(row.id, input) };
    let code = match terminal.call(call).await? {
        Reply::Held(held) => approval::settle(terminal, held).await?,
        reply if row.id == "account.list" && reply.item_count() == 0 => {
            let code = show(terminal, &reply)?;
            terminal.printer.hint("`corr setup` adds one.")?;
            code
        }
        reply if row.id == "import.scan" && !terminal.printer.json => {
            let code = show(terminal, &reply)?;
            terminal.printer.hint("Add in:imported to a mail, event, task or contact search.")?;
            code
        }
        reply => show(terminal, &reply)?,
    };
    match matches.try_get_one::<String>("name") {
        Ok(Some(name)) if code == 0 && row.id == "account.add" => {
            commands::login::after_adding(terminal, name).await
        }
        Ok(Some(name)) if code == 0 && row.id == "account.connect" => {
            commands::login::after_connecting(terminal, name, matches)
        }
        _ => Ok(code),
    }
}

pub(super) fn show(terminal: &Terminal, reply: &Reply) -> Exit {
    let code = match reply {
        Reply::Written(written) => written.exit_code(),
        Reply::Held(_) => AWAITING_APPROVAL,
        _ if reply.status() == Status::Partial => PARTLY_FAILED,
        _ => 0,
    };
    match terminal.printer.reply(reply).map_err(Stop::from) {
        // A reader that has left must not make a write that failed or waits look done.
        Err(Stop::ClosedPipe) if code != 0 => Ok(code),
        printed => printed.map(|()| code),
    }
}

/// Follows cursors until there are as many items as were asked for.
async fn list(terminal: &Terminal, row: &Row, matches: &ArgMatches, mut input: Value) -> Exit {
    let (all, stream) = (input::flag(matches, "all"), input::flag(matches, "jsonl"));
    let mut wanted = match input.get("limit").map(Value::as_u64) {
        Some(Some(limit)) if !all => Some(limit),
        Some(None) if !all => None,
        Some(None) => {
            input["limit"] = limits::PAGE_ITEMS.into();
            Some(u64::MAX)
        }
        _ => Some(u64::MAX),
    };
    let (mut gathered, mut code) = (None::<Reply>, 0);
    loop {
        let call = Call { account: terminal.account.clone(), ..Call::new(row.id, input.clone()) };
        let reply = terminal.call(call).await?;
        wanted = wanted.map(|wanted| wanted.saturating_sub(reply.item_count() as u64));
        let next =
            reply.paging().0.filter(|_| wanted.is_some_and(|wanted| wanted > 0)).map(str::to_owned);
        if stream {
            terminal.printer.lines(&reply)?;
            code = if reply.status() == Status::Partial { PARTLY_FAILED } else { code };
        } else if let Some(gathered) = &mut gathered {
            gathered.extend(reply);
        } else {
            gathered = Some(reply);
        }
        let Some(next) = next else { break };
        input["cursor"] = next.into();
        if !all && input.get("limit").is_some() {
            input["limit"] = wanted.into();
        }
    }
    gathered.map_or(Ok(code), |reply| show(terminal, &reply))
}
