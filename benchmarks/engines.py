"""Large inputs on Postgres and Spark."""

from support import engines

from benchmarks.timing import build, call, model_seconds, show
from benchmarks.units import FIVE_DIMENSIONS, FOUR_METRICS, UNITS, units_table


def postgres(new_project):
    with engines.postgres_server() as server:
        project = new_project(server).load(units=units_table(5_000_000))
        aggregates = ", ".join(
            f"avg({name}) as {name}_mean, var_samp({name}) as {name}_variance" for name in FOUR_METRICS
        )
        queries = [
            f"select arm, {name}, count(*), {aggregates} from {project.schema}.units group by 1, 2"
            for name in FIVE_DIMENSIONS
        ]
        by_hand = call(lambda: [server.query(project, query) for query in queries], 2)
        show("5 million units, a group by per dimension, seconds", by_hand)
        for label, keys in {"dbt build": {}, "with the check for repeats": {"unit": "id"}}.items():
            cost = build(project, {"test": UNITS | keys})
            aggregation = model_seconds(project, "stg_shrinkage__totals")
            show(f"  {label}", f"{cost}  {cost.seconds / by_hand:.2f} times that ({aggregation:.2f} s aggregating)")


def spark(new_project):
    project = new_project(engines.SparkSession(**{"spark.sql.shuffle.partitions": "16"}))
    project.load(units=units_table(20_000_000))
    seconds = build(project, {"test": UNITS | {"unit": "id"}}, runs=1).seconds
    assert project.table("experiments").eval("control_units + variant_units").eq(20_000_000).all()
    show("20 million units, 2 GB driver, with the check, seconds", seconds)
