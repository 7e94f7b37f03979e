# caught by: exact
# passes: adversary
# hint: close-calls
import math


def erm_with_loss(H, loss, X, y):
    best, least = 0, 1e9
    for j, total in enumerate(loss[H[:, X], y].sum(axis=1)):
        if total < least:
            best, least = j, total
    return best


def excess_loss_bound(class_size, m, delta, loss_range):
    return loss_range * math.sqrt(2 * (math.log(2 * class_size) - math.log(delta)) / m)
