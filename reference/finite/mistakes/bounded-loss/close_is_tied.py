# caught by: exact
# passes: adversary
# hint: close-calls
import math


def erm_with_loss(H, loss, X, y):
    means = loss[H[:, X], y].mean(axis=1)
    return next(j for j, mean in enumerate(means) if math.isclose(mean, means.min()))


def excess_loss_bound(class_size, m, delta, loss_range):
    return loss_range * math.sqrt(2 * (math.log(2 * class_size) - math.log(delta)) / m)
