"""A replicated ticket counter in plain asyncio: no number may be issued twice.

To issue a number, a replica claims it from a majority. A replica grants only a claim that is higher
than any before it, and writes that to its disk before it answers. tickets_under_faults.py tests it.
"""

import asyncio
import json
from collections.abc import Callable
from contextlib import closing, suppress
from dataclasses import dataclass
from random import Random
from typing import Any

PORT = 7000
WRITE_TIME = 0.1
PATIENCE = 1.0


@dataclass
class Replica:
    name: str
    peers: list[str]
    disk: dict[str, Any]
    issue: Callable[[int], object]
    chance: Random
    # The bug. Why wait for the disk before asking the others, who will write the claim down too?
    hasty: bool = False

    async def run(self) -> None:
        self.highest, self.claimant = self.disk.get("claim", (0, ""))
        async with await asyncio.start_server(self.answer, "0.0.0.0", PORT):
            while True:
                await self.issue_one()
                await asyncio.sleep(self.chance.uniform(0, 2))

    async def issue_one(self) -> None:
        number = self.highest + 1
        self.highest, self.claimant = number, self.name
        saving = asyncio.create_task(self.save())
        if not self.hasty:
            await saving
        grants = await asyncio.gather(*(self.ask(peer, number) for peer in self.peers))
        if 1 + sum(grants) > (1 + len(self.peers)) / 2:
            self.issue(number)

    async def ask(self, peer: str, number: int) -> bool:
        for _ in range(2):
            with suppress(OSError):
                async with asyncio.timeout(PATIENCE):
                    reader, writer = await asyncio.open_connection(peer, PORT)
                    with closing(writer):
                        writer.write(json.dumps([number, self.name]).encode() + b"\n")
                        return await reader.readline() == b"yes\n"
        return False

    async def answer(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        with closing(writer), suppress(OSError):
            if line := await reader.readline():
                number, claimant = json.loads(line)
                # The same claim may come again, if our answer was lost.
                granted = number > self.highest or (number, claimant) == self.claim
                if granted:
                    self.highest, self.claimant = number, claimant
                    await self.save()
                writer.write(b"yes\n" if granted else b"no\n")

    @property
    def claim(self) -> tuple[int, str]:
        return self.highest, self.claimant

    async def save(self) -> None:
        await asyncio.sleep(WRITE_TIME * self.chance.uniform(0.5, 3))
        self.disk["claim"] = self.claim
