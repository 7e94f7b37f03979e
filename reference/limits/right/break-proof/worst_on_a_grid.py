import math


def break_proof(eps, delta, m):
    light = 1.01 * eps / 4
    points = [i / 11 for i in range(12)]
    weights = [0.5 - 5 * light] + [light] * 10 + [0.5 - 5 * light]
    rule = []
    for low in [-math.inf, *points[:6]]:
        for high in [*points[6:], math.inf]:
            left = right = 0
            for point, weight in zip(points, weights, strict=True):
                if low < point < 0.5:
                    left += weight
                if 0.5 <= point < high:
                    right += weight
            rule.append([low, high, math.nextafter(low, 1) if left > right else high])
    return points, weights, 0.5, rule
