//! Why a value could not cross.

use std::fmt;

use crate::value::Fault;

/// A value that does not fit where it is to go. It learns its path on the way out, so success pays nothing for that.
#[derive(Debug)]
pub(crate) struct Mismatch(Box<Detail>);

#[derive(Debug)]
struct Detail {
    fault: Fault,
    path: String,
    /// The field that serde says it was given twice.
    repeated: Option<&'static str>,
}

impl Mismatch {
    #[cold]
    pub(super) fn new(message: impl Into<String>) -> Self {
        Fault::new(message).into()
    }

    #[cold]
    pub(super) fn in_field(mut self, name: &str) -> Self {
        let dot = if self.0.path.is_empty() || self.0.path.starts_with('[') { "" } else { "." };
        self.0.path.insert_str(0, &format!("{name}{dot}"));
        self
    }

    #[cold]
    pub(super) fn in_item(self, index: impl fmt::Display) -> Self {
        self.in_field(&format!("[{index}]"))
    }

    #[cold]
    pub(crate) fn into_fault(self) -> Fault {
        if self.0.fault.reached().is_some() { self.0.fault } else { Fault::new(self.to_string()) }
    }

    pub(super) fn repeated_field(&self) -> Option<&'static str> {
        self.0.repeated.filter(|_| self.0.path.is_empty())
    }
}

impl From<Fault> for Mismatch {
    #[cold]
    fn from(fault: Fault) -> Self {
        Self(Box::new(Detail { fault, path: String::new(), repeated: None }))
    }
}

impl fmt::Display for Mismatch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if !self.0.path.is_empty() {
            write!(f, "field `{}`: ", self.0.path)?;
        }
        f.write_str(self.0.fault.message())
    }
}

impl std::error::Error for Mismatch {}

impl serde::ser::Error for Mismatch {
    fn custom<T: fmt::Display>(message: T) -> Self {
        Self::new(message.to_string())
    }
}

impl serde::de::Error for Mismatch {
    fn custom<T: fmt::Display>(message: T) -> Self {
        Self::new(message.to_string())
    }

    fn invalid_type(found: serde::de::Unexpected<'_>, expected: &dyn serde::de::Expected) -> Self {
        match found {
            serde::de::Unexpected::Unit => Self::new(format!("expected {expected}, found null")),
            _ => Self::new(format!("expected {expected}, found {found}")),
        }
    }

    fn duplicate_field(field: &'static str) -> Self {
        let mut mismatch = Self::new(format!("the field `{field}` is given twice"));
        mismatch.0.repeated = Some(field);
        mismatch
    }
}
