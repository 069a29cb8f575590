//! Java's string form of a value.

use std::fmt::Write;

use super::{
    Class, DEEPEST, Digits, Exact, Fault, Heap, Object, RecordId, Temporal, TypeId, Value, Zone, calendar, class_name,
    elements, entries,
};

/// Appends what `String.valueOf` gives. Fails on a cycle, or if the text outgrows the heap's limit.
#[inline]
pub(crate) fn write_text(heap: &Heap, value: Value, out: &mut String) -> Result<(), Fault> {
    let Value::Str(id) = value else { return Writer { heap, out }.value(value, 0) };
    out.push_str(heap.str(id));
    heap.ensure_room(out.len())
}

/// Appends a number with zeros before it, up to a width.
pub(crate) fn write_padded(n: u64, width: usize, out: &mut String) {
    let mut buffer = itoa::Buffer::new();
    let digits = buffer.format(n);
    (digits.len()..width).for_each(|_| out.push('0'));
    out.push_str(digits);
}

pub(crate) fn to_text(heap: &Heap, value: Value) -> Result<String, Fault> {
    let mut text = heap.buffer();
    write_text(heap, value, &mut text).map(|()| text)
}

struct Writer<'a> {
    heap: &'a Heap,
    out: &'a mut String,
}

impl Writer<'_> {
    fn value(&mut self, value: Value, depth: usize) -> Result<(), Fault> {
        self.heap.owe(match value {
            Value::Str(_) | Value::Int(_) | Value::Long(_) => 3,
            _ => 12,
        });
        match value {
            Value::Record(_) | Value::Object(_) if depth == DEEPEST => return Err(Fault::too_deep()),
            Value::Record(record) => self.record(record, depth + 1)?,
            Value::Object(id) => self.object(value, self.heap.object(id), depth + 1)?,
            _ => self.plain(value),
        }
        self.heap.ensure_room(self.out.len())
    }

    fn plain(&mut self, value: Value) {
        let out = &mut *self.out;
        match value {
            Value::Str(id) => out.push_str(self.heap.str(id)),
            Value::Bool(flag) => out.push_str(if flag { "true" } else { "false" }),
            // Java's encoders also write half of a surrogate pair as a question mark.
            Value::Char(unit) => out.push(char::from_u32(unit.into()).unwrap_or('?')),
            Value::Int(n) => out.push_str(itoa::Buffer::new().format(n)),
            Value::Long(n) => out.push_str(itoa::Buffer::new().format(n)),
            Value::Float(x) => Digits::write_float(x, out),
            Value::Double(x) if let Some(few) = Exact::of_short_double(x) => few.write_plain(out),
            Value::Double(x) => Digits::write_double(x, out),
            Value::Date(days) => calendar::write_date(calendar::date(days), out),
            Value::DateTime(nanos, seconds) => calendar::write_date_time(calendar::date_time(seconds, nanos), out),
            Value::Enum(ty, place) => {
                let name = &self.heap.schema()[ty].constants()[place as usize];
                match ty {
                    TypeId::CHRONO_UNIT => {
                        name.split('_').for_each(|word| out.extend([&word[..1], &word[1..].to_lowercase()]))
                    }
                    _ => out.push_str(name),
                }
            }
            Value::Null | Value::Record(_) | Value::Object(_) => out.push_str("null"),
        }
    }

    fn record(&mut self, record: RecordId, depth: usize) -> Result<(), Fault> {
        let heap = self.heap;
        let declaration = &heap.schema()[heap.type_of(record)];
        self.out.push_str(&declaration.name);
        self.list("( ", declaration.field_ids(), " )", |this, field| {
            this.out.extend([&declaration[field].name, "="]);
            this.value(heap.field(record, field), depth)
        })
    }

    fn object(&mut self, this: Value, object: &Object, depth: usize) -> Result<(), Fault> {
        match object {
            Object::Decimal(number) => {
                self.heap.owe(2 * number.steps() as usize);
                number.write(self.out);
            }
            Object::Builder(text) => self.out.push_str(text),
            Object::Entry { key, value, .. } => self.entry((*key, *value), depth)?,
            _ if let Some(time) = Temporal::of(self.heap, this) => time.write(self.out),
            _ if let Some(zone) = Zone::of(self.heap, this) => _ = write!(self.out, "{zone}"),
            Object::Composite(class, parts) => self.composite(*class, parts, depth)?,
            _ => match (elements(self.heap, this), entries(self.heap, this)) {
                (Some(items), _) => self.list("[", items, "]", |this, item| this.value(item, depth))?,
                (_, Some(entries)) => self.list("{", entries, "}", |this, entry| this.entry(entry, depth))?,
                _ => self.out.push_str(&class_name(self.heap, this)),
            },
        }
        Ok(())
    }

    fn entry(&mut self, (key, value): (Value, Value), depth: usize) -> Result<(), Fault> {
        self.value(key, depth)?;
        self.out.push('=');
        self.value(value, depth)
    }

    fn composite(&mut self, class: Class, parts: &[Value], depth: usize) -> Result<(), Fault> {
        match (class, parts) {
            (Class::Period, &[Value::Int(years), Value::Int(months), Value::Int(days)]) => {
                self.out.push_str(if (years, months, days) == (0, 0, 0) { "P0D" } else { "P" });
                self.amounts([(years.into(), 'Y'), (months.into(), 'M'), (days.into(), 'D')]);
            }
            (Class::Duration, &[Value::Long(seconds), Value::Int(nanos)]) => self.duration(seconds, nanos),
            (Class::MathContext, &[digits, rounding]) => {
                self.out.push_str("precision=");
                self.plain(digits);
                self.out.push_str(" roundingMode=");
                self.plain(rounding);
            }
            (Class::BigInteger | Class::UUID | Class::Pattern, &[only]) => self.value(only, depth)?,
            (Class::StringJoiner, &[between, prefix, suffix, ref items @ ..]) => {
                self.plain(prefix);
                for (place, &item) in items.iter().enumerate() {
                    (place > 0).then_some(between).into_iter().chain([item]).for_each(|text| self.plain(text));
                    self.heap.ensure_room(self.out.len())?;
                }
                self.plain(suffix);
            }
            (_, &[held]) if class.is_atomic() => self.value(held, depth)?,
            (_, &[message, _]) if class.extends(Class::Throwable) => {
                self.out.extend([class.package(), ".", class.name()]);
                if message != Value::Null {
                    self.out.push_str(": ");
                    self.value(message, depth)?;
                }
            }
            (_, []) if class.extends(Class::Optional) => self.out.extend([class.name(), ".empty"]),
            _ if class.extends(Class::Optional) => {
                self.out.push_str(class.name());
                self.list("[", parts, "]", |this, &part| this.value(part, depth))?;
            }
            _ => self.out.push_str(class.name()),
        }
        Ok(())
    }

    fn duration(&mut self, seconds: i64, nanos: i32) {
        const SECOND: i128 = 1_000_000_000;
        let total = i128::from(seconds) * SECOND + i128::from(nanos);
        let (minutes, rest) = ((total / (60 * SECOND)) as i64, total % (60 * SECOND));
        self.out.push_str("PT");
        self.amounts([(minutes / 60, 'H'), (minutes % 60, 'M')]);
        if rest != 0 || total == 0 {
            let text = format!("{}.{:09}", rest.abs() / SECOND, rest.abs() % SECOND);
            self.out.extend([if rest < 0 { "-" } else { "" }, text.trim_end_matches('0').trim_end_matches('.'), "S"]);
        }
    }

    fn amounts(&mut self, amounts: impl IntoIterator<Item = (i64, char)>) {
        for (amount, unit) in amounts.into_iter().filter(|&(amount, _)| amount != 0) {
            _ = write!(self.out, "{amount}{unit}");
        }
    }

    fn list<T>(
        &mut self,
        open: &str,
        items: impl IntoIterator<Item = T>,
        close: &str,
        mut write: impl FnMut(&mut Self, T) -> Result<(), Fault>,
    ) -> Result<(), Fault> {
        self.out.push_str(open);
        for (index, item) in items.into_iter().enumerate() {
            self.out.push_str(if index == 0 { "" } else { ", " });
            write(self, item)?;
        }
        self.out.push_str(close);
        Ok(())
    }
}
