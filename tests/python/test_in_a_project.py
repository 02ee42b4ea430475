"""The package beside a project's own settings, hooks, packages and ways of running dbt."""

import json
import re
import shlex
import shutil

import pandas as pd
import pytest
from support.project import ROOT, raw
from support.samples import ARTICLE, add_article

USERS = """select id, case when id % 2 = 0 then 'control' else 'variant' end as arm, id % 3 as tier, id % 7 as spend
    from range(300) as numbers (id)"""
UNITS = {"kind": "units", "table": "users", "unit": "id", "arm": "arm", "dimensions": ["tier"]}
UNITS["metrics"] = {"spend": {"type": "mean", "column": "spend"}}


def nodes(project):
    return json.loads((project.path / "target" / "manifest.json").read_text())["nodes"]


@pytest.fixture
def shop(project):
    project.write("models/users.sql", USERS)
    return project


def test_project_wide_views_and_hooks_that_call_the_projects_own_macros(shop):
    names = ("label", "text", "settings", "dialect", "inputs")
    macros = [f"{{% macro {name}(team) %}}insert into main.calls values ('{name}'){{% endmacro %}}" for name in names]
    shop.write("macros/own.sql", "\n".join(macros))
    hooks = [f"{{{{ {name}('finance') }}}}" for name in names]
    shop.engine.query(shop, "create table calls (name text)")
    shop.settings = {
        "models": {
            "+materialized": "view",
            "+pre-hook": "select 1",
            "+post-hook": hooks,
            "ab_shrinkage": {"+tags": ["tests"]},
        }
    }
    shop.configure({"test": UNITS}, method="portfolio").dbt("--warn-error", "build")

    assert set(shop.table("segments").status) == {"ok"}
    models = {node["name"]: node for node in nodes(shop).values() if node["resource_type"] == "model"}
    assert models.pop("users")["config"]["materialized"] == "view"
    assert {(model["config"]["materialized"], *model["tags"]) for model in models.values()} == {("table", "tests")}
    calls = shop.engine.query(shop, "select name from calls").to_pandas().name.value_counts()
    assert calls.to_dict() == dict.fromkeys(names, len(models) + 1)

    # A partial parse reads the package's scan again, and none of its other models first.
    shop.write("models/users.sql", USERS.replace("300", "400"))
    (shop.path / "models" / "users.sql").rename(shop.path / "models" / "moved.sql")
    shop.write("models/marts/users.sql", "select * from {{ ref('moved') }}")
    shop.dbt("--warn-error", "build")
    assert nodes(shop)["model.ab_shrinkage.stg_shrinkage__totals"]["config"]["materialized"] == "table"


def test_tables_from_another_package_and_the_root_project_give_no_warning(project):
    project.write("dbt_packages/tracker/dbt_project.yml", {"name": "tracker"})
    project.write("dbt_packages/tracker/models/users.sql", USERS)
    project.write("analyses/users.sql", "select 1")
    add_article(project).configure(ARTICLE | {"test": UNITS}).dbt("--warn-error", "build")
    assert project.row("experiments", experiment_id="test").control_units == 150
    assert "model.tracker.users" in nodes(project)["model.ab_shrinkage.stg_shrinkage__totals"]["depends_on"]["nodes"]


def test_with_no_inputs_the_build_and_the_report_say_so(shop):
    shop.write(
        "dbt_project.yml", {"name": "shop", "profile": "shop", "vars": {"shop": {"shrinkage__inputs": {"test": UNITS}}}}
    )
    message = "vars that are nested under your project"
    assert message in shop.dbt("build").output
    assert shop.row("checks").check_name == "no_inputs"
    assert message in shop.report().stderr
    assert message in (shop.path / "report.html").read_text()


