from stack import Stack


def filled(*items):
    made = Stack()
    for item in items:
        made.push(item)
    return made
