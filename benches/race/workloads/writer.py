"""Writes the files of one workload, in DRL and in CLIPS. It knows no workload."""

import json
from pathlib import Path

CLIPS_COUNTER = "(bind ?*fired* (+ ?*fired* 1))"
CLIPS_CHUNK = 200  # commands parsed ahead of each timed call

# Each line of script.clp redefines `play`. A deffunction is parsed when it is defined, so the clock inside it sees
# the engine and not the reader.
CLIPS_MAIN = r"""(defglobal ?*start* = (time) ?*preset* = (length$ (get-fact-list)))
(load* "rules.clp")
(defglobal ?*load* = (- (time) ?*start*) ?*line* = nil)
(open "script.clp" script "r")
(while (neq (bind ?*line* (readline script)) EOF) do (build ?*line*) (funcall play))
(format t "{\"fired\": %d, \"facts\": %d, \"load\": %f, \"run\": %f}%n"
    ?*fired* (- (length$ (get-fact-list)) ?*preset*) ?*load* ?*seconds*)
(exit)
"""


class Writer:
    """Collects the rules in both languages and streams the script in both."""

    def __init__(self, folder: Path, name: str, clips: bool) -> None:
        self.folder = folder
        self.drl = [f"package bench.{name};\n"]
        self.clp = ["(defglobal ?*fired* = 0 ?*seconds* = 0.0)\n"]
        self.script = (folder / "script.jsonl").open("w")
        self.batch = (folder / "script.clp").open("w") if clips else None
        self.chunk: list[str] = []
        self.commands: set[str] = set()

    def imports(self, *names: str) -> None:
        self.drl.append("".join(f"import {name};\n" for name in names))

    def declare(self, name: str, fields: str, key: bool = False) -> None:
        """`fields` reads "id:int name:String"; with `key` all of them make up equality."""
        pairs = [field.split(":") for field in fields.split()]
        mark = " @key" if key else ""
        self.drl.append(f"declare {name}\n" + "".join(f"    {f} : {t}{mark}\n" for f, t in pairs) + "end\n")
        self.clp.append(f"(deftemplate {name} " + " ".join(f"(slot {f})" for f, _ in pairs) + ")\n")

    def rule(self, name: str, when: str, then: str, lhs: str = "", rhs: str = "", salience: int = 0) -> None:
        def block(text: str) -> str:
            return "".join(f"    {line.strip()}\n" for line in text.strip().splitlines())

        attribute = f"    salience {salience}\n" if salience else ""
        self.drl.append(f'rule "{name}"\n{attribute}when\n{block(when)}then\n{block(then)}end\n')
        declare = f"    (declare (salience {salience}))\n" if salience else ""
        self.clp.append(
            f"(defrule {name.replace(' ', '-')}\n{declare}{block(lhs)}    =>\n{block(rhs)}    {CLIPS_COUNTER})\n"
        )

    def insert(self, kind: str, handle: str | None = None, /, **fields: object) -> None:
        """CLIPS finds the fact again by its field `id`."""
        self._insert(kind, handle, fields, "")

    def insert_local(self, kind: str, handle: str, /, **fields: object) -> None:
        """The fact must be deleted before the next end_round()."""
        self._insert(kind, handle, fields, handle)

    def modify(self, kind: str, handle: str, ident: int, field: str, value: object) -> None:
        self._emit({"modify": handle, "fields": {field: value}})
        self._command(f"set-{kind}-{field}", kind, f"(modify ?f ({field} ?value))", f"{ident} {value}")

    def delete(self, kind: str, handle: str, ident: int | None = None) -> None:
        self._emit({"delete": handle})
        if ident is None:
            self.chunk.append(f"(retract ?{handle})")
        else:
            self._command(f"drop-{kind}", kind, "(retract ?f)", f"{ident} nil")

    def fire(self) -> None:
        self._emit({"fire": "all"})
        self.chunk.append("(run)")

    def end_round(self) -> None:
        if len(self.chunk) >= CLIPS_CHUNK:
            self._flush()

    def close(self) -> None:
        self.script.close()
        (self.folder / "rules.drl").write_text("\n".join(self.drl))
        if self.batch:
            self._flush()
            self.batch.close()
            (self.folder / "rules.clp").write_text("\n".join(self.clp))
            (self.folder / "main.clp").write_text(CLIPS_MAIN)

    def _insert(self, kind: str, handle: str | None, fields: dict[str, object], variable: str) -> None:
        self._emit({"insert": kind, "fields": fields, **({"as": handle} if handle else {})})
        if self.batch:
            form = f"(assert ({kind} " + " ".join(f"({f} {v})" for f, v in fields.items()) + "))"
            self.chunk.append(f"(bind ?{variable} {form})" if variable else form)

    def _emit(self, command: dict[str, object]) -> None:
        self.script.write(json.dumps(command, separators=(",", ":")) + "\n")

    def _command(self, name: str, kind: str, action: str, arguments: str) -> None:
        # CLIPS finds a fact by index with a linear search, so its users address one through a hashed join instead.
        # These rules run alone, at once, and are not counted as firings.
        if not self.batch:
            return
        if name not in self.commands:
            self.commands.add(name)
            self.clp.append(
                f"(deftemplate {name} (slot id) (slot value))\n"
                f"(defrule {name}\n    (declare (salience 10000))\n    ?c <- ({name} (id ?id) (value ?value))\n"
                f"    ?f <- ({kind} (id ?id))\n    =>\n    (retract ?c)\n    {action})\n"
            )
        ident, value = arguments.split()
        self.chunk.append(f"(assert ({name} (id {ident}) (value {value}))) (run 1)")

    def _flush(self) -> None:
        if self.batch and self.chunk:
            self.batch.write(
                "(deffunction play () (bind ?t (time)) "
                + " ".join(self.chunk)
                + " (bind ?*seconds* (+ ?*seconds* (- (time) ?t))))\n"
            )
        self.chunk.clear()
