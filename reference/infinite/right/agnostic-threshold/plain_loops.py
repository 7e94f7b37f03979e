def erm_threshold(x, y):
    rows = sorted(zip(x, y, strict=True))
    mistakes = sum(1 for _, label in rows if label == 0)
    fewest, theta = mistakes, -1
    for i, (value, label) in enumerate(rows):
        mistakes += 1 if label == 1 else -1
        following = rows[i + 1][0] if i + 1 < len(rows) else 2
        if following != value and mistakes < fewest:
            fewest, theta = mistakes, (value + following) / 2
    return theta
