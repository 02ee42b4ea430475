"""Unit-level inputs on DuckDB."""

import duckdb
import tea_tasting as tt
from support import samples
from support.engines import DuckDB
from support.project import public_data, raw

from benchmarks.timing import build, call, command, model_seconds, show

FOUR_METRICS = {
    "visited": {"type": "conversion", "column": "visited"},
    "bought": {"type": "conversion", "column": "bought"},
    "revenue": {"type": "mean", "column": "revenue"},
    "minutes": {"type": "mean", "column": "minutes"},
}
FIVE_DIMENSIONS = [f"d{number}" for number in range(5)]
UNITS = {"kind": "units", "table": raw("units"), "arm": "arm", "dimensions": FIVE_DIMENSIONS, "metrics": FOUR_METRICS}


# Two arguments to hash() give values that are not independent.
DRAW = "create or replace macro draw(n, stream) as hash(n * 64 + stream)"


def units_sql(size, dimensions=5):
    """Ids are in no order, and each dimension has ten segments."""
    segments = "".join(f", 'segment ' || draw(n, {number}) % 10 as d{number}" for number in range(dimensions))
    return f"""select (hash(n) >> 1)::bigint as id, n // 4 as household, (draw(n // 4, 30) % 500)::int as test,
        if(draw(n // 4, 31) % 2 = 0, 'control', 'variant') as arm, (draw(n, 25) % 5000)::int as city,
        (draw(n, 26) % 5 = 0)::int as visited, (draw(n, 27) % 20 = 0)::int as bought,
        bought * (draw(n, 28) % 10000) / 100 as revenue, draw(n, 29) % 6000 / 100 as minutes {segments}
        from range({size}) as numbers(n)"""


def units_table(size):
    duckdb.sql(DRAW)
    return duckdb.sql(units_sql(size)).to_arrow_table()


def create(project, **queries):
    project.engine.query(project, f"create schema {project.schema}; {DRAW}")
    for name, query in queries.items():
        project.engine.query(project, f"create table {project.schema}.{name} as {query}")
    return project.declare(*queries)


def start_up(new_project):
    trivial = new_project()
    (trivial.path / "packages.yml").unlink()
    (trivial.path / "dbt_packages" / "ab_shrinkage").unlink()
    trivial.write("models/one.sql", "select 1 as one")
    baseline = build(trivial, None, runs=4)
    show("A trivial project", baseline)
    article = samples.add_article(new_project())
    hillstrom = new_project().load(hillstrom=public_data("hillstrom.csv.gz"))
    for label, cost in {
        "The article": build(article, samples.ARTICLE, runs=4),
        "The article's report": command(article, "ab-shrinkage", "report", "--experiment", "B", runs=3),
        "Hillstrom": build(hillstrom, samples.HILLSTROM, runs=3),
        "Hillstrom's report, 36 plots": command(hillstrom, "ab-shrinkage", "report", runs=3),
    }.items():
        show(label, f"{cost}  {cost.seconds / baseline.seconds:.2f} times that")
    first = [command(project, "dbt", "build", "--no-partial-parse").seconds for project in (trivial, article)]
    show("The article over the trivial project, both parsed afresh", first[1] / first[0])


def against_tea_tasting(new_project):
    import ibis

    small = build(create(new_project(), units=units_sql(5000)), {"test": UNITS}, runs=3)
    show("5,000 units", small)
    for size in (5_000_000, 10_000_000, 50_000_000):
        project = create(new_project(), units=units_sql(size))
        checked = build(project, {"test": UNITS | {"unit": "id"}})
        plain = build(project, {"test": UNITS}, runs=3)
        aggregation = model_seconds(project, "stg_shrinkage__totals")
        show(f"{size:,} units", plain)
        show("  with the check for repeats", checked)
        with duckdb.connect(project.path / "db.duckdb") as connection:
            columns = [f"max({name})" for name in ["arm", *FIVE_DIMENSIONS]] + [f"sum({name})" for name in FOUR_METRICS]
            scan = f"select {', '.join(columns)} from {project.schema}.units"
            show(
                "  the aggregating model over a bare scan", aggregation / call(lambda: connection.sql(scan).fetchall())
            )
    backend = ibis.duckdb.connect(project.path / "db.duckdb")
    table = backend.table("units", database=project.schema)
    experiment = tt.Experiment({name: tt.Mean(name) for name in FOUR_METRICS}, variant="arm")
    segments = [table.filter(table[name] == f"segment {number}") for name in FIVE_DIMENSIONS for number in range(10)]
    peer = call(lambda: [experiment.analyze(segment, "control") for segment in segments], runs=2)
    show("  tea-tasting on the same 50 segments, seconds", peer)
    show("  times as fast, less start-up", peer / (plain.seconds - small.seconds))
    show("  times as fast, less start-up, with the check", peer / (checked.seconds - small.seconds))
    show("  times as fast, with start-up", peer / plain.seconds)


