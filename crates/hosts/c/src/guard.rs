//! Keeping null pointers, bad text and panics from going further.

use std::cell::RefCell;
use std::ffi::{CStr, CString, c_char};
use std::panic::{AssertUnwindSafe, catch_unwind};

use talweg_core::Diagnostic;
use talweg_library::Failure;

use crate::types::TalwegStatus;

thread_local! {
    static LAST_ERROR: RefCell<CString> = RefCell::default();
}

pub(crate) fn last_error() -> *const c_char {
    LAST_ERROR.try_with(|text| text.borrow().as_ptr()).unwrap_or(c"".as_ptr())
}

pub(crate) fn c_text(text: &str) -> CString {
    CString::new(text.replace('\0', " ")).expect("it has no NUL left")
}

pub(crate) fn guarded(call: impl FnOnce() -> Result<(), Failure>) -> TalwegStatus {
    let (status, message) = match catch_unwind(AssertUnwindSafe(call)) {
        Ok(Ok(())) => (TalwegStatus::Ok, String::new()),
        Ok(Err(Failure::Stopped)) => (TalwegStatus::Stopped, "stopped".to_owned()),
        Ok(Err(Failure::NoThread(cause))) => (TalwegStatus::Failed, cause),
        Ok(Err(Failure::Refused(errors))) => {
            (TalwegStatus::Failed, errors.iter().map(Diagnostic::to_string).collect::<Vec<_>>().join("\n"))
        }
        Err(_) => (TalwegStatus::Failed, "a fault in Talweg, which is described on standard error".to_owned()),
    };
    // A thread that is ending has no error to keep.
    _ = LAST_ERROR.try_with(|text| text.replace(c_text(&message)));
    status
}

pub(crate) fn misuse(cause: impl std::fmt::Display) -> Failure {
    Diagnostic::in_file("talweg".as_ref(), cause).into()
}

pub(crate) fn given<T>(argument: Option<T>, name: &str) -> Result<T, Failure> {
    argument.ok_or_else(|| misuse(format!("`{name}` is null")))
}

/// # Safety
///
/// `text` is null, or ends in a NUL.
pub(crate) unsafe fn text<'a>(text: *const c_char, name: &str) -> Result<&'a str, Failure> {
    let first = given(unsafe { text.as_ref() }.map(|_| text), name)?;
    unsafe { CStr::from_ptr(first) }.to_str().map_err(|_| misuse(format!("`{name}` is not UTF-8")))
}

/// # Safety
///
/// `first` is null, or has `count` items.
pub(crate) unsafe fn items<'a, T>(first: *const T, count: usize, name: &str) -> Result<&'a [T], Failure> {
    if count == 0 {
        return Ok(&[]);
    }
    given((!first.is_null()).then(|| unsafe { std::slice::from_raw_parts(first, count) }), name)
}
