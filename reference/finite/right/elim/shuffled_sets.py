import random


def elim(X, y):
    negatives = [row for row, label in zip(X.tolist(), y, strict=True) if not label]
    random.shuffle(negatives)
    kept = {sign * (j + 1) for j in range(X.shape[1]) for sign in (1, -1)}
    for row in negatives:
        kept -= {j if bit else -j for j, bit in enumerate(row, start=1)}
    print("kept", len(kept))
    return kept
