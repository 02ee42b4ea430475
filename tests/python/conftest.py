import gc

import pytest
from hypothesis import settings
from support import engines
from support.project import Project

# dbt makes millions of small objects, and collecting them this seldom saves a tenth of each build.
gc.set_threshold(100_000, 20, 20)

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def duckdb():
    # A zone far from UTC, on which no result may depend.
    return engines.DuckDB(TimeZone="Asia/Kolkata")


@pytest.fixture(scope="session")
def postgres():
    with engines.postgres_server() as server:
        yield server


@pytest.fixture(scope="session")
def spark():
    with engines.spark_connect_server() as server:
        yield server


@pytest.fixture(
    scope="module",
    params=["duckdb", *(pytest.param(name, marks=pytest.mark.warehouse) for name in ("postgres", "spark"))],
)
def engine(request):
    return request.getfixturevalue(request.param)


@pytest.fixture(scope="session")
def new_project(tmp_path_factory):
    return lambda engine=None: Project(tmp_path_factory.mktemp("project"), engine)


@pytest.fixture
def project(new_project):
    return new_project()
