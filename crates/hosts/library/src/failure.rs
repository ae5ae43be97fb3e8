//! Why a call has no result.

use talweg_core::Diagnostic;

#[derive(Debug)]
pub enum Failure {
    Stopped,
    /// The scene, one of its files, or an argument is at fault. There is at least one error.
    Refused(Vec<Diagnostic>),
    /// The system has refused a thread.
    NoThread(String),
}

impl From<Diagnostic> for Failure {
    fn from(fault: Diagnostic) -> Self {
        Self::Refused(vec![fault])
    }
}
