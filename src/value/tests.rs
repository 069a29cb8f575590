use std::sync::Arc;

use super::*;

/// A heap that knows `Node(id: int @key, next: Object @key, day: DayOfWeek)` and `Plain(nodes: List<Node>)`.
struct Fixture {
    heap: Heap,
    node: TypeId,
    plain: TypeId,
}

impl Fixture {
    fn new() -> Self {
        let mut schema = Schema::default();
        let mut declare = |name: &str, fields: &[(&str, Type, bool)]| {
            let fields = fields.iter().cloned().map(|(name, ty, key)| Field { name: name.into(), ty, key, span: None });
            let declaration = Declaration { fields: fields.collect(), ..Declaration::new(name, Shape::Record) };
            schema.declare(format!("shop.{name}"), declaration).unwrap()
        };
        let day = Type::Enum(TypeId::DAY_OF_WEEK);
        let node = declare("Node", &[("id", Type::INT, true), ("next", Type::OBJECT, true), ("day", day, false)]);
        let plain = declare("Plain", &[("nodes", Type::generic(Class::List, [Type::Record(node)]), false)]);
        let mut heap = Heap::new(Arc::new(schema), Arc::default());
        heap.set_limit(1 << 24);
        Self { heap, node, plain }
    }

    fn node(&mut self, id: i32, next: Value) -> RecordId {
        self.heap.record(self.node, &[Value::Int(id), next, Value::Null])
    }

    fn chain(&mut self, length: i32, end: Value) -> Value {
        (0..length).fold(end, |next, _| Value::Record(self.node(1, next)))
    }

    fn ring(&mut self, length: i32) -> Value {
        let last = self.node(1, Value::Null);
        let first = self.chain(length - 1, Value::Record(last));
        self.heap.set_field(last, FieldId(1), first);
        first
    }

    fn decimal(&mut self, text: &str) -> Value {
        decimal(&mut self.heap, Exact::parse(text).unwrap())
    }
}

impl Maker for Fixture {
    fn heap(&mut self) -> &mut Heap {
        &mut self.heap
    }

    fn blank(&mut self, ty: TypeId) -> Result<RecordId, Fault> {
        let zeros: Vec<_> = self.heap.schema()[ty].fields.iter().map(|field| field.ty.zero()).collect();
        Ok(self.heap.record(ty, &zeros))
    }
}

#[test]
fn records_are_equal_by_their_keys_or_else_by_identity() {
    let mut it = Fixture::new();
    let [a, b, c] = [1, 1, 2].map(|id| it.node(id, Value::Null));
    it.heap.set_field(b, FieldId(2), Value::Enum(TypeId::DAY_OF_WEEK, 0));
    let [x, y] = [(); 2].map(|()| it.blank(it.plain).unwrap());
    let equal = |a, b| equals(&it.heap, Value::Record(a), Value::Record(b));
    assert_eq!([equal(a, b), equal(a, c), equal(x, x), equal(x, y), equal(a, x)], [true, false, true, false, false]);
    assert_eq!(hash(&it.heap, Value::Record(a)), hash(&it.heap, Value::Record(b)));
    assert_eq!(to_text(&it.heap, Value::Record(b)).unwrap(), "Node( id=1, next=null, day=MONDAY )");
}

#[test]
fn cyclic_and_deep_values_are_compared_but_not_printed() {
    let mut it = Fixture::new();
    let rings = (it.ring(2), it.ring(3));
    let chains = (it.chain(20_000, Value::Int(0)), it.chain(20_000, Value::Int(0)));
    let other = it.chain(20_000, Value::Int(1));
    for (a, b) in [rings, chains] {
        assert!(equals(&it.heap, a, b) && !equals(&it.heap, a, other));
        assert_eq!(hash(&it.heap, a), hash(&it.heap, b));
        let faults = [to_text(&it.heap, a).err(), export(&it.heap, a).err(), hash_code(&it.heap, a).err()];
        assert_eq!(faults.map(|fault| fault?.reached()), [Some(Limit::Depth); 3]);
    }
}

