"""Foresight: the whole world, tried in advance in forks of the process."""

from actorsim.foresight.asking import choose, foresee
from actorsim.foresight.futures import foreseeing
from actorsim.foresight.splitting import rare

__all__ = ["choose", "foresee", "foreseeing", "rare"]
