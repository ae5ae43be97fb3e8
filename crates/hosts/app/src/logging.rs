//! Printing `tracing` spans, for debugging Talweg itself.

use tracing_subscriber::filter::Targets;
use tracing_subscriber::fmt::format::FmtSpan;
use tracing_subscriber::prelude::*;

/// With a level or filter in `TALWEG_LOG`, each span is printed with its time as it ends.
pub fn start() {
    let Some(filter) = std::env::var("TALWEG_LOG").ok().and_then(|text| text.parse::<Targets>().ok()) else { return };
    let printer = tracing_subscriber::fmt::layer().with_writer(std::io::stderr).with_thread_names(true);
    tracing_subscriber::registry().with(printer.with_span_events(FmtSpan::CLOSE)).with(filter).init();
}
