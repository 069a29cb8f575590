//! Random rules and scripts, drawn from a tape of choices so that a failing case shrinks.
//!
//! Domains are tiny, so that joins meet and blockers come and go. No condition or action can fail.

use crate::value::{Data, Decimal, Record};

const HEADER: &str = r#"
import java.math.BigDecimal;
import java.util.List;
declare A  x : int  y : int  s : String  n : Integer  d : double  m : BigDecimal  l : List  w : Long  end
declare B  x : int  y : int  s : String  n : Integer  d : double  m : BigDecimal  l : List  w : Long  end
declare C extends A end
declare T  source : int  first : int  last : int  end
declare L  x : int @key  y : int @key  end
query edge(int a, int b)  B(a, b;)  end
query above(int a, int b)  B(a, b; x < y) or (B(a, c; x < y) and above(c, b;))  end
query lonely(int a)  A(x == a, $y : y) not B(x == $y)  end
query totals  A($x : x) accumulate(B(x == $x, $y : y); $sum : sum($y))  end
"#;

/// The queries of the header, with how many arguments each takes.
const QUERIES: [usize; 4] = [2, 2, 1, 0];
const COMPARISONS: [&str; 7] = ["==", "==", "<", ">", "!=", "<=", ">="];

#[derive(Debug)]
pub(super) enum Command {
    Insert(Record),
    /// Facts go by the order of their insertion, and may be gone.
    Modify(usize, &'static str, Data),
    Delete(usize),
    Focus,
    Fire(usize),
    Query(usize, Vec<i32>),
}

/// The variables that are in reach.
#[derive(Clone, Default)]
struct Scope {
    numbers: Vec<String>,
    /// Those of types with all the fields.
    facts: Vec<String>,
}

pub(super) struct Generator<'a> {
    tape: std::slice::Iter<'a, u8>,
    names: usize,
    /// Whether to keep to what direct plans can do, which few rules would by chance.
    is_plain: bool,
}

impl<'a> Generator<'a> {
    pub(super) fn new(tape: &'a [u8]) -> Self {
        Self { tape: tape.iter(), names: 0, is_plain: false }
    }

    /// Zero, the simplest choice, once the tape has run out.
    fn below(&mut self, bound: usize) -> usize {
        self.tape.next().map_or(0, |&byte| usize::from(byte) % bound)
    }

    fn pick<T: Clone>(&mut self, items: &[T]) -> T {
        items[self.below(items.len())].clone()
    }

    fn name(&mut self) -> String {
        self.names += 1;
        format!("$v{}", self.names)
    }

    fn number(&mut self, scope: &Scope) -> String {
        if scope.numbers.is_empty() || self.below(5) == 4 {
            self.below(4).to_string()
        } else {
            self.pick(&scope.numbers)
        }
    }

    pub(super) fn rules(&mut self) -> String {
        /// With more elements than this in a row, the naive engine can take minutes.
        const LONGEST: usize = 4;
        let (mut text, mut opening, mut opened) = (HEADER.to_owned(), (String::new(), Scope::default()), 0);
        self.is_plain = self.below(2) == 1;
        for index in 0..=self.below(5) {
            // Repeating an opening makes rules share nodes, and lengthening it makes them share some of those.
            if index == 0 || self.below(if self.is_plain { 4 } else { 2 }) == 0 {
                (opening.1, opened) = (Scope::default(), self.below(3));
                opening.0 = (0..opened).map(|_| self.pattern(&mut opening.1)).collect();
            }
            if self.below(6) == 5 && opened < LONGEST - 1 {
                opening.0 += &self.pattern(&mut opening.1);
                opened += 1;
            }
            let (mut condition, mut scope) = opening.clone();
            let depth = if opened < LONGEST - 1 { 2 } else { 0 };
            condition.extend((0..self.below(3).min(LONGEST - opened)).map(|_| self.element(&mut scope, depth)));
            let (attributes, action) = (self.attributes(&scope), self.action(index, &scope));
            text += &format!("rule r{index} {attributes}\nwhen {condition}\nthen {action} end\n");
        }
        text + "rule grouped agenda-group \"g\" when C(x == 0) then end"
    }

    fn attributes(&mut self, scope: &Scope) -> String {
        let salience = match self.below(if self.is_plain { 7 } else { 8 }) {
            7 => format!("salience({} - 1) ", self.number(scope)),
            choice @ 4.. => format!("salience {} ", choice as i32 - 5),
            _ => String::new(),
        };
        let others = [
            "no-loop",
            "lock-on-active",
            "activation-group \"a\"",
            "agenda-group \"g\"",
            "agenda-group \"g\" auto-focus",
        ];
        let choice = 11 - self.below(12);
        let choice = if self.is_plain { [0, 0, 0, 3].get(choice).copied().unwrap_or(choice + 1) } else { choice };
        salience + others.get(choice).unwrap_or(&"")
    }

