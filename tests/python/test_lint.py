"""Each of the lint's rules catches what it is for."""

import pytest

from lint.jinja_rules import problems


def macro(body, name="_step"):
    return f"{{% macro {name}(spec) %}}{body}{{% endmacro %}}"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (macro("{% do spec.update({'key': 1}) %}"), ".update() changes something"),
        (macro("{% do spec.metrics.append(1) %}"), ".append() changes something"),
        (macro("{% set metrics = spec.metrics %}{% do metrics.pop() %}"), ".pop() changes something"),
        (macro("{% set own = [spec] %}{% for item in own %}{% do item.clear() %}{% endfor %}"), ".clear() changes"),
        (macro("{% set spec.total = 1 %}"), "`spec` was not made here"),
        (macro("{{ spec.columns[2:8] }}"), "A slice"),
        (macro("{% for n in spec %}{% endfor %}"), "`n` does not say"),
        (macro("{{ _step(spec) }}"), "by its full name"),
        (macro("{{ ab_shrinkage._stpe(spec) }}"), "There is no macro _stpe"),
        (macro("", name="label"), "Name it _label"),
        (macro("select 1{{ return(spec) }}"), "both returns a value and emits SQL"),
        (macro("select * from measured"), "reads `measured`, which it was not given"),
        (macro("{{ var('shrinkage__method') }}"), "Read vars in macros/spec/"),
        (macro("{{ ab_shrinkage._declared_inputs() }}", name="_declared_inputs"), "Only the scan reads the inputs"),
        (macro("{{ spec.kind }}"), "kind is settled"),
    ],
)
def test_a_broken_rule(text, message):
    [problem] = problems({"macros/sql/step.sql": text})
    assert message in problem


def test_a_macro_may_change_what_it_made():
    body = "{% set names, seen = [], {} %}{% do names.append(spec) %}{% do seen.update(spec) %}select 1 from {{ spec }}"
    assert not list(problems({"macros/sql/step.sql": macro(body)}))
