"""Imported only once the model runs."""

from parts import messages


def ping():
    return messages.Ping(3)
