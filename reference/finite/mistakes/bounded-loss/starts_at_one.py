# caught by: exact, adversary
# hint: starting-value
import math


def erm_with_loss(H, loss, X, y):
    best, best_mean = 0, 1.0
    for j in range(len(H)):
        total = 0.0
        for i in range(len(X)):
            total += loss[H[j][X[i]]][y[i]]
        if total / len(X) < best_mean:
            best, best_mean = j, total / len(X)
    return best


def excess_loss_bound(class_size, m, delta, loss_range):
    logs = math.log(2) + math.log(class_size) + math.log(1 / delta)
    return (2 * loss_range**2 * logs / m) ** 0.5
