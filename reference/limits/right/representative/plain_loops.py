def is_representative(losses, weights, sample, eps):
    for row in losses:
        true_loss = total = 0
        for z in range(len(row)):
            true_loss += weights[z] * row[z]
        for z in sample:
            total += row[z]
        if abs(total / len(sample) - true_loss) > eps:
            return False
    return True