    fn pattern(&mut self, scope: &mut Scope) -> String {
        let (fact, number, ty) = (self.name(), self.name(), self.pick(&["A", "B", "A", "B", "C", "L"]));
        let mut constraints: Vec<_> = (0..self.below(3)).map(|_| self.constraint(scope, ty != "L")).collect();
        if self.below(4) != 0 {
            constraints.push(format!("{number} : {}", self.pick(&["x", "y"])));
            scope.numbers.push(number);
        }
        scope.facts.extend((ty != "L").then(|| fact.clone()));
        format!("{fact} : {ty}({}){} ", constraints.join(", "), if self.below(12) == 11 { " @watch(y)" } else { "" })
    }

    fn constraint(&mut self, scope: &Scope, has_all_fields: bool) -> String {
        let (field, comparison, number) = (self.pick(&["x", "y"]), self.pick(&COMPARISONS), self.number(scope));
        match self.below(if has_all_fields { 16 } else { 8 }) {
            0..=4 => format!("{field} {comparison} {number}"),
            5 => format!("{field} {}in ({}, {})", self.pick(&["", "not "]), self.below(4), self.below(4)),
            6 => format!("x + y {comparison} {number}"),
            7 => {
                format!("({} || !({}))", self.constraint(scope, has_all_fields), self.constraint(scope, has_all_fields))
            }
            8 => format!("n {comparison} {number}"),
            9 | 10 => self
                .pick(&["s == \"a\"", "s != \"b\"", "s < \"b\"", "n == null", "d > 0.5", "d != 1", "m <= 1.0B"])
                .into(),
            _ if scope.facts.is_empty() => format!("{field} {comparison} {}", self.below(4)),
            11 => format!("this != (Object) {}", self.pick(&scope.facts)),
            _ => format!("{0} {comparison} {1}.{0}", self.pick(&["s", "n", "d", "m", "w"]), self.pick(&scope.facts)),
        }
    }

    fn element(&mut self, scope: &mut Scope, depth: usize) -> String {
        let (mut inner, result) = (scope.clone(), self.name());
        match self.below(if depth == 0 { 6 } else { 16 }) {
            11 | 13 if self.is_plain => self.totals(scope),
            9 | 14 if self.is_plain => self.element(scope, depth),
            0..=2 => self.pattern(scope),
            3..=5 => format!("{} {}", self.pick(&["not", "not", "exists"]), self.pattern(&mut inner)),
            6 | 7 => format!("{} ({}) ", self.pick(&["not", "exists"]), self.group(&mut inner, depth - 1)),
            8 => format!("forall({} {}) ", self.pattern(&mut inner), self.pattern(&mut inner)),
            9 | 10 => {
                let (source, function) = (self.conjunction(&mut inner, depth - 1), self.pick(&["sum", "min", "max"]));
                let input = self.number(&inner);
                scope.numbers.push(result.clone());
                format!("accumulate({source}; {result} : {function}({input})) ")
            }
            11 => format!("List(size != {}) from collect({}) ", self.below(3), self.pattern(&mut inner)),
            12 => format!("eval({} != {}) ", self.number(scope), self.below(4)),
            13 if !scope.facts.is_empty() => {
                scope.numbers.push(result.clone());
                format!("({result} : Integer(this != {}) from {}.l) ", self.number(&inner), self.pick(&scope.facts))
            }
            14 => {
                let (query, given) = (self.pick(&["edge", "above"]), self.number(scope));
                let arguments = self.pick(&[format!("{given}, {result}"), format!("{result}, {given}")]);
                scope.numbers.push(result);
                format!("{query}({arguments};) ")
            }
            _ => format!("({} or {}) ", self.pattern(&mut inner), self.pattern(&mut scope.clone())),
        }
    }

    fn totals(&mut self, scope: &mut Scope) -> String {
        let (input, sum, extreme) = (self.name(), self.name(), self.name());
        let (ty, comparison, number) = (self.pick(&["A", "B"]), self.pick(&["==", "==", "<="]), self.number(scope));
        let (first, second) = (self.pick(&["sum", "sum", "max"]), self.pick(&["count", "min", "max"]));
        let source = format!("{ty}(x {comparison} {number}, {input} : y)");
        if first == "max" {
            scope.numbers.push(sum.clone());
            return format!("accumulate({source}; {sum} : max({input})) ");
        }
        let test = format!("{extreme} {} {}", self.pick(&COMPARISONS), self.number(scope));
        scope.numbers.push(sum.clone());
        format!("accumulate({source}; {sum} : sum({input} * 2), {extreme} : {second}({input}); {test}) ")
    }

