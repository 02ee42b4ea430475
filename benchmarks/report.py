"""The report on 500 experiments."""

import numpy as np
from support import samples
from support.simulations import SUMMARIES

from benchmarks.timing import command, show


def programmes(new_project):
    shapes = {
        "1 metric, 1 dimension": {"metrics": 1, "dimensions": 1},
        "3 metrics, 3 dimensions": {"metrics": 3, "dimensions": 3},
        "4 metrics, 5 dimensions, 2 variants": {"metrics": 4, "dimensions": 5, "variants": 2},
        "The same, where every dimension differs": {"metrics": 4, "dimensions": 5, "variants": 2, "spread": 0.2},
    }
    inputs = {"simulated": SUMMARIES["simulated"] | {"metrics": {"metric 0": {}}}}
    for label, shape in shapes.items():
        project = new_project().load(simulated=samples.many_experiments(np.random.default_rng(1), **shape))
        cost = command(project.build(inputs), "ab-shrinkage", "report")
        show(label, f"{cost} {(project.path / 'report.html').stat().st_size / 1e6:5.1f} MB")
