//! Generates the reference pages from the code, and fails when those in `docs/` are stale.
//! `UPDATE_DOCS=1 cargo test reference` rewrites them.

use std::fmt::Write;
use std::path::Path;

use clap::Command;
use corr_core::config::{Scope, Vendor};
use corr_core::operations::{Need, TABLE, TOOLS};
use serde_json::Value;

use crate::mcp::tools;
use crate::terminal::command;

const NOTICE: &str = "<!-- Generated from the code by `UPDATE_DOCS=1 cargo test reference`. -->";

fn commands(page: &mut String, command: &mut Command) {
    let name = command.get_bin_name().unwrap_or("corr").to_owned();
    if name != "corr" {
        let globals: Vec<_> = command
            .get_arguments()
            .filter(|a| a.is_global_set())
            .map(|a| a.get_id().clone())
            .collect();
        for id in globals.iter().map(clap::Id::as_str).chain(["help"]) {
            *command = command
                .clone()
                .mut_args(|arg| if arg.get_id() == id { arg.hide(true) } else { arg });
        }
    }
    let about = command.get_long_about().or(command.get_about()).unwrap().to_string();
    let help = command
        .clone()
        .help_template("{usage-heading} {usage}\n\n{all-args}{after-help}")
        .term_width(100)
        .render_help();
    let help: Vec<_> = help.to_string().lines().map(|line| line.trim_end().to_owned()).collect();
    writeln!(
        page,
        "\n## {name}\n\n{about}\n\n```text\n{}\n```",
        help.join("\n").replace("\n\n\n", "\n").trim()
    )
    .unwrap();
    for inner in command
        .get_subcommands_mut()
        .filter(|inner| !inner.is_hide_set() && inner.get_name() != "help")
    {
        commands(page, inner);
    }
}

fn cli_page() -> String {
    let (mut page, mut root) = (format!("# Commands\n\n{NOTICE}\n"), command::root());
    root.build();
    commands(&mut page, &mut root);
    page
}

fn fields(schema: &Value) -> String {
    let field = |(name, node): (&String, &Value)| {
        let required =
            schema["required"].as_array().is_some_and(|names| names.iter().any(|n| n == name));
        let kind = match (node["enum"].as_array(), node["items"]["type"].as_str()) {
            (Some(values), _) => {
                values.iter().filter_map(Value::as_str).collect::<Vec<_>>().join(" or ")
            }
            (_, Some(item)) => format!("{item}s"),
            _ => node["type"].as_str().unwrap().to_owned(),
        };
        format!("`{name}` ({kind}{})", if required { ", required" } else { "" })
    };
    let fields: Vec<_> = schema["properties"].as_object().unwrap().iter().map(field).collect();
    if fields.is_empty() { "none".into() } else { fields.join(", ") }
}

fn mcp_page() -> String {
    let mut page = format!(
        "# MCP tools\n\n{NOTICE}\n\nArguments mean what the [commands' flags](commands.md) of the same name do.\n"
    );
    for (tool, described) in TOOLS.iter().zip(tools::describe(&TABLE.iter().collect::<Vec<_>>())) {
        let described = serde_json::json!(described);
        let operations: Vec<_> =
            tools::served(tool, TABLE).iter().map(|(_, row)| format!("`{}`", row.id)).collect();
        writeln!(
            page,
            "\n## {}\n\n{}\n\n- Operations: {}\n- Arguments: {}\n- Result: {}",
            tool.name,
            tool.description,
            operations.join(", "),
            fields(&described["inputSchema"]),
            fields(&described["outputSchema"]),
        )
        .unwrap();
    }
    page
}

fn operations_page() -> String {
    let mut page = format!(
        "# Operations\n\n{NOTICE}\n\nThese are the names that a [policy](../policy.md) uses. A `deny` or `ask` for \
         the operation in the last column holds for the row too.\n\n| Operation | Least effect | MCP tool | Also restricted by |\n|---|---|---|---|\n"
    );
    let code = |name: Option<&str>| name.map(|name| format!("`{name}`")).unwrap_or_default();
    for row in TABLE.iter().filter(|row| row.need != Need::Nothing) {
        let (tool, kind_of) = (code(row.tool.map(|(tool, _)| tool)), code(row.kind_of));
        writeln!(page, "| `{}` | {} | {tool} | {kind_of} |", row.id, row.effect.word()).unwrap();
    }
    page
}

fn scopes_page() -> String {
    let mut page = format!(
        "# Scopes\n\n{NOTICE}\n\nWhat corr [asks of each vendor](../sign-in.md#scopes). In the column When, `write` and \
         `send` mean that the policy permits some such operation in the service, and `mail.delete` that it \
         permits that one. `!` means not, a space and, a comma or.\n\n\
         | Route | Service | Scope | When | To |\n|---|---|---|---|---|\n"
    );
    for vendor in Vendor::ALL {
        for Scope { service, name, when, reason } in vendor.scopes() {
            let (route, service) = (vendor.route(), service.word());
            writeln!(page, "| {route} | {service} | `{name}` | `{when}` | {reason} |").unwrap();
        }
    }
    page
}

#[test]
fn the_reference_is_fresh() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../docs/reference");
    for (name, page) in [
        ("commands.md", cli_page()),
        ("tools.md", mcp_page()),
        ("operations.md", operations_page()),
        ("scopes.md", scopes_page()),
    ] {
        if std::env::var_os("UPDATE_DOCS").is_some() {
            std::fs::write(folder.join(name), &page).unwrap();
        }
        let stored =
            std::fs::read_to_string(folder.join(name)).unwrap_or_default().replace("\r\n", "\n");
        assert!(
            stored == page,
            "docs/reference/{name} is stale: run `UPDATE_DOCS=1 cargo test reference`"
        );
    }
}
