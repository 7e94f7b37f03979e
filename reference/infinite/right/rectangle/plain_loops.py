def learn_rectangle(X, y):
    x_low = y_low = float("inf")
    x_high = y_high = float("-inf")
    for i in range(len(X)):
        if y[i] == 1:
            x_low, x_high = min(x_low, X[i][0]), max(x_high, X[i][0])
            y_low, y_high = min(y_low, X[i][1]), max(y_high, X[i][1])
    return [x_low, x_high, y_low, y_high]
