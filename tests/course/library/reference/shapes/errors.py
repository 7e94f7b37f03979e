class Negative(ValueError):
    pass
