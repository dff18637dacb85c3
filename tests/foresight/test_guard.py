"""A future starts no process and uses no real network, and what is simulated goes on working."""

import asyncio
import multiprocessing
import os
import socket
import subprocess
import sys
from concurrent.futures import ProcessPoolExecutor
from contextlib import suppress

import loky.backend.context  # noqa: F401  (It registers its start method.)
import pytest

import actorsim as sim

run = pytest.mark.actorsim
REFUSED = r"(?s)about to {}.*would really happen.*in future 1"


def start_and_join(method, path):
    process = multiprocessing.get_context(method).Process(target=os.mkdir, args=[path])
    process.start()
    process.join()


def mkdir(path):
    return [sys.executable, "-c", f"import os; os.mkdir({str(path)!r})"]


STARTS = {
    "subprocess": lambda path: subprocess.run(mkdir(path)),
    "system": lambda path: os.system(f"mkdir '{path}'"),
    "popen": lambda path: os.popen(f"mkdir '{path}'").read(),
    "exec": lambda path: os.execv(sys.executable, mkdir(path)),
    "spawn": lambda path: os.spawnv(os.P_WAIT, sys.executable, mkdir(path)),
    "posix_spawn": lambda path: os.posix_spawn(sys.executable, mkdir(path), {}),
    "posix_spawnp": lambda path: os.posix_spawnp(sys.executable, mkdir(path), {}),
    "fork": lambda path: os.fork() or os._exit(0),
    "forkpty": lambda path: os.forkpty()[0] or os._exit(0),
    "multiprocessing by fork": lambda path: start_and_join("fork", path),
    "multiprocessing by spawn": lambda path: start_and_join("spawn", path),
    "multiprocessing by forkserver": lambda path: start_and_join("forkserver", path),
    "a process pool": lambda path: ProcessPoolExecutor(1).submit(os.mkdir, path).result(),
    "loky": lambda path: start_and_join("loky", path),
}


@pytest.mark.parametrize("start", STARTS)
@run
async def test_a_future_is_stopped_before_it_starts_a_process(start, foresee, tmp_path):
    def try_it():
        with suppress(Exception):
            STARTS[start](tmp_path / "made")

    # The first step towards a fork server may be its socket.
    action = "(start a process|.*real socket)" if "forkserver" in start else "start a process"
    with pytest.raises(RuntimeError, match=REFUSED.format(action)):
        await foresee(try_it)
    assert list(tmp_path.iterdir()) == []


def test_the_refusal_comes_from_a_thread_a_simulation_and_an_experiment(tmp_path):
    async def main():
        await sim.choose([1, 2], cost=sim.now, horizon=5)
        await asyncio.to_thread(subprocess.run, mkdir(tmp_path / "made"))

    with pytest.raises(RuntimeError, match=REFUSED.format("start a process")):
        sim.Simulation(main).advance(1)
    [failure] = sim.experiment(main, replications=1, workers=1).failures
    assert "about to start a process" in failure.error
    assert list(tmp_path.iterdir()) == []


TCP, UDP = socket.SOCK_STREAM, socket.SOCK_DGRAM
USES = {
    "connect": (TCP, lambda sock, address: sock.connect(address)),
    "connect_ex": (TCP, lambda sock, address: sock.connect_ex(address)),
    "sendto": (UDP, lambda sock, address: sock.sendto(b"future", address)),
    "sendmsg": (UDP, lambda sock, address: sock.sendmsg([b"future"], [], 0, address)),
}


@pytest.mark.parametrize("family", [socket.AF_INET, socket.AF_UNIX])
@pytest.mark.parametrize("use", USES)
@run
async def test_nothing_from_a_future_reaches_a_real_socket(
    use, family, foresee, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    kind, reach = USES[use]
    with socket.socket(family, kind) as server:
        server.bind(("127.0.0.1", 0) if family == socket.AF_INET else "server")
        server.setblocking(False)
        if kind == TCP:
            server.listen()
        address = server.getsockname()
        with pytest.raises(RuntimeError, match=REFUSED.format("reach .* through a real socket")):
            await foresee(lambda: reach(socket.socket(family, kind), address))
        with pytest.raises(BlockingIOError):
            server.accept() if kind == TCP else server.recv(9)


def bound(kind):
    sock = socket.socket(type=kind)
    sock.bind(("127.0.0.1", 0))
    sock.setblocking(False)
    return sock


OTHER_USES = {
    "accept a real connection": lambda: bound(TCP).accept(),
    "receive from a real socket": lambda: bound(UDP).recvfrom(9),
    "create the real socket": lambda: socket.socket(socket.AF_UNIX).bind("server"),
    # With this flag no name server is asked, even if the guard fails.
    "look up 'depot'": lambda: socket.getaddrinfo("depot", 80, flags=socket.AI_NUMERICHOST),
}


@pytest.mark.parametrize("action", OTHER_USES)
@run
async def test_a_future_neither_serves_nor_looks_up_a_name(action, foresee, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(RuntimeError, match=REFUSED.format(action)):
        await foresee(OTHER_USES[action])
    assert list(tmp_path.iterdir()) == []


@run
async def test_the_simulated_network_takes_a_bound_socket_in_a_future(foresee):
    async def greet(reader, writer):
        writer.write(b"hello")
        writer.close()

    async def talk():
        sock = bound(TCP)
        address = sock.getsockname()
        async with await asyncio.start_server(greet, sock=sock):
            reader, _ = await asyncio.open_connection(*address)
            return await reader.read()

    assert await foresee(talk) == [b"hello"]


@run
async def test_a_future_may_use_a_socket_pair_a_stock_loop_in_a_thread_and_foresee_again(foresee):
    async def work():
        near, far = socket.socketpair()
        near.sendmsg([b"own"])
        slept = await asyncio.to_thread(asyncio.run, asyncio.sleep(0, "slept"))
        return far.recv(9), slept, await sim.foresee(sim.now, horizon=1)

    assert await foresee(work) == [(b"own", "slept", [])]
