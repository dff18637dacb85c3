import actorsim as sim


class Ping(sim.Message):
    hops: int
