SPEED = 1


def speed():
    return SPEED
