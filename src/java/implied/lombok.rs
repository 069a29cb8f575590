//! Lombok's accessors, constructors, `equals` and `toString`.

use super::{Field, Writer, arguments, joined, parameters};
use crate::java::nodes::Annotation;
use crate::model::capitalised;

impl<'c> Writer<'c> {
    pub(super) fn lombok(&mut self) {
        for field in self.fields.clone() {
            self.accessors(&field);
        }
        self.constructors();
        self.builders();
        if let Some(options) = self.asked_for("EqualsAndHashCode") {
            self.equals(&self.chosen(&options, "EqualsAndHashCode"), options.says("callSuper"));
        }
        if let Some(options) = self.asked_for("ToString") {
            self.lombok_text_form(&options);
        }
    }

    /// An annotation of the class, which `@Data` and `@Value` stand for too.
    fn asked_for(&self, name: &str) -> Option<Annotation> {
        let modifiers = &self.notes.modifiers;
        let is_implied = modifiers.has("Data") || (modifiers.has("Value") && name != "Setter");
        modifiers.annotation(name).cloned().or_else(|| is_implied.then(Annotation::default))
    }

    fn is_final(&self, field: &Field<'_>) -> bool {
        let modifiers = &self.notes.modifiers;
        let by_default =
            modifiers.has("Value") || modifiers.annotation("FieldDefaults").is_some_and(|all| all.says("makeFinal"));
        field.modifiers.is("final") || (by_default && !field.modifiers.has("NonFinal"))
    }

    /// The fields that a constructor can be given.
    pub(super) fn settable(&self) -> Vec<Field<'c>> {
        let is_fixed =
            |field: &Field<'_>| self.is_final(field) && field.initial.is_some() && !field.modifiers.has("Default");
        self.fields.iter().filter(|field| !is_fixed(field)).cloned().collect()
    }

    fn accessors(&mut self, field: &Field<'_>) {
        let (Field { name, ty, .. }, class) = (field, &self.class.name);
        let wants = |accessor| {
            let annotation = field.modifiers.annotation(accessor).cloned().or_else(|| self.asked_for(accessor));
            annotation.is_some_and(|asked| !asked.value("value").is_some_and(|level| level.ends_with("NONE")))
        };
        let style = field.modifiers.annotation("Accessors").or(self.notes.modifiers.annotation("Accessors"));
        let is_fluent = style.is_some_and(|style| style.says("fluent"));
        let chains = style.and_then(|style| style.value("chain")).map_or(is_fluent, |chain| chain == "true");
        let flag = name.strip_prefix("is").filter(|rest| ty == "boolean" && rest.starts_with(char::is_uppercase));
        let property = capitalised(flag.unwrap_or(name));
        let called = |prefix| if is_fluent { name.to_string() } else { format!("{prefix}{property}") };
        let mut members = Vec::new();
        if wants("Getter") {
            members.push(format!(
                "public {ty} {}() {{ return {name}; }}",
                called(if ty == "boolean" { "is" } else { "get" })
            ));
        }
        if wants("Setter") && !self.is_final(field) {
            let (returns, end) = if chains { (class.as_str(), "return this; ") } else { ("void", "") };
            members.push(format!("public {returns} {}({ty} {name}) {{ this.{name} = {name}; {end}}}", called("set")));
        }
        if field.modifiers.has("With") || self.notes.modifiers.has("With") {
            let values = arguments(&self.settable());
            members.push(format!("public {class} with{property}({ty} {name}) {{ return new {class}({values}); }}"));
        }
        self.members.extend(members);
    }

    fn constructors(&mut self) {
        let (modifiers, all) = (&self.notes.modifiers, self.settable());
        let is_required =
            |field: &&Field<'_>| field.initial.is_none() && (self.is_final(field) || field.modifiers.has("NonNull"));
        let required: Vec<_> = all.iter().filter(is_required).cloned().collect();
        for (name, fields) in
            [("NoArgsConstructor", &[][..]), ("RequiredArgsConstructor", &required), ("AllArgsConstructor", &all)]
        {
            if let Some(options) = modifiers.annotation(name) {
                self.constructor_or_factory(fields, options.value("staticName"));
            }
        }
        // The first of these that is present supplies a constructor, if nothing else has.
        for (name, fields) in [("Builder", &all), ("Value", &all), ("Data", &required)] {
            if let Some(options) =
                modifiers.annotation(name).filter(|_| !self.has_constructor && self.notes.components.is_none())
            {
                self.constructor_or_factory(fields, options.value("staticConstructor"));
            }
        }
    }

    fn constructor_or_factory(&mut self, fields: &[Field<'_>], factory: Option<&str>) {
        self.constructor(fields, "");
        if let Some(factory) = factory {
            let (class, parameters, arguments) = (&self.class.name, parameters(fields), arguments(fields));
            self.members
                .push(format!("public static {class} {factory}({parameters}) {{ return new {class}({arguments}); }}"));
        }
    }

    /// The fields that `equals` or `toString` takes in.
    fn chosen(&self, options: &Annotation, annotation: &str) -> Vec<Field<'c>> {
        let is_listed = |key, field: &Field<'_>| options.values(key).any(|name| name == field.name);
        let is_chosen = |field: &&Field<'_>| {
            if field.modifiers.has(&format!("{annotation}.Include")) || is_listed("of", field) {
                return true;
            }
            let is_left_out = field.modifiers.has(&format!("{annotation}.Exclude"))
                || is_listed("exclude", field)
                || (field.modifiers.is("transient") && annotation != "ToString");
            !is_left_out && !options.says("onlyExplicitlyIncluded") && options.value("of").is_none()
        };
        self.fields.iter().filter(is_chosen).cloned().collect()
    }

    /// As in Lombok, it goes through a getter where one is written.
    fn lombok_text_form(&mut self, options: &Annotation) {
        let part = |field: &Field<'_>| {
            let gets_it = |name: String| name.eq_ignore_ascii_case(field.name) && !options.says("doNotUseGetters");
            let getter = self.class.methods.iter().find(|method| method.gets().is_some_and(gets_it));
            let value = getter.map_or(field.name.into(), |getter| format!("{}()", getter.name));
            let label = if options.value("includeFieldNames") == Some("false") {
                String::new()
            } else {
                format!("{}=", field.name)
            };
            format!("\"{label}\" + this.{value}")
        };
        let inherited = options.says("callSuper").then(|| "\"super=\" + super.toString()".to_owned());
        let own = joined(&self.chosen(options, "ToString"), " + \", \" + ", part);
        let mut names: Vec<_> =
            self.classes.enclosing(Some(self.id)).map(|id| self.classes[id].name.as_str()).collect();
        names.reverse();
        let parts = inherited.into_iter().chain(Some(own).filter(|own| !own.is_empty()));
        self.text_form(&format!("{}(", names.join(".")), parts, ")");
    }
}