def test_the_slim_ci_recipe_sees_a_change_of_vars(shop):
    [recipe] = re.findall(r"^dbt (build .*state:modified.*)$", (ROOT / "docs" / "running.md").read_text(), re.M)
    shop.build({"test": UNITS})
    shutil.copytree(shop.path / "target", shop.path / "prod-artifacts")
    shop.schema = "pull_request"
    shop.use(shop.engine)
    assert "Nothing to do" in shop.dbt(*shlex.split(recipe)).output

    misspelt = UNITS | {"metrics": {"spend": {"type": "mean", "column": "spent"}}}
    assert "Did you mean 'spend'?" in shop.configure({"test": misspelt}).dbt(*shlex.split(recipe), passes=False).output
    shop.configure({"test": UNITS}, confidence=0.9).dbt(*shlex.split(recipe))
    ours = [node for node in nodes(shop).values() if node["package_name"] == "ab_shrinkage"]
    assert f"PASS={sum(node['config']['materialized'] != 'ephemeral' for node in ours)} " in shop.output
    assert (shop.row("experiments").confidence, shop.row("experiments").control_units) == (0.9, 150)


def test_every_var_is_in_the_fingerprint():
    read = {name for file in ROOT.glob("macros/**/*.sql") for name in re.findall(r"var\('(\w+)'", file.read_text())}
    description = (
        (ROOT / "models" / "staging" / "_staging.yml").read_text().partition("local_md5")[2].partition("}}")[0]
    )
    assert set(re.findall(r"var\('(\w+)'", description)) == read


def test_building_one_model_and_its_parents_on_an_empty_schema(engine, new_project):
    counts = pd.DataFrame({"arm": ["control", "variant"], "units": 10, "conversions": [1, 11]})
    project = new_project(engine).load(
        counts=counts.assign(experiment_id="test", metric="m", dimension="d", segment="s")
    )
    project.write("models/shrinkage__mine.sql", "select * from {{ ref('shrinkage__segments') }}")
    project.configure({"test": {"kind": "summaries", "table": raw("counts")}})
    project.dbt("build", "--select", "+shrinkage__mine", passes=False)
    assert "[error] invalid_value: Input 'test'" in project.output
    assert "FAIL 1 shrinkage__no_error_findings" in project.output
    assert "ERROR=1 SKIP=0" in project.output
    assert project.row("mine").status == "invalid_value"


@pytest.mark.parametrize("name", ["duckdb", pytest.param("postgres", marks=pytest.mark.warehouse)])
def test_a_dry_run_with_no_rows(request, new_project, name):
    project = add_article(new_project(request.getfixturevalue(name)))
    project.write("models/users.sql", "select 1 as id, 'control' as arm, 1 as tier, 1 as spend, now() as seen_at")
    project.write("models/shrinkage__rows.sql", "select * from {{ ab_shrinkage.unit_rows('log') }}")
    project.write("seeds/test_plan.csv", "experiment_id,arm\nA,control\n")
    metrics = {"spend": {"type": "mean", "table": "users", "at": "seen_at"}}
    history = {"name": "tier", "history": "users", "valid_from": "seen_at", "valid_to": "seen_at"}
    log = UNITS | {"kind": "exposures", "at": "seen_at", "metrics": metrics, "dimensions": [history]}
    project.configure(ARTICLE | {"test": UNITS, "log": log}, plan="test_plan", method="portfolio", backtest=True)
    project.dbt("--warn-error", "build", "--empty")
    assert project.table("segments").empty
    assert project.table("checks").empty


def test_a_default_build_has_two_python_models_and_neither_waits(shop):
    manifest = json.loads((shop.configure({"test": UNITS}).dbt("parse").path / "target" / "manifest.json").read_text())
    python = {name for name, node in manifest["nodes"].items() if node.get("language") == "python"}
    assert len(python) == 2
    ancestors = set(python)
    for _ in manifest["nodes"]:
        parents = {parent for name in ancestors for parent in manifest["parent_map"][name]}
        ancestors |= parents
    assert not parents & python


