//! The `talweg` program: the command line, and the editor's window.

mod checkout;
mod cli;
mod commands;
mod editor;
mod logging;
mod lsp;
mod process;

use std::process::ExitCode;

use cli::{Cli, Command};

fn main() -> ExitCode {
    process::silence_wayland_probe();
    logging::start();
    let cli = Cli::read();
    talweg_platform::threads::start_pool();
    let library = checkout::locate_library();
    let printer = commands::Printer { wants_json: cli.command.as_ref().is_some_and(Command::wants_json) };
    let outcome = match &cli.command {
        None => {
            let has_no_console = process::close_own_console();
            editor::run(&cli.editor, &library).map(|()| true).inspect_err(|failure| {
                if has_no_console {
                    _ = rfd::MessageDialog::new().set_title("Talweg").set_description(format!("{failure:#}")).show();
                }
            })
        }
        Some(Command::New(arguments)) => commands::new(arguments, &library, printer),
        Some(Command::Check(arguments)) => Ok(commands::check(arguments, &library, printer)),
        Some(Command::Render(arguments)) => commands::render(arguments, &library, printer),
        Some(Command::Export(arguments)) => commands::export(arguments, &library, printer),
        Some(Command::Simulate(arguments)) => commands::simulate(arguments, &library, printer),
        Some(Command::Sweep(arguments)) => commands::sweep(arguments, &library, printer),
        Some(Command::Share(arguments)) => commands::share(arguments, &library, printer),
        Some(Command::Upgrade(arguments)) => commands::upgrade(arguments, printer),
        Some(Command::Info(arguments)) => commands::info(arguments, printer),
        Some(Command::Adapters { .. }) => commands::adapters(printer),
        Some(Command::Bench { adapter, .. }) => {
            adapter.choose();
            commands::bench(&library, printer)
        }
        Some(Command::Lsp { .. }) => lsp::serve(&library).map(|()| true),
        Some(Command::Completions { shell }) => {
            printer.answer(Cli::completions(*shell));
            Ok(true)
        }
    };
    let succeeded = outcome.unwrap_or_else(|failure| printer.failure(failure));
    if succeeded { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}
