def learn_threshold(x, y):
    last_zero, first_one = -1.0, 2.0
    for i in range(len(x)):
        if y[i] == 0 and x[i] > last_zero:
            last_zero = x[i]
        if y[i] == 1 and x[i] < first_one:
            first_one = x[i]
    if first_one == 2:
        return 2
    return -1 if last_zero == -1 else (last_zero + first_one) / 2
