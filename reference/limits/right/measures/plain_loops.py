def product_measure(p, q, event):
    return sum(p[i] * q[j] for i in range(len(p)) for j in range(len(q)) if event[i][j])


def simple_integral(heights, sets, mu):
    total = 0
    for x in range(len(mu)):
        for i in range(len(heights)):
            if sets[i][x]:
                total += heights[i] * mu[x]
    return total


def density(p, mu):
    values = []
    for x in range(len(p)):
        if mu[x] == 0 and p[x] > 0:
            return None
        values.append(p[x] / mu[x] if mu[x] else 7)
    return values
