"""Wall-clock time and peak memory. Each figure is the best of a few runs."""

import json
import sys
import timeit
from typing import NamedTuple

from support.project import PROGRAMS, run

# A small process in between, because a child's peak memory starts from its parent's.
_MEASURE = """
import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], check=True, stdout=sys.stderr)
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 2**20)
"""


class Cost(NamedTuple):
    seconds: float
    gigabytes: float

    def __str__(self):
        return f"{self.seconds:6.2f} s {self.gigabytes:5.2f} GB"


def command(project, program, *arguments, runs=2):
    costs = []
    for _ in range(runs):
        result = run(sys.executable, "-c", _MEASURE, PROGRAMS / program, *arguments, cwd=project.path)
        assert result.returncode == 0, result.stderr[-3000:]
        costs.append(Cost(*map(float, result.stdout.split())))
    return min(costs)


def build(project, inputs, runs=2, **settings):
    """The first run parses the project. Later ones reuse that, as a user's do."""
    return command(project.configure(inputs, **settings), "dbt", "build", runs=runs)


def model_seconds(project, name):
    results = json.loads((project.path / "target" / "run_results.json").read_text())["results"]
    return next(result["execution_time"] for result in results if result["unique_id"].endswith(name))


def call(function, runs=3):
    return min(timeit.repeat(function, number=1, repeat=runs))


def show(label, figure):
    print(f"{label:<62}{f'{figure:6.3g}' if isinstance(figure, float) else figure}", flush=True)
