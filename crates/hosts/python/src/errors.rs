//! Errors and warnings, as Python has them.

use pyo3::exceptions::{PyKeyboardInterrupt, PyOSError};
use pyo3::prelude::*;
use talweg_core::Diagnostic;
use talweg_library::Failure;

pub fn exception(py: Python, failure: Failure) -> PyErr {
    match failure {
        Failure::Stopped => PyKeyboardInterrupt::new_err(()),
        Failure::NoThread(cause) => PyOSError::new_err(cause),
        Failure::Refused(errors) => located(py, &errors).unwrap_or_else(|error| error),
    }
}

/// The message has every error, and the place is the first one's.
fn located(py: Python, errors: &[Diagnostic]) -> PyResult<PyErr> {
    let message = errors.iter().map(Diagnostic::to_string).collect::<Vec<_>>().join("\n");
    let Diagnostic { file, place, .. } = &errors[0];
    let line = place.as_ref().map(|place| place.line);
    let column = place.as_ref().map(|place| place.column);
    Ok(PyErr::from_value(py.import("talweg")?.getattr("Error")?.call1((message, file, line, column))?))
}

pub fn warn(py: Python, warnings: &[Diagnostic]) -> PyResult<()> {
    // The first frame is the package's own method, and the second is the user's call of it.
    const STACK_LEVEL: u8 = 2;
    for warning in warnings {
        py.import("warnings")?.call_method1("warn", (warning.to_string(), py.None(), STACK_LEVEL))?;
    }
    Ok(())
}
