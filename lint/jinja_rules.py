"""The rules that keep the package's Jinja easy to follow. docs/architecture.md gives the reason for each."""

import re
import sys
from pathlib import Path

import jinja2
from jinja2 import nodes

ROOT = Path(__file__).parents[1]
PUBLIC_MACROS = {"sample_size", "significance", "unit_rows"}
CHANGING_METHODS = re.compile("append|clear|extend|insert|pop|popitem|remove|reverse|setdefault|sort|update")
# It exists to change dbt's own state.
MAY_CHANGE_ANYTHING = "macros/project/parser.sql"
MAY_READ_VARS = "macros/spec/"
MAY_READ_INPUTS = ("macros/scan/", "macros/unit_rows.sql", "models/staging/")
MAY_ASK_THE_KIND = ("macros/spec/", "macros/scan/scan.sql")


def problems(sources):
    """Yield a line for each broken rule. `sources` maps paths from the root to their text."""
    environment = jinja2.Environment(extensions=["jinja2.ext.do"])
    templates = {path: environment.parse(text) for path, text in sources.items()}
    macros = {macro.name for template in templates.values() for macro in template.find_all(nodes.Macro)}
    for path, template in templates.items():
        found = [*_slices(template), *_short_names(template), *_calls(template, macros), *_layers(path, template)]
        for scope in list(template.find_all(nodes.Macro)) or [template]:
            found += [] if path == MAY_CHANGE_ANYTHING else _changes(scope)
            if isinstance(scope, nodes.Macro):
                found += [*_macro_name(scope), *_returns_or_emits(scope), *_sources(scope)]
        yield from (f"{path}:{node.lineno}: {message}" for node, message in found)


def _changes(scope):
    """A list, mapping or namespace may be changed only by the macro that made it."""
    made_here = _made_here(scope)
    for call in scope.find_all(nodes.Call):
        if isinstance(call.node, nodes.Getattr) and CHANGING_METHODS.fullmatch(call.node.attr):
            owner = call.node.node
            if not (isinstance(owner, nodes.Name) and owner.name in made_here):
                yield call, f".{call.node.attr}() changes something that was not made here. Return a new value."
    for reference in scope.find_all(nodes.NSRef):
        if reference.name not in made_here:
            yield reference, f"`{reference.name}` was not made here. Return a new value."


def _made_here(scope):
    fresh, other = set(), {argument.name for argument in getattr(scope, "args", [])}
    for assignment in scope.find_all(nodes.Assign):
        pairs = [(assignment.target, assignment.node)]
        if isinstance(assignment.target, nodes.Tuple) and isinstance(assignment.node, nodes.Tuple):
            pairs = zip(assignment.target.items, assignment.node.items, strict=True)
        for target, value in pairs:
            is_fresh = isinstance(value, nodes.List | nodes.Dict) or _called_name(value) == "namespace"
            (fresh if is_fresh else other).update(_stored_names(target))
    for loop in scope.find_all(nodes.For):
        other.update(_stored_names(loop.target))
    return fresh - other


def _stored_names(target):
    return [name.name for name in (target, *target.find_all(nodes.Name)) if isinstance(name, nodes.Name)]


def _called_name(node):
    return node.node.name if isinstance(node, nodes.Call) and isinstance(node.node, nodes.Name) else None


def _slices(template):
    for lookup in template.find_all(nodes.Getitem):
        if isinstance(lookup.arg, nodes.Slice):
            yield lookup, "A slice hides which items it means. Name them."


def _short_names(template):
    for name in template.find_all(nodes.Name):
        if name.ctx != "load" and len(name.name) == 1:
            yield name, f"`{name.name}` does not say what it holds."


def _calls(template, macros):
    for name in template.find_all(nodes.Name):
        if name.name in macros:
            yield name, f"Call ab_shrinkage.{name.name} by its full name, or a user's model cannot find it."
    for lookup in _own_macros(template):
        if lookup.attr not in macros:
            yield lookup, f"There is no macro {lookup.attr}."


def _own_macros(template):
    lookups = template.find_all(nodes.Getattr)
    return [lookup for lookup in lookups if isinstance(lookup.node, nodes.Name) and lookup.node.name == "ab_shrinkage"]


def _layers(path, template):
    for call in template.find_all(nodes.Call):
        if _called_name(call) == "var" and not path.startswith(MAY_READ_VARS):
            yield call, "Read vars in macros/spec/."
    for lookup in _own_macros(template):
        if lookup.attr == "_declared_inputs" and not path.startswith(MAY_READ_INPUTS):
            yield lookup, "Only the scan reads the inputs. Pass on what this needs as rows of a staging model."
    for lookup in template.find_all(nodes.Getattr):
        if lookup.attr == "kind" and not path.startswith(MAY_ASK_THE_KIND):
            yield lookup, "An input's kind is settled at the start of the scan. Put what this needs in the spec."


def _macro_name(macro):
    if not (macro.name.startswith("_") or "__shrinkage_" in macro.name or macro.name in PUBLIC_MACROS):
        yield macro, f"Name it _{macro.name}: in a user's hook, ours would hide their macro of the same name."


def _returns_or_emits(macro):
    returns = any(_called_name(call) == "return" for call in macro.find_all(nodes.Call))
    captured = {id(data) for block in macro.find_all(nodes.AssignBlock) for data in block.find_all(nodes.TemplateData)}
    emits = any(data.data.strip() and id(data) not in captured for data in macro.find_all(nodes.TemplateData))
    if returns and emits:
        yield macro, f"{macro.name} both returns a value and emits SQL. Do one."


def _sources(macro):
    """A step that names a CTE of its caller's breaks when the steps are reordered."""
    sql = re.sub(r"--.*", "", "?".join(data.data for data in macro.find_all(nodes.TemplateData)))
    for name in re.findall(r"\b(?:from|join) ([a-z_]+)\b", sql):
        if not re.search(rf"\b{name} as \(", sql):
            yield macro, f"{macro.name} reads `{name}`, which it was not given. Take the source as an argument."


if __name__ == "__main__":
    files = [file for folder in ("macros", "models", "tests/dbt") for file in sorted((ROOT / folder).rglob("*.sql"))]
    sys.exit("\n".join(problems({file.relative_to(ROOT).as_posix(): file.read_text() for file in files})) or None)