    fn conjunction(&mut self, scope: &mut Scope, depth: usize) -> String {
        let first = self.pattern(scope);
        if self.below(3) == 0 { first } else { format!("{first} and {}", self.element(scope, depth)) }
    }

    fn group(&mut self, scope: &mut Scope, depth: usize) -> String {
        match self.below(6) {
            0..=3 => self.conjunction(scope, depth),
            4 if !self.is_plain => format!("above({}, {};)", self.number(scope), self.number(scope)),
            _ => format!("({}) or {}", self.conjunction(&mut scope.clone(), depth), self.pattern(scope)),
        }
    }

    /// Each firing leaves a trace of its match, in the output or as a fact.
    fn action(&mut self, rule: usize, scope: &Scope) -> String {
        let numbers: String = scope.numbers.iter().map(|number| format!(" + \" \" + {number}")).collect();
        let [first, last] = [scope.numbers.first(), scope.numbers.last()].map(|number| number.map_or("0", |name| name));
        let mut action = match self.below(if self.is_plain { 8 } else { 2 }) {
            0 => format!("System.out.println(\"r{rule}\"{numbers});"),
            7 => format!("insertLogical(new L({first} % 3, {last} % 2));"),
            _ => format!("insert(new T({rule}, {first}, {last}));"),
        };
        for _ in 0..self.below(3) {
            let (x, y) = (self.number(scope), self.number(scope));
            action += &match self.below(12) {
                0 | 1 => format!(" insertLogical(new L({x} % 3, {y} % 2));"),
                2 | 6 => {
                    format!(
                        " insert(new {}({x} % 4, {y} % 4, \"a\", null, 0.5, null, null, null));",
                        self.pick(&["A", "B"])
                    )
                }
                3 => self.pick(&[" drools.setFocus(\"g\");", " drools.halt();", ""]).into(),
                _ if scope.facts.is_empty() => format!(" insertLogical(new L({x} % 2, 0));"),
                4 | 5 => format!(" delete({});", self.pick(&scope.facts)),
                _ => format!(" modify({}) {{ set{}(({x} + 1) % 4) }}", self.pick(&scope.facts), self.pick(&["X", "Y"])),
            };
        }
        action
    }

    fn value(&mut self, field: &str) -> Data {
        let decimal = |text: &str| Data::Decimal(text.parse::<Decimal>().expect("a decimal"));
        match field {
            "s" => self.pick(&[Some("a"), Some("b"), Some("c"), None]).into(),
            "n" => self.pick(&[Some(0), Some(1), Some(2), None]).into(),
            "w" => self.pick(&[Some(0), Some(1), Some(i64::MIN), None]).into(),
            "d" => self.pick(&[0.0, -0.0, 0.5, 1.0, f64::NAN]).into(),
            "m" => self.pick(&[decimal("1"), decimal("1.00"), decimal("1.0000001"), Data::Null]),
            "l" => (0..self.below(4)).map(|_| self.below(4) as i32).collect::<Vec<_>>().into(),
            _ => (self.below(4) as i32).into(),
        }
    }

    pub(super) fn script(&mut self) -> Vec<Command> {
        const FIELDS: [&str; 8] = ["x", "y", "s", "n", "d", "m", "l", "w"];
        let (mut commands, mut facts) = (Vec::new(), 0);
        while self.tape.len() > 0 {
            commands.push(match self.below(if facts < 3 { 1 } else { 16 }) {
                0..=3 if facts < 12 => {
                    facts += 1;
                    let blank = Record::new(self.pick(&["A", "B", "B", "C"]));
                    Command::Insert(FIELDS.iter().fold(blank, |record, &field| record.with(field, self.value(field))))
                }
                0..=8 => {
                    let field = FIELDS[self.below(18).saturating_sub(FIELDS.len()).max(self.below(2)) % FIELDS.len()];
                    Command::Modify(self.below(facts), field, self.value(field))
                }
                9 => Command::Delete(self.below(facts)),
                10 => Command::Focus,
                11 => {
                    let query = self.below(QUERIES.len());
                    Command::Query(query, (0..QUERIES[query]).map(|_| self.below(4) as i32).collect())
                }
                _ => Command::Fire(self.pick(&[8, 12, 1, 3])),
            });
        }
        commands.push(Command::Fire(8));
        commands
    }
}
