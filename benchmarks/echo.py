"""Small requests over asyncio streams: the same program on our loop and on the stock one."""

import asyncio
from contextlib import closing

from benchmarks.common import sized, stopwatch

CLIENTS = 10
REQUESTS = 50_000
REQUEST = b"x" * 63 + b"\n"


async def answer(reader, writer):
    with closing(writer):
        while line := await reader.readline():
            writer.write(line)
            await writer.drain()


async def ask(address, requests: int) -> int:
    reader, writer = await asyncio.open_connection(*address)
    with closing(writer):
        received = 0
        for _ in range(requests):
            writer.write(REQUEST)
            await writer.drain()
            received += len(await reader.readline())
        writer.write_eof()
        return received + len(await reader.read())


async def main(scale: float) -> int:
    async with await asyncio.start_server(answer, "127.0.0.1", 0) as server:
        address, each = server.sockets[0].getsockname(), sized(REQUESTS // CLIENTS, scale)
        with stopwatch():
            return sum(await asyncio.gather(*[ask(address, each) for _ in range(CLIENTS)]))


def simulated(scale: float) -> int:
    import actorsim as sim

    return sim.run(main, params={"scale": scale}).value


def stock(scale: float) -> int:
    return asyncio.run(main(scale))