def test_a_table_names_the_build_and_settings_behind_its_numbers(project):
    first = add_article(project).build(ARTICLE).table("segments")
    invocation = json.loads((project.path / "target" / "run_results.json").read_text())["metadata"]["invocation_id"]
    for name in ("raw_effects", "segments", "pools", "experiments", "decisions", "impact", "checks"):
        assert set(project.table(name).build_id) == {invocation}

    project.configure(ARTICLE, method="portfolio", confidence=0.8)
    project.dbt("run", "--select", "shrinkage__segments", "shrinkage__pools")
    pd.testing.assert_frame_equal(project.table("segments"), first)
    assert set(project.table("pools").method) == {"moments"}
    assert project.report().exit_code == 0

    project.dbt("run", "--exclude", "int_shrinkage__posteriors")
    mixed = project.table("segments")
    assert (set(mixed.method), mixed.build_id.count()) == ({"moments"}, 0)
    assert "Out of date: shrinkage__checks, shrinkage__pools, shrinkage__segments." in project.report().stderr


def test_a_partial_build_reads_each_scan_with_its_own_configuration(shop):
    add_article(shop).build(ARTICLE | {"test": UNITS})
    before = shop.table("raw_effects").drop(columns="build_id")
    metrics = {"cost": UNITS["metrics"]["spend"] | {"better": "lower"}}
    changed = UNITS | {"control": "variant", "dimensions": [{"name": "level", "column": "tier"}], "metrics": metrics}
    shop.configure(ARTICLE | {"test": changed}).dbt("build", "--select", "counts+")
    pd.testing.assert_frame_equal(shop.table("raw_effects").drop(columns="build_id"), before)

    shop.dbt("build", "--select", "users+")
    assert list(shop.row("experiments", experiment_id="test")[["metric", "arm", "better"]]) == [
        "cost",
        "control",
        "lower",
    ]
    assert len(shop.table("segments", dimension="level")) == 3


@pytest.mark.parametrize(("method", "backtest"), [("portfolio", "true"), ("reml", "false")])
def test_settings_from_the_environment(project, method, backtest):
    settings = {name: f"{{{{ env_var('{name.upper()}') }}}}" for name in ("method", "backtest", "python")}
    add_article(project).configure(ARTICLE, **settings).dbt("build", METHOD=method, BACKTEST=backtest, PYTHON="true")
    assert set(project.table("segments").method) == {method}
    assert (project.table("priors").empty, project.table("backtest").empty) == (method == "reml", backtest == "false")


def test_the_report_refuses_tables_that_a_build_did_not_reach(shop):
    shop.build({"test": UNITS}).write("models/users.sql", USERS.replace("id % 7", "nullif(id, 5)"))
    shop.dbt("run", "--select", "users+", "--exclude", "shrinkage__checks")
    refused = shop.report()
    assert (refused.exit_code, (shop.path / "report.html").exists()) == (1, False)
    assert "different builds" in refused.stderr
    assert "Out of date: shrinkage__checks." in refused.stderr

    shop.dbt("run", "--select", "+shrinkage__segments")
    assert "shrinkage__experiments" in shop.report().stderr


def test_the_report_without_python_says_that_nothing_was_shrunk(project):
    add_article(project).build(ARTICLE, python=False)
    assert project.report().exit_code == 0
    page = (project.path / "report.html").read_text()
    assert page.count("had no Python models") == 3
    assert "none was compared" not in page
    assert list(project.table("decisions").decision) == ["ship", "ship_except"]


def test_unit_rows_mark_repeats_and_name_a_wrong_input(shop):
    shop.write("models/users.sql", USERS + " union all select 7, 'variant', 1, 0")
    shop.write("models/shrinkage__rows.sql", "select * from {{ ab_shrinkage.unit_rows('test') }}")
    shop.configure({"test": UNITS}).dbt("run", "--select", "+shrinkage__rows")
    assert list(shop.table("rows", exclusion="repeated_unit").unit_id) == [7, 7]
    assert list(shop.table("rows", spend=None).spend__exclusion) == ["repeated_unit"] * 2
    shop.write("models/shrinkage__rows.sql", "select * from {{ ab_shrinkage.unit_rows('tests') }}")
    assert (
        "found no input 'tests' of kind units or exposures. Did you mean 'test'?"
        in shop.dbt("parse", passes=False).output
    )
