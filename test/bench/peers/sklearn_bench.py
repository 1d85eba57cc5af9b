"""One iteration of scikit-learn's KMeans: nine less one, over eight. Usage: DATA=DIR python3 sklearn_bench.py"""
import json
import os
import statistics
import time

import numpy as np
from sklearn.cluster import KMeans

points = np.loadtxt(f"{os.environ['DATA']}/points.csv", delimiter=",")


def fit(iterations):
    times = []
    for _ in range(5):
        start = time.perf_counter()
        model = KMeans(10, init=points[:10], n_init=1, max_iter=iterations, tol=0, algorithm="lloyd").fit(points)
        times.append(time.perf_counter() - start)
    return statistics.median(times), model


one, _ = fit(1)
nine, model = fit(9)
print(json.dumps({"workload": "KMeans.train", "ms": (nine - one) / 8 * 1000, "check": model.cluster_centers_.sum()}))
