"""Maps, routes on them, and traffic that does not collide."""

from actorsim.core import NoRoute
from actorsim.maps.building.lanes import Lane
from actorsim.maps.lifts import Lift
from actorsim.maps.map import Map, read_map
from actorsim.maps.routes import Route
from actorsim.maps.traffic.traffic import Traffic

__all__ = ["Lane", "Lift", "Map", "NoRoute", "Route", "Traffic", "read_map"]
