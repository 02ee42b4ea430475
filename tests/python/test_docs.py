"""Every example in the README and the docs."""

import json
import re
import shlex
import sys
import tomllib

import numpy as np
import pandas as pd
import pytest
import sqlglot
import yaml
from support import column_reference
from support.project import PROGRAMS, ROOT, run
from support.samples import ARTICLE, add_article, article_counts

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]


def blocks(language, page=""):
    texts = [file.read_text() for file in PAGES if file.stem == page or not page]
    return [block for text in texts for block in re.findall(rf"```{language}\n(.*?)```", text, re.S)]


def settings(page=""):
    return [yaml.safe_load(block) for block in blocks("yaml", page)]


@pytest.fixture(scope="module")
def shop(new_project):
    """A project with the tables that the examples name."""
    random, size = np.random.default_rng(0), 2000
    users = pd.DataFrame({name: np.arange(size) for name in ("customer_id", "user_id")})
    users = users.assign(household_id=users.user_id // 2, arm=np.where(users.user_id // 2 % 2, "E-Mail", "No E-Mail"))
    users = users.assign(**{name: random.choice(list("abc"), size) for name in ("channel", "country", "platform")})
    users = users.assign(
        **{
            name: random.poisson(2 + (users.arm == "E-Mail"))
            for name in ("spend", "spend_before", "orders", "complaints")
        }
    )
    users = users.assign(visited=users.orders > 1, amount=users.spend, plan=users.channel, exposed_at="2026-03-02")
    project = add_article(new_project())
    project.write("seeds/fct_email_test.csv", users.to_csv(index=False))
    project.write("seeds/experiment_plan.csv", blocks("csv", "plan")[0])
    for name, columns in {
        "exposures": "* replace (if(arm = 'E-Mail', 'new', 'control') as arm)",
        "orders": "*, exposed_at + (user_id % 20 - 5) as ordered_at",
        "users_snapshot": "*, exposed_at - 1 as dbt_valid_from, null::date as dbt_valid_to",
    }.items():
        project.write(f"models/{name}.sql", f"select {columns} from {{{{ ref('fct_email_test') }}}}")
    project.write("models/segment_counts.sql", "select * from {{ ref('counts') }}")
    return project


@pytest.mark.parametrize(
    "example", [example for example in settings() if "vars" in example and example not in settings("guide")]
)
def test_a_configuration_builds(shop, example):
    variables = settings("configuration")[0]["vars"] | example["vars"]
    shop.write("dbt_project.yml", {"name": "shop", "profile": "shop"} | example | {"vars": variables})
    assert set(shop.dbt("build").table("segments").status) == {"ok"}


def test_the_guide(project):
    """Two nights of the job. The checkout adds 10 points and is rolled out, and the ranking test grows in between."""
    visitors = pd.DataFrame({"number": np.arange(4000)}).eval("day = number // 200").eval("bucket = number % 10")
    visitors = visitors.assign(anonymous_id="v" + visitors.number.astype(str), user_id=visitors.number, platform="Web")

    def seen(experiment, start, variant, is_variant):
        time = pd.Timestamp(start) + pd.to_timedelta(visitors.day, unit="D")
        return visitors.assign(experiment=experiment, variant=np.where(is_variant, variant, "control"), seen_at=time)

    checkout = seen("checkout", "2026-03-02 09:00", "one_page", visitors.bucket < 5)
    rollout = seen("checkout", "2026-03-30 09:00", "one_page", True)
    ranking = seen("ranking", "2026-04-06 09:00", "personal", visitors.bucket < np.where(visitors.day < 7, 1, 5))
    buyers = [checkout[checkout.number // 10 % 10 < 2 + (checkout.bucket < 5)], ranking[ranking.number % 7 == 0]]
    orders = pd.concat(buyers).rename(columns={"seen_at": "ordered_at"}).assign(amount=20)
    configuration, snapshot = blocks("yaml", "guide")
    project.write("seeds/experiment_plan.csv", blocks("csv", "guide")[0])
    project.write("dbt_project.yml", "name: shop\nprofile: shop\n" + configuration)
    project.write("snapshots/experiment_history.yml", snapshot)
    for name in ("exposures", "orders", "logins"):
        project.write(f"models/{name}.sql", f"select * from {{{{ source('raw', 'raw_{name}') }}}}")
    build, report = (shlex.split(line)[1:] for line in blocks("sh", "guide")[0].splitlines())
    for days in (14, 20):
        log = pd.concat([checkout, rollout, ranking[ranking.day < days]])
        project.load(raw_exposures=log, raw_orders=orders, raw_logins=visitors).dbt("--warn-error", *build)
    assert (report, project.report().exit_code) == (["report"], 0)

    toplines, history = (
        project.engine.query(project, f"use {project.schema}; " + re.sub(r"\{\{ ref\('(\w+)'\) \}\}", r"\1", query))
        for query in blocks("sql", "guide")
    )
    toplines = toplines.to_pandas().set_index("experiment_id")
    assert toplines.state.to_dict() == {"checkout": "finished", "ranking": "running"}
    assert toplines.is_trusted.all()
    assert toplines.raw_effect.checkout == pytest.approx(0.1)
    assert history.num_rows == 2


def test_the_recipes(project):
    recipes = {name: spec for example in settings("exposures")[1:] for name, spec in example.items()}
    assert len(recipes) == 5
    for name, spec in recipes.items():
        log = pd.DataFrame({spec["unit"]: range(4), spec["arm"]: [str(spec.get("control", "control")), "b"] * 2})
        project.load(
            **{name: log.assign(**{spec["experiment"]: name, spec["at"]: pd.Timestamp("2026-01-01")}, device="a")}
        )
        spec |= {"table": ["raw", name], "metrics": {"m": {"type": "mean", "table": ["raw", name], "at": spec["at"]}}}
    assert list(project.build(recipes).table("experiments").control_units) == [2] * 5
    view = sqlglot.parse_one(re.sub(r"\{\{.*\}\}", "events", blocks("sql", "exposures")[0]), "bigquery")
    assert {recipes["ga4"][key] for key in ("unit", "experiment", "arm", "at")} <= set(view.named_selects)


@pytest.fixture(scope="module")
def article(new_project):
    return add_article(new_project()).build(ARTICLE)


@pytest.fixture(scope="module")
def with_history(new_project):
    """A tendency needs three tests, so the article's first is run again."""
    project, counts = new_project(), article_counts()
    again = counts[counts.experiment_id == "A"].assign(experiment_id="C")
    project.write("seeds/counts.csv", pd.concat([counts, again]).to_csv(index=False))
    return project.build(ARTICLE, method="portfolio")


@pytest.mark.parametrize("query", blocks("sql", "tables"))
def test_a_dashboard_query(with_history, query):
    assert with_history.engine.query(with_history, f"use {with_history.schema}; {query}").num_rows > 0


@pytest.mark.parametrize("command", "".join(blocks("console")).splitlines())
def test_a_command(article, command):
    program, *arguments = shlex.split(command)
    result = run(PROGRAMS / program, *arguments, cwd=article.path)
    assert result.returncode == 0, result


@pytest.mark.parametrize("code", blocks("python"))
def test_python(code, tmp_path):
    result = run(sys.executable, "-W", "error", "-c", code, cwd=tmp_path)
    assert result.returncode == 0, result.stderr


@pytest.mark.parametrize(
    "page", ["duckdb", *(pytest.param(name, marks=pytest.mark.warehouse) for name in ("postgres", "spark"))]
)
def test_a_profile_connects(request, project, page):
    engine = request.getfixturevalue(page)
    for profile in blocks("yaml", page):
        profile = profile.replace("5432", str(engine.login["port"])) if page == "postgres" else profile
        project.write("profiles.yml", profile.replace("sc://127.0.0.1:15002", getattr(engine, "address", "")))
        assert "OK connection ok" in project.dbt("debug", "--connection", SPARK_LOCAL_IP="127.0.0.1").output


def test_the_cloud_settings_reach_the_python_models(project):
    for example in settings("cloud"):
        project.settings = example
        nodes = json.loads((project.configure().dbt("parse").path / "target" / "manifest.json").read_text())["nodes"]
        packages = [node["config"]["packages"] for node in nodes.values() if node.get("language") == "python"]
        assert packages == [example["models"]["ab_shrinkage"]["python"]["+packages"]] * 2


def test_extras_links_and_checks_exist():
    extras = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["optional-dependencies"]
    assert set(",".join(re.findall(r'\[([a-z,]+)\]"', "".join(blocks("sh")))).split(",")) <= set(extras)
    for page in PAGES:
        assert all((page.parent / link).exists() for link in re.findall(r"\]\(([^)#:]+)[#)]", page.read_text())), page
    known = (ROOT / "macros" / "spec" / "settings.sql").read_text().partition("macro _check_names")[2].partition("]")[0]
    assert set(re.findall(r"^\| `(\w+)`", (ROOT / "docs" / "checks.md").read_text(), re.M)) == set(
        re.findall(r"'(\w+)'", known)
    )


def test_the_readmes_decision_is_the_products(article):
    assert f"> {article.row('decisions', experiment_id='B').reason}\n" in (ROOT / "README.md").read_text()


def test_the_readmes_table_is_the_products(article):
    readme = (ROOT / "README.md").read_text()
    lines = [
        f"| {row.segment} | {row.control_units + row.variant_units:,} | {100 * row.raw_effect:+.2f} | "
        f"{100 * row.shrunk_effect:+.2f} | {100 * row.shrunk_low:+.2f} to {100 * row.shrunk_high:+.2f} | "
        f"{row.verdict} |"
        for row in article.table("segments", experiment_id="B").itertuples()
    ]
    assert sum(line in readme for line in lines) == 4


def test_the_column_reference_is_the_yamls():
    assert column_reference.PAGE.read_text() == column_reference.column_reference(), "Run `make docs`."
