import math


def learn_from_oracle(oracle, n, eps, delta):
    m = math.ceil((n * math.log(3) + math.log(1 / delta)) / eps)
    literals = set(range(1, n + 1)) | set(range(-n, 0))
    for _ in range(m):
        x, label = oracle()
        if label == 0:
            for i in range(n):
                literals.discard(i + 1 if x[i] == 1 else -(i + 1))
    return literals
