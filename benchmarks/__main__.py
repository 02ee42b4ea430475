"""Run the named benchmarks, or all of them, and print their figures."""

import os
import platform
import sys
import tempfile
from pathlib import Path

from support.project import Project

from benchmarks import accuracy, engines, pools, report, units

BENCHMARKS = {
    benchmark.__name__: benchmark
    for benchmark in (
        units.start_up,
        units.against_tea_tasting,
        units.shapes,
        units.exposures,
        units.programme,
        report.programmes,
        pools.library,
        pools.many_pools,
        pools.with_targets,
        engines.postgres,
        engines.spark,
        accuracy.accuracy,
        accuracy.verdicts,
        accuracy.shipping,
    )
}

if unknown := set(sys.argv[1:]) - set(BENCHMARKS):
    sys.exit(f"There is no benchmark {unknown.pop()}. Choose from: {', '.join(BENCHMARKS)}.")
print(f"{os.cpu_count()} cores, {platform.machine()}, Python {platform.python_version()}")
for name in sys.argv[1:] or BENCHMARKS:
    print(f"\n## {name}", flush=True)
    with tempfile.TemporaryDirectory() as folder:
        BENCHMARKS[name](lambda engine=None, folder=folder: Project(Path(tempfile.mkdtemp(dir=folder)), engine))