def shapes(new_project):
    revenue = FOUR_METRICS["revenue"]
    variations = {
        "ratio": {"metrics": {"m": revenue | {"type": "ratio", "per": "minutes"}}},
        "CUPED": {"metrics": {"m": revenue | {"covariate": "minutes"}}},
        "cap": {"metrics": {"m": revenue | {"cap": 0.99}}},
        "clusters of four": {"metrics": {"m": revenue}, "cluster": "household"},
        "5,000 strata": {"metrics": {"m": revenue}, "strata": "city"},
        "edges": {"dimensions": [{"name": "minutes", "edges": [5, 10, 20, 40]}]},
        "500 experiments": {"experiment": "test"},
        "30 metrics": {"metrics": {f"m{number}": revenue | {"column": f"m{number}"} for number in range(30)}},
        "20 dimensions": {"dimensions": [f"d{number}" for number in range(20)]},
        "5,000 segments, and 1,000 crossed cells": {
            "dimensions": ["city", {"name": "cell", "cross": FIVE_DIMENSIONS[:3]}]
        },
    }
    metrics = ", ".join(f"(draw(id // 128, {number}) % 100)::int as m{number}" for number in range(30))
    projects = [
        create(new_project(), units=f"select *, {metrics} from ({units_sql(size, 20)})")
        for size in (300_000, 3_000_000)
    ]
    show("", "300,000 units        3 million")
    for name, keys in variations.items():
        show(name, "   ".join(str(build(project, {"test": UNITS | keys})) for project in projects))


def exposures(new_project):
    orders = {"table": raw("events"), "at": "happened_at", "window_days": 7}
    spec = {"kind": "exposures", "table": raw("log"), "unit": "id", "arm": "arm", "at": "seen_at"}
    spec["dimensions"] = ["platform", {"name": "country", "top": 10}, {"name": "tier", "history": raw("history")}]
    spec["metrics"] = {
        "bought": orders | {"type": "conversion"},
        "revenue": orders | {"type": "mean", "column": "amount", "covariate_days": 14, "cap": 0.999},
        "basket": orders | {"type": "ratio", "column": "amount"},
    }
    for size in (10**6, 10**7):
        user, day = (
            f"(hash(n) % {size // 2})::bigint as id",
            "timestamp '2026-01-01' + to_seconds((draw(n, 1) % ({} * 86400))::bigint)",
        )
        project = create(
            new_project(DuckDB(memory_limit="4GB")),
            log=f"""select {user}, if(draw(id, 2) % 2 = 0, 'control', 'variant') as arm,
                {day.format(14)} as seen_at, 'platform ' || draw(n, 3) % 4 as platform,
                'country ' || draw(id, 4) % 50 as country from range({size}) t(n)""",
            events=f"""select {user}, {day.format(21)} as happened_at, draw(n, 5) % 9999 / 100 as amount
                from range({3 * size}) t(n)""",
            history=f"""select {user}, 'tier ' || n % 3 as tier, {day.format(20)} - interval 15 day as dbt_valid_from,
                null::timestamp as dbt_valid_to from range({size}) t(n)""",
        )
        show(f"{size:,} exposures, {3 * size:,} events, 4 GB limit", build(project, {"test": spec}))


def programme(new_project):
    """Fifteen overlapping tests, each with a ramp and an end. Ids are UUIDs, and orders join through a map."""
    orders = {"table": raw("events"), "unit": "account", "at": "happened_at", "window_days": 7}
    spec = {"kind": "exposures", "table": raw("log"), "experiment": "test", "unit": "id", "arm": "arm", "at": "seen_at"}
    spec["identity"] = {"table": raw("people"), "other": "account"}
    spec["dimensions"] = ["platform", {"name": "tenure", "table": raw("people"), "edges": [30, 365]}]
    spec["metrics"] = {
        "bought": orders | {"type": "conversion"},
        "revenue": orders | {"type": "mean", "column": "amount", "covariate_days": 14},
    }
    new_year, uuid = "timestamp '2026-01-01'", "md5({}::text)::uuid::text as id"
    for size in (10**6, 10**7):
        people = size // 5
        project = create(
            new_project(DuckDB(memory_limit="4GB")),
            log=f"""select test, {uuid.format("person")}, 'platform ' || draw(n, 3) % 4 as platform,
                if(draw(unit, 2) % 10 < if(day < 7, 1, 5), 'variant', 'control') as arm,
                {new_year} + to_days((20 * test + day + draw(n, 1) % 3)::int) as seen_at
                from (select n, draw(n, 6) % 15 as test, hash(n) % {people} as person, 15 * person + test as unit,
                    draw(unit, 7) % 5 * 7 as day from range({size}) t(n))""",
            people=f"select {uuid.format('n')}, n as account, draw(n, 8) % 999 as tenure from range({people}) t(n)",
            events=f"""select (hash(n) % {people})::bigint as account, draw(n, 5) % 9999 / 100 as amount,
                {new_year} + to_seconds((draw(n, 1) % (365 * 86400))::bigint) as happened_at
                from range({3 * size}) t(n)""",
            plan=f"""select test as experiment_id, arm, share,
                {new_year} + to_days((20 * test + day)::int) as started_at,
                {new_year} + to_days((20 * test + 28)::int) as ended_at from range(15) t(test),
                (values (0, 'control', 9), (0, 'variant', 1), (7, 'control', 1), (7, 'variant', 1))
                steps(day, arm, share)""",
        )
        cost = build(project, {"site": spec}, plan=raw("plan"))
        show(f"{size:,} exposures, {3 * size:,} events, 4 GB limit", cost)
