"""scikit-learn's side of the `learning` section. Usage: LEARNING=PLAN python3 sklearn_bench.py"""
import json
import os
import statistics
import time

import numpy as np
from sklearn.cluster import KMeans
from sklearn.linear_model import LogisticRegression

plan = json.loads(os.environ["LEARNING"])


def time_fits(workload, fit, check_of):
    times = []
    for _ in range(plan["repeats"]):
        start = time.perf_counter()
        model = fit()
        times.append((time.perf_counter() - start) * 1000)
    print(json.dumps({"workload": workload, "ms": statistics.median(times), "check": check_of(model)}), flush=True)


def objective(model, points, labels):
    log_odds = model.decision_function(points)
    return np.mean(np.logaddexp(0, log_odds) - labels * log_odds) + plan["regParam"] / 2 * np.sum(model.coef_**2)


for given in plan["inputs"]:
    rows = np.fromfile(given["file"]).reshape(given["count"], -1)
    points, labels = rows[:, :-1].copy(), rows[:, -1].copy()
    shape = f"{given['count']} x {given['dimension']}"
    for k in given["ks"]:
        kmeans = KMeans(k, init=points[:k], n_init=1, max_iter=plan["iterations"], tol=0, algorithm="lloyd")
        time_fits(f"KMeans {shape}, k = {k}", lambda: kmeans.fit(points), lambda m: np.abs(m.cluster_centers_).sum())
    # The default tolerance stops short of the least loss by more than the 1e-9 that the programs must agree to.
    regression = LogisticRegression(C=1 / (plan["regParam"] * len(points)), tol=1e-5, max_iter=1000)
    time_fits(f"LogisticRegression {shape}", lambda: regression.fit(points, labels), lambda m: objective(m, points, labels))
