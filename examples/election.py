"""Leader election by majority vote, over lossy links, through a partition that heals.

actorsim run examples/election.py --seed 1

The protocol knows nothing of the network: `sim.links` models that. test_election.py tests it.
"""

from contextlib import suppress

import actorsim as sim
from actorsim import it

HEARTBEAT = 1.0


class Candidacy(sim.Message):
    term: int


class Vote(sim.Message):
    term: int


class Heartbeat(sim.Message):
    term: int


class Node(sim.Actor):
    majority: int
    term: int = sim.attribute(default=0, record=True)
    role: str = sim.attribute(default="follower", record=True)
    has_voted: bool = False
    votes: int = 0
    side: int = 0

    async def serve(self) -> None:
        while True:
            if self.role == "leader":
                self.send(Heartbeat(self.term), to=Node)
                await self.listen(HEARTBEAT)
            elif not await self.listen(self.rng.uniform(5, 10) * HEARTBEAT):
                self.term, self.role = self.term + 1, "candidate"
                self.has_voted, self.votes = True, 1
                self.send(Candidacy(self.term), to=Node)

    async def listen(self, patience: float) -> bool:
        """Handle mail until something gives a reason not to stand. False if nothing does."""
        deadline = sim.now() + patience
        with suppress(TimeoutError):
            while True:
                mail = await self.receive(timeout=max(0, deadline - sim.now()))
                if self.handle(mail):
                    return True
        return False

    def handle(self, mail: sim.Mail[Candidacy | Vote | Heartbeat]) -> bool:
        if mail.message.term > self.term:
            self.term, self.role, self.has_voted = mail.message.term, "follower", False
        if mail.message.term < self.term:
            return False
        match mail.message:
            case Heartbeat():
                self.role = "follower"
                return True
            case Candidacy() if not self.has_voted:
                self.has_voted = True
                self.send(Vote(self.term), to=mail.sender)
                return True
            case Vote() if self.role == "candidate":
                self.votes += 1
                if self.votes == self.majority:
                    self.role = "leader"
                    self.knowledge.setdefault("terms led", []).append(self.term)
                    return True
        return False


LEADERS = Node.where(it.role == "leader")


def start_cluster(size: int, loss: float) -> list[Node]:
    def link(sender: Node, recipient: Node) -> float | None:
        chance = sim.rng("network")
        if sender.side != recipient.side or chance.random() < loss:
            return None
        return chance.uniform(0.05, 0.2)

    sim.links(link)
    nodes = [Node(majority=size // 2 + 1) for _ in range(size)]
    for node in nodes:
        node.start(node.serve)
    return nodes


def report(when: str) -> None:
    leaders = ", ".join(f"{node.name} (term {node.term})" for node in LEADERS)
    print(f"t={sim.now():g}, {when}: led by {leaders or 'nobody'}")


async def main(size: int = 5, loss: float = 0.1) -> dict[str, float]:
    nodes = start_cluster(size, loss)
    await sim.sleep(60)
    report("all is well")
    for leader in LEADERS:
        leader.side = 1
    await sim.sleep(60)
    report("the leader is cut off")
    for node in nodes:
        node.side = 0
    await sim.sleep(60)
    report("the partition has healed")
    return {"leaders": LEADERS.count(), "terms": Node.where().max(it.term)}
