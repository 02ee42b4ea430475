"""Wrong configuration stops the build, and names the input, the key and the way out."""

import re

import pandas as pd
import pytest
from support.project import ROOT, raw

import ab_shrinkage
from ab_shrinkage.stats import methods
from ab_shrinkage.stats.segments import MOST_SEGMENTS

UNITS = {"kind": "units", "table": raw("users"), "arm": "arm", "metrics": {"m": {"type": "mean", "column": "spend"}}}
EVENTS = {"type": "mean", "table": raw("users"), "at": "t"}


def with_metric(**keys):
    return UNITS | {"metrics": {"m": UNITS["metrics"]["m"] | keys}}


@pytest.fixture(scope="module")
def users(new_project):
    table = pd.DataFrame({"arm": ["control", "variant"] * 3, "spend": range(6), "typed": ["1,50"] * 6})
    table = table.assign(huge=table.spend + 2.0**53, narrow=(table.spend + 2**24).astype("float32"))
    return new_project().load(users=table).declare("unloaded")


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        (UNITS | {"dimenisons": []}, "test has the unknown key 'dimenisons'. Did you mean 'dimensions'?"),
        (UNITS | {"kind": "unit"}, "test.kind is 'unit'. Did you mean 'units'?"),
        ({"kind": "units", "table": raw("users")}, "test lacks the key 'arm'"),
        (UNITS | {"dimensions": "arm"}, "test.dimensions is 'arm', and must be a list"),
        (
            UNITS | {"dimensions": [{"name": "arm", "top": "ten"}]},
            "test.dimensions.arm.top is 'ten'. Give a whole number",
        ),
        (UNITS | {"dimensions": [{"name": "x", "cross": ["arm"]}]}, "List two or three different columns"),
        (
            UNITS | {"kind": "exposures", "unit": "u", "at": "t", "as_of": "2026-02-30"},
            "test.as_of is '2026-02-30'. Give a date",
        ),
        (with_metric(cap=99), "test.metrics.m.cap is '99'. Give a fraction"),
        (with_metric(type="ratio"), "test.metrics.m lacks the key 'per'"),
        (
            with_metric(column="spent"),
            "test.metrics.m.column needs one column 'spent', and 'raw.users' has none. Did you mean 'spend'?",
        ),
        (
            with_metric(column="typed"),
            "test.metrics.m.column needs a number in column 'typed' of 'raw.users', which holds text such as '1,50'",
        ),
        (UNITS | {"table": raw("unloaded")}, "test.table is 'raw.unloaded', which is not in the warehouse"),
        (UNITS | {"table": "usres"}, "'usres'"),
        (UNITS | {"table": "{{ ref('users') }}"}, "Give the bare name of a model"),
        (UNITS | {"where": "arm <> '{{ var(\"skip\") }}'"}, 'test.where holds the Jinja {{ var("skip") }}'),
        (UNITS | {"where": "{% if true %}spend > 0{% endif %}"}, "test.where holds the Jinja {% if"),
        (
            UNITS | {"kind": "exposures", "unit": "u", "at": "t", "metrics": {"m": EVENTS | {"where": "{{ 'x' }}"}}},
            "test.metrics.m.where holds the Jinja",
        ),
        (
            {"kind": "effects", "table": raw("users"), "control": "old"},
            "test.control has no meaning for `kind: effects`",
        ),
        (
            UNITS | {"dimensions": [{"name": "spend", "edges": [30, 7]}]},
            "edges has '7' after '30'. List the edges from",
        ),
        (UNITS | {"dimensions": [{"name": "spend", "edges": 7}]}, "edges is '7', and must be a list"),
        (UNITS | {"dimensions": [{"name": "typed", "edges": [7]}]}, "test.dimensions.typed needs a number in column"),
        (UNITS | {"dimensions": [{"name": "typed", "ordered": True}]}, "test.dimensions.typed.ordered needs a number"),
        (UNITS | {"dimensions": [{"name": "spend", "edges": [7], "top": 2}]}, "has both `edges` and `top`"),
        (UNITS | {"dimensions": [{"name": "typed", "table": raw("users")}]}, "is joined on the input's `unit`"),
        (UNITS | {"unit": "huge"}, "test.unit needs exact ids in column 'huge' of 'raw.users', which holds floats"),
        (UNITS | {"unit": "narrow"}, "test.unit needs exact ids in column 'narrow'"),
        (
            UNITS | {"kind": "exposures", "unit": "u", "at": "t", "identity": {"table": raw("users"), "other": "U"}},
            "test.identity.other is 'U', like the input's `unit`",
        ),
        ({"kind": "summaries", "table": raw("users")}, "test.table needs one column 'experiment_id'"),
    ],
)
def test_a_wrong_input(users, spec, message):
    assert message in users.build({"test": spec}, passes=False).output


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"method": "REML"}, "shrinkage__method is 'REML'. Did you mean 'reml'?"),
        ({"confidence": 95}, "shrinkage__confidence is '95'. Give a fraction"),
        ({"severity": {"short_tests": "error"}}, "Did you mean 'short_test'?"),
    ],
)
def test_a_wrong_setting(users, settings, message):
    assert message in users.build({"test": UNITS}, passes=False, **settings).output


def test_braces_that_are_not_jinja_stay_in_a_filter(users):
    users.build({"test": UNITS | {"where": "typed not like '{%' and typed <> '{{1,2},{3,4}}' and spend > 0"}})
    assert users.row("experiments").control_units == 2


def test_a_seed_saved_with_semicolons(project):
    project.write("seeds/counts.csv", "experiment_id;metric;arm;units;conversions\nA;m;control;10;1\n")
    project.build({"test": {"kind": "summaries", "table": "counts"}}, passes=False)
    assert "Save the seed with commas, or set its `delimiter`" in project.output


def test_a_calculator_refuses_impossible_counts(users):
    counts = "{control_units: 10, control_conversions: 11, variant_units: 10, variant_conversions: 1}"
    users.configure().dbt("run-operation", "ab_shrinkage.significance", "--args", counts, passes=False)
    assert "control_conversions is above control_units" in users.output


def test_a_project_compiles_before_its_tables_exist_and_keeps_its_own_macros(project):
    project.write("models/users.sql", "select 'control' as arm, {{ label(1) }} as spend")
    project.write("macros/own.sql", "{% macro label(x) %}{{ x }}{% endmacro %}{% macro settings() %}{% endmacro %}")
    project.configure({"test": UNITS | {"table": "users"}}).dbt("compile").dbt("build", "--empty").dbt("build")
    assert project.row("experiments").control_mean == 1


def test_the_dbt_package_and_the_library_agree():
    settings = (ROOT / "macros" / "spec" / "settings.sql").read_text()
    assert f"'version': '{ab_shrinkage.__version__}'" in settings
    assert f'version: "{ab_shrinkage.__version__}"' in (ROOT / "dbt_project.yml").read_text()
    assert str(sorted(methods.NAMES)) in settings
    assert re.search(rf"'most_segments': {MOST_SEGMENTS}\b", settings)


def test_the_sql_and_the_yaml_agree_on_where_python_runs():
    files = ROOT / "macros" / "spec" / "settings.sql", ROOT / "python_models" / "python" / "_python.yml"
    lists = [found for file in files for found in re.findall(r"\['duckdb'.*?\]", file.read_text())]
    assert (len(lists), len(set(lists))) == (4, 1)
    assert f"not in {[name for name in methods.NAMES if not methods.named(name).learns]}" in files[1].read_text()
