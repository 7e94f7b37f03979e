import math

import numpy as np


def learn_rectangle(X, y):
    positives = X[y == 1]
    if len(positives) == 0:
        return None
    low, high = positives.min(axis=0), positives.max(axis=0)
    return low[0], high[0], low[1], high[1]


def learn_threshold(x, y):
    return x[y == 1].min(initial=math.inf)


def _leads(x, y):
    """The different values in order, and by how many the 1s outnumber the 0s at each."""
    values, place = np.unique(x, return_inverse=True)
    return values, np.bincount(place, weights=2 * y - 1)


def erm_threshold(x, y):
    values, leads = _leads(x, y)
    # Moving θ up past a value changes the number of mistakes by that value's lead.
    extra_mistakes = np.append(0, leads.cumsum())
    return np.append(values, math.inf)[extra_mistakes.argmin()]


def erm_intervals(x, y, k):
    values, leads = _leads(x, y)
    # The best (gain, intervals) so far with at most j intervals, and the best among those whose
    # last interval reaches the current value.
    best = [(0, [])] * (k + 1)
    reaching = [(-math.inf, [])] * (k + 1)
    for value, lead in zip(values.tolist(), leads.tolist(), strict=True):
        for j in range(k, 0, -1):
            gain, intervals = reaching[j]
            if gain >= best[j - 1][0]:
                reaching[j] = gain + lead, [*intervals[:-1], (intervals[-1][0], value)]
            else:
                reaching[j] = best[j - 1][0] + lead, [*best[j - 1][1], (value, value)]
            if reaching[j][0] > best[j][0]:
                best[j] = reaching[j]
    return best[k][1]


def _error(intervals, x, y):
    inside = np.zeros(len(x), dtype=bool)
    for low, high in intervals:
        inside |= (low <= x) & (x <= high)
    return np.mean(inside != y)


def select_by_holdout(x, y, fits):
    split = 4 * len(x) // 5
    return 1 + np.argmin([_error(fit, x[split:], y[split:]) for fit in fits])


def select_by_penalty(x, y, fits, grid, delta):
    k = np.arange(1, len(fits) + 1)
    penalty = np.sqrt((2 * k * math.log(grid + 1) + math.log(2 * len(fits) / delta)) / (2 * len(x)))
    return 1 + np.argmin([_error(fit, x, y) for fit in fits] + penalty)


def learn_halfspace(X, y):
    signed = np.column_stack([X, -np.ones(len(X))]) * (2 * y - 1)[:, None]
    weights = np.zeros(signed.shape[1])
    while (scores := signed @ weights).min() <= 0:
        weights += signed[scores.argmin()]
    return weights[:-1], weights[-1]


def net_sample_size(eps, delta):
    return math.ceil(128 / eps**2 * (math.log(8 / eps) + math.log(2 / delta)))


def halfspace_sample_size(d, eps, delta):
    return math.ceil((64 * (d + 1) * math.log(2) + math.log(1 / delta)) / eps)
