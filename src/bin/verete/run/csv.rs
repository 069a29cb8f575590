//! The result of a run as CSV.

use std::io::Write;

use verete::sheets::CsvWriter;
use verete::{Data, Record, Rows};

use crate::console::Failure;

/// Writes the facts, each with its type. With `selected`, writes only the facts of that type or the rows of that query.
pub fn write(
    out: impl Write,
    mut facts: Vec<Record>,
    answers: &[(String, Rows)],
    selected: Option<&str>,
) -> Result<(), Failure> {
    let answers: Vec<_> = answers.iter().filter(|(name, _)| Some(name.as_str()) == selected).collect();
    if let Some((_, first)) = answers.first() {
        let mut writer = CsvWriter::new(out, first.columns().iter().map(String::as_str))?;
        answers.iter().flat_map(|(_, rows)| rows.rows()).try_for_each(|row| writer.row(row))?;
        return Ok(writer.finish()?);
    }
    facts.retain(|fact| selected.is_none_or(|name| name == fact.type_name()));
    if let Some(name) = selected.filter(|_| facts.is_empty()) {
        crate::console::tell(&format!(
            "warning: there is no fact of type `{name}`, and no query of that name was asked{}\n",
            super::short_name_hint(name)
        ));
        return Ok(());
    }
    let mut fields: Vec<&str> = Vec::new();
    for (name, _) in facts.iter().flat_map(Record::fields) {
        if !fields.contains(&name.as_str()) {
            fields.push(name);
        }
    }
    let type_heading = if fields.iter().any(|field| field.eq_ignore_ascii_case("type")) { "_type" } else { "type" };
    let mut writer =
        CsvWriter::new(out, selected.is_none().then_some(type_heading).into_iter().chain(fields.iter().copied()))?;
    for fact in &facts {
        let type_name = selected.is_none().then(|| Data::from(fact.type_name()));
        writer.row(type_name.iter().chain(fields.iter().map(|field| fact.get(field).unwrap_or(&Data::Null))))?;
    }
    Ok(writer.finish()?)
}