#[test]
fn shared_parts_cannot_make_the_work_explode() {
    let mut it = Fixture::new();
    it.heap.set_limit(1 << 16);
    let [a, b] = [(); 2].map(|()| (0..60).fold(Value::Null, |half, _| new_list(&mut it.heap, vec![half, half])));
    assert!(equals(&it.heap, a, b));
    assert_eq!(hash(&it.heap, a), hash(&it.heap, b));
    assert!(to_text(&it.heap, a).is_err() && export(&it.heap, a).is_err() && hash_code(&it.heap, a).is_err());
}

#[test]
fn constraints_compare_numbers_by_magnitude() {
    let mut it = Fixture::new();
    let ascending = [
        vec![Value::Double(f64::NEG_INFINITY)],
        vec![Value::Int(0), Value::Double(-0.0), Value::Float(0.0), it.decimal("0.00")],
        vec![Value::Double(0.1), it.decimal("0.10"), it.decimal("0.1000000000000000000000")],
        vec![Value::Int(100), Value::Long(100), Value::Double(100.0), it.decimal("1E+2")],
        vec![Value::Long(1 << 53), Value::Double(9_007_199_254_740_992.0)],
        vec![Value::Long((1 << 53) + 1), it.decimal("9007199254740993")],
    ];
    let ranked =
        || ascending.iter().enumerate().flat_map(|(rank, equals)| equals.iter().map(move |&value| (rank, value)));
    for ((i, a), (j, b)) in ranked().flat_map(|a| ranked().map(move |b| (a, b))) {
        assert_eq!(order(&it.heap, a, b), Some(i.cmp(&j)), "{a:?} {b:?}");
        assert_eq!(compare(&it.heap, Comparison::Eq, a, b), i == j);
        assert!(i != j || loose_hash(&it.heap, a) == loose_hash(&it.heap, b), "{a:?} {b:?}");
    }
    let passes =
        |value| [Comparison::Eq, Comparison::Ne, Comparison::Le].map(|test| compare(&it.heap, test, value, value));
    assert_eq!(passes(Value::Null), [true, false, false]);
    assert_eq!(passes(Value::Double(f64::NAN)), [false, true, false]);
}

#[test]
fn arithmetic_wraps_and_casts_saturate() {
    let mut it = Fixture::new();
    let (ten, three) = (it.decimal("10.00"), it.decimal("3"));
    for (operator, a, b, expected) in [
        (Operator::Divide, Value::Int(i32::MIN), Value::Int(-1), "-2147483648"),
        (Operator::Remainder, Value::Int(-7), Value::Int(2), "-1"),
        (Operator::Remainder, Value::Long(1), Value::Long(0), "division by zero"),
        (Operator::ShiftLeft, Value::Int(1), Value::Int(33), "2"),
        (Operator::ShiftRightUnsigned, Value::Int(-16), Value::Int(28), "15"),
        (Operator::Add, Value::Float(16_777_216.0), Value::Float(1.0), "1.6777216E7"),
        (Operator::Xor, Value::Bool(true), Value::Bool(true), "false"),
        (Operator::Multiply, ten, three, "30.00"),
        (Operator::Add, Value::Long((1 << 60) + (1 << 36) + 1), Value::Float(0.0), "1.15292164E18"),
        (Operator::Divide, ten, three, "3.333333333333333333333333333333333"),
        (Operator::Add, ten, Value::Null, "null cannot be used as a number"),
    ] {
        let found = arithmetic(&mut it.heap, operator, a, b).and_then(|value| to_text(&it.heap, value));
        assert_eq!(found.unwrap_or_else(|fault| fault.message().into()), expected);
    }
    let mut cast = |value, to| convert(&mut it.heap, value, &Type::Primitive(to)).ok();
    assert_eq!(cast(Value::Double(1e20), Primitive::Int), Some(Value::Int(i32::MAX)));
    assert_eq!(cast(Value::Double(1e20), Primitive::Byte), Some(Value::Int(-1)));
    assert_eq!(cast(Value::Long(1 << 32), Primitive::Int), Some(Value::Int(0)));
    assert_eq!(cast(Value::Null, Primitive::Int), None);
}

fn plain(field: &str, value: impl Into<Data>) -> Data {
    Record::new("Plain").with("nodes", vec![Data::Map(vec![(field.into(), value.into())])]).into()
}

