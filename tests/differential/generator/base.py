"""A rule base in the making."""

from dataclasses import dataclass, field

from .schema import Schema


def indented(lines: list[str]) -> str:
    return "".join(f"    {line}\n" for line in lines)


def printing(label: str, expressions: list[str]) -> str:
    return "System.out.println(" + ' + " " + '.join([f'"{label}"', *expressions]) + ");"


@dataclass
class RuleBase:
    items: list[str] = field(default_factory=list)
    # The queries that scripts may ask, with the number of their arguments.
    queries: dict[str, int] = field(default_factory=dict)
    # Drools' activation groups miss matches that have fired before, so with those nothing may be modified.
    may_modify: bool = True
    steps: int = 0

    def rule(self, head: str, attributes: list[str], conditions: list[str], action: list[str]) -> None:
        self.items.append(
            f"rule {head}\n{indented(attributes)}when\n{indented(conditions)}then\n{indented(action)}end\n"
        )

    def query(self, name: str, parameters: list[str], conditions: list[str]) -> None:
        self.queries[name] = len(parameters)
        listed = ", ".join(f"int {parameter}" for parameter in parameters)
        self.items.append(f"query {name}{f'({listed})' * bool(listed)}\n{indented(conditions)}end\n")

    def text(self, schema: Schema) -> str:
        items = "".join(self.items)
        return schema.header(items) + items
