# caught by: exact, adversary
def elim(X, y):
    # Updates only after a mistake, but its prediction forgets the negated literals.
    n = X.shape[1]
    kept = {k for k in range(-n, n + 1) if k}
    for row, label in zip(X.tolist(), y.tolist()):
        if not label and (len(kept) == 2 * n or any(k > 0 and row[k - 1] for k in kept)):
            kept -= {j if bit else -j for j, bit in enumerate(row, 1)}
    return kept
