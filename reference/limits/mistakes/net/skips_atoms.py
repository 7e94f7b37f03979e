# caught by: exact
# hint: atoms
def quarter_net(low, high, mass, eps):
    cuts, room = [0, 1], eps / 4
    for start, end, left in zip(low, high, mass, strict=True):
        while left > room:
            if start == end:
                left = 0
                continue
            start += (end - start) * room / left
            left -= room
            cuts.append(start)
            room = eps / 4
        room -= left
    return cuts
