def erm_intervals(x, y, k):
    values = sorted(set(x))
    lead = dict.fromkeys(values, 0)
    for i in range(len(x)):
        lead[x[i]] += 1 if y[i] == 1 else -1
    total = [0]
    for value in values:
        total.append(total[-1] + lead[value])
    gain = [[0] * (len(values) + 1) for _ in range(k + 1)]
    start = [[None] * (len(values) + 1) for _ in range(k + 1)]
    for j in range(1, k + 1):
        for stop in range(1, len(values) + 1):
            gain[j][stop] = gain[j][stop - 1]
            for first in range(stop):
                candidate = gain[j - 1][first] + total[stop] - total[first]
                if candidate > gain[j][stop]:
                    gain[j][stop], start[j][stop] = candidate, first
    intervals, stop = [], len(values)
    while k and stop:
        if start[k][stop] is None:
            stop -= 1
        else:
            intervals.append((values[start[k][stop]], values[stop - 1]))
            k, stop = k - 1, start[k][stop]
    return intervals