#[test]
fn data_goes_in_and_comes_out() {
    let mut it = Fixture::new();
    let value = import(&mut it, &plain("day", "FRIDAY"), &Type::OBJECT).unwrap();
    let expected = r#"Plain(nodes: [Node(id: 0, next: null, day: "FRIDAY")])"#;
    assert_eq!(export(&it.heap, value).unwrap().to_string(), expected);
    for (data, ty) in [
        (Data::Float(0.1), Type::Primitive(Primitive::Float)),
        (Data::Date("1969-12-31".parse().unwrap()), Type::Date),
        (Data::DateTime("1969-12-31T23:59:59.25".parse().unwrap()), Type::DateTime),
        (Data::Map(vec![("7".into(), Data::Null)]), Type::generic(Class::TreeMap, [Type::INT.boxed(), Type::String])),
    ] {
        let value = import(&mut it, &data, &ty).unwrap();
        assert!(is_instance(&it.heap, value, &ty));
        assert_eq!(export(&it.heap, value).unwrap(), data);
    }
}

#[test]
fn bad_data_is_refused_with_its_path() {
    for (data, message) in [
        (plain("id", 1.5), "field `nodes[0].id`: expected int, found 1.5"),
        (plain("id", 1_i64 << 40), "field `nodes[0].id`: expected int, found 1099511627776"),
        (plain("id", Data::Null), "field `nodes[0].id`: expected int, found null; declare it as Integer to allow null"),
        (plain("day", "FRYDAY"), "field `nodes[0].day`: expected DayOfWeek, found \"FRYDAY\"; did you mean `FRIDAY`?"),
        (plain("nxet", 1), "field `nodes[0]`: Node has no field `nxet`; did you mean `next`?"),
        (Record::new("Plane").into(), "the rules declare no type `Plane`; did you mean `Plain`?"),
    ] {
        assert_eq!(import(&mut Fixture::new(), &data, &Type::OBJECT).unwrap_err().message(), message);
    }
}

#[test]
fn days_are_counted_as_the_calendar_library_counts_them() {
    use jiff::civil::Date;
    assert_eq!(calendar::DAYS, calendar::days(Date::MIN)..=calendar::days(Date::MAX));
    for days in calendar::DAYS.step_by(397).chain(10_000..12_000).chain([*calendar::DAYS.end()]) {
        let date = calendar::date_time(i64::from(days) * calendar::DAY, 0).date();
        assert_eq!((calendar::date(days), calendar::days(date)), (date, days));
    }
}

#[test]
fn equal_strings_are_one_however_they_were_made_and_across_collections() {
    let mut literals = Literals::default();
    let literal = Value::Str(literals.intern("abé"));
    let mut heap = Heap::new(Arc::default(), Arc::new(literals));
    let (mut rng, mut live) = (fastrand::Rng::with_seed(1), vec![(literal, String::from("abé"))]);
    for _ in 0..3000 {
        let (Value::Str(whole), text) = live[rng.usize(..live.len())].clone() else { unreachable!() };
        let made = if rng.bool() {
            let start = text.floor_char_boundary(rng.usize(..=text.len()));
            let end = text.floor_char_boundary(rng.usize(start..=text.len()));
            (heap.substring(whole, start..end), text[start..end].to_owned())
        } else {
            let text: String = (0..rng.usize(..7)).filter_map(|_| rng.choice(['a', 'b', 'é'])).collect();
            (heap.string(&text), text)
        };
        for (value, text) in &live {
            assert_eq!(*value == made.0, *text == made.1, "{text} {}", made.1);
        }
        live.push(made);
        if live.len() == 40 {
            live.retain(|&(value, _)| value == literal || rng.bool());
            heap.collect(live.iter().map(|&(value, _)| value));
            live.iter().for_each(|(value, text)| assert_eq!(&to_text(&heap, *value).unwrap(), text));
        }
    }
}

#[test]
fn strings_differ_by_their_length_and_by_any_one_byte() {
    let (mut heap, mut seen) = (Heap::new(Arc::default(), Arc::default()), Vec::new());
    for (filler, length) in ['\0', 'a'].into_iter().flat_map(|filler| (1..20).map(move |length| (filler, length))) {
        for odd in 0..=length {
            let text: String = (0..length).map(|place| if place == odd { 'b' } else { filler }).collect();
            seen.push((heap.string(&text), text));
        }
    }
    seen.push((heap.string(""), String::new()));
    for (value, text) in &seen {
        assert_eq!((heap.string(text), &to_text(&heap, *value).unwrap()), (*value, text));
    }
}
