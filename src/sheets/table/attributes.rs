//! The attributes of rules, which a column gives to each row and a setting to a whole sheet.

use super::output::Output;
use crate::notation::{Complaint, Moment, quoted};
use crate::sheets::grid::{Cell, Content};

#[derive(Debug, PartialEq, Eq)]
pub(super) struct Attribute {
    /// Its name in a sheet.
    pub(super) keyword: &'static str,
    /// What stands for the keyword above a column.
    pub(super) letter: char,
    /// Its name in DRL.
    name: &'static str,
    form: Form,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Form {
    Number,
    Flag,
    Text,
    Bracketed,
    Date,
}

pub(super) const PRIORITY: Attribute = Attribute::new("PRIORITY", 'P', "salience", Form::Number);

pub(super) static ATTRIBUTES: [Attribute; 13] = [
    PRIORITY,
    Attribute::new("DURATION", 'D', "duration", Form::Number),
    Attribute::new("TIMER", 'T', "timer", Form::Bracketed),
    Attribute::new("ENABLED", 'B', "enabled", Form::Flag),
    Attribute::new("CALENDARS", 'E', "calendars", Form::Text),
    Attribute::new("NO-LOOP", 'U', "no-loop", Form::Flag),
    Attribute::new("LOCK-ON-ACTIVE", 'L', "lock-on-active", Form::Flag),
    Attribute::new("AUTO-FOCUS", 'F', "auto-focus", Form::Flag),
    Attribute::new("ACTIVATION-GROUP", 'X', "activation-group", Form::Text),
    Attribute::new("AGENDA-GROUP", 'G', "agenda-group", Form::Text),
    Attribute::new("RULEFLOW-GROUP", 'R', "ruleflow-group", Form::Text),
    Attribute::new("DATE-EFFECTIVE", 'V', "date-effective", Form::Date),
    Attribute::new("DATE-EXPIRES", 'Z', "date-expires", Form::Date),
];

impl Attribute {
    const fn new(keyword: &'static str, letter: char, name: &'static str, form: Form) -> Self {
        Self { keyword, letter, name, form }
    }

    /// Writes a line such as `salience 10`.
    pub(super) fn write(&self, indent: &str, cell: &Cell, output: &mut Output) {
        let text = cell.content.to_string();
        let is_bracketed = text.starts_with('(') && text.ends_with(')');
        let value = match self.form {
            Form::Number | Form::Bracketed if is_bracketed => text,
            Form::Number => whole_number(cell, output).unwrap_or_default().to_string(),
            Form::Bracketed => format!("({text})"),
            Form::Flag => flag(cell, output).to_string(),
            Form::Text => string(&text),
            Form::Date => string(&date(&cell.content).unwrap_or(text)),
        };
        output.at(cell.row, cell.column).write(&format!("{indent}{} {value}\n", self.name));
    }
}

pub(super) fn whole_number(cell: &Cell, output: &mut Output) -> Option<i64> {
    let text = cell.content.to_string();
    let number = text.trim_end_matches(".0").parse().ok();
    if number.is_none() {
        output.refuse(cell, Complaint { message: format!("{} is not a whole number", quoted(&text)), help: None });
    }
    number
}

/// Drools takes whatever it does not know for false, such as a cross or a 1.
pub(super) fn flag(cell: &Cell, output: &mut Output) -> bool {
    let text = cell.content.to_string().to_lowercase();
    let is_true = text == "true" || text == "on" || text.starts_with('y');
    if !is_true && !["false", "off", "no", "n", "0"].contains(&text.as_str()) {
        output.warn(
            cell,
            Complaint::new(format!("{} counts as false, as in Drools", quoted(&text)), "write true or false"),
        );
    }
    is_true
}

/// A string of DRL. The cell may have the quotes already.
pub(super) fn string(text: &str) -> String {
    let bare = text.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')).unwrap_or(text);
    format!("\"{}\"", bare.replace('"', "\\\"").replace('\n', "\\n").replace('\r', ""))
}

/// A day as Drools spells it, if the cell leaves no doubt of it.
fn date(content: &Content) -> Option<String> {
    let moment = Moment::of(&content.to_string()).certain()?;
    (moment.time() == jiff::civil::Time::midnight()).then(|| moment.strftime(super::value::DROOLS_DATE).to_string())
}
