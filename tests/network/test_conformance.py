"""Each program has the same outcome on our loop as on the stock loop over 127.0.0.1."""

import asyncio
import errno
import io
import socket
import struct
import sys
from contextlib import asynccontextmanager, closing, suppress

import anyio
import pytest

import actorsim as sim

HERE = "127.0.0.1"
# More than the buffers of a real loopback connection hold.
FLOOD = 32 * 2**20
PROGRAMS = []


def program(expected):
    return lambda fn: PROGRAMS.append(pytest.param(fn, expected, id=fn.__name__))


def settle():
    return asyncio.sleep(0.03)


@asynccontextmanager
async def streams():
    """The reader and the writer of a client, and then those of its server."""
    accepted = asyncio.Queue()
    server = await asyncio.start_server(lambda *ends: accepted.put_nowait(ends), HERE, 0)
    with closing(server):
        client = await asyncio.open_connection(*server.sockets[0].getsockname())
        far = await accepted.get()
    try:
        yield *client, *far
    finally:
        for _, writer in (client, far):
            writer.close()
            with suppress(OSError):
                await writer.wait_closed()


class Diary(asyncio.Protocol):
    keeps_open = False

    def __init__(self):
        self.notes = []

    def connection_made(self, transport):
        self.transport = transport
        self.notes.append("made")

    def data_received(self, data):
        self.notes.append(data)

    def datagram_received(self, data, address):
        self.notes.append(data)
        self.sender = address

    def error_received(self, error):
        self.notes.append(errno.errorcode[error.errno])

    def eof_received(self):
        self.notes.append("eof")
        return self.keeps_open

    def connection_lost(self, error):
        self.notes.append(type(error).__name__ if error else "lost")

    def pause_writing(self):
        self.notes.append("pause")

    def resume_writing(self):
        self.notes.append("resume")


@asynccontextmanager
async def protocols(far=None):
    loop, far = asyncio.get_running_loop(), far or Diary()
    with closing(await loop.create_server(lambda: far, HERE, 0)) as server:
        _, near = await loop.create_connection(Diary, *server.sockets[0].getsockname())
        await settle()
    try:
        yield near, far
    finally:
        for end in (near, far):
            if not end.transport.is_closing():
                end.transport.abort()
        await settle()


async def error_of(awaitable):
    try:
        await awaitable
    except OSError as error:
        return errno.errorcode[error.errno]


@program([b"ab\n", b"cd", b"e", b""])
async def bytes_arrive_in_order_and_then_the_end():
    async with streams() as (_, writer, reader, _):
        writer.write(b"a")
        writer.writelines([bytearray(b"b\n"), memoryview(b"cde")])
        writer.close()
        parts = [await reader.readline(), await reader.readexactly(2)]
        return [*parts, await reader.read(), await reader.read()]


@program(b"ASK")
async def a_half_closed_connection_still_answers():
    async with streams() as (reader, writer, far_reader, far_writer):
        writer.write(b"ask")
        writer.write_eof()
        with pytest.raises(RuntimeError):
            writer.write(b"more")
        far_writer.write((await far_reader.read()).upper())
        far_writer.close()
        return await reader.read()


@program((False, True))
async def drain_waits_for_a_reader_and_close_flushes():
    async with streams() as (_, writer, reader, _):
        data = bytes(range(256)) * (FLOOD // 256)
        writer.write(data)
        drained = asyncio.create_task(writer.drain())
        await settle()
        early = drained.done()
        writer.close()
        whole = await reader.read() == data
        await drained
        return early, whole


@program(["ECONNREFUSED", "EADDRINUSE", "ECONNREFUSED", False])
async def a_port_is_taken_once_and_refuses_unless_it_serves():
    server = await asyncio.start_server(print, HERE, 0)
    address = server.sockets[0].getsockname()
    taken = await error_of(asyncio.start_server(print, *address))
    server.close()
    closed = await error_of(asyncio.open_connection(*address))
    async with await asyncio.start_server(print, HERE, 0, start_serving=False) as server:
        unready = await error_of(asyncio.open_connection(*server.sockets[0].getsockname()))
        return [closed, taken, unready, server.is_serving()]


@program([(True, False), (True, False)])
async def serve_forever_ends_by_cancel_or_close():
    outcomes = []
    for by_close in (False, True):
        server = await asyncio.start_server(print, HERE, 0)
        task = asyncio.create_task(server.serve_forever())
        await settle()
        (server.close if by_close else task.cancel)()
        await asyncio.wait([task])
        outcomes.append((task.cancelled(), server.is_serving()))
    return outcomes


@program((True, True, HERE, socket.AF_INET, socket.SOCK_STREAM, True, "none"))
async def the_ends_know_each_other():
    async with streams() as (_, writer, _, far_writer):
        info, sock = writer.get_extra_info, writer.get_extra_info("socket")
        sock.setsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE, 1)
        return (
            info("sockname") == far_writer.get_extra_info("peername") == sock.getsockname(),
            info("peername") == far_writer.get_extra_info("sockname") == sock.getpeername(),
            info("sockname")[0],
            sock.family,
            sock.type,
            bool(sock.getsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE)),
            info("sslcontext", "none"),
        )


@program([(["made", "lost"], ["made", b"bye", "eof", "lost"])] * 2)
async def close_and_abort_both_end_the_stream():
    outcomes = []
    for how in ("close", "abort"):
        async with protocols() as (near, far):
            near.transport.write(b"bye")
            getattr(near.transport, how)()
            near.transport.write(b"too late")
            assert near.transport.is_closing() and near.notes == ["made"]
            await settle()
            outcomes.append((near.notes, far.notes))
    return outcomes


@program(["made", "ConnectionResetError"])
async def closing_with_unread_data_resets():
    async with protocols() as (near, far):
        far.transport.pause_reading()
        near.transport.write(b"unread")
        await settle()
        far.transport.close()
        await settle()
        return near.notes


@program(["made", "ConnectionResetError"])
async def closing_with_no_linger_resets():
    async with protocols() as (near, far):
        sock = far.transport.get_extra_info("socket")
        sock.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
        far.transport.close()
        await settle()
        return near.notes


@program([["made", "eof"], ["made", "eof", "BrokenPipeError"]])
async def the_second_write_to_a_closed_peer_fails():
    async with protocols() as (near, far):
        near.keeps_open, stages = True, []
        far.transport.close()
        await settle()
        for _ in range(2):
            near.transport.write(b"anyone?")
            await settle()
            stages.append(list(near.notes))
        return stages


@program((False, ["made"], ["made", b"ab", "eof", "lost"]))
async def paused_reading_holds_back_data_and_its_end():
    async with protocols() as (near, far):
        far.transport.pause_reading()
        near.transport.write(b"a")
        near.transport.write(b"b")
        near.transport.close()
        await settle()
        paused = far.transport.is_reading(), list(far.notes)
        far.transport.resume_reading()
        await settle()
        return *paused, far.notes


@program(((16384, 65536), (25, 100), ["made", "pause", "resume"], 0))
async def a_protocol_pauses_between_the_water_marks():
    async with protocols() as (near, _):
        before = near.transport.get_write_buffer_limits()
        near.transport.set_write_buffer_limits(100)
        with pytest.raises(ValueError):
            near.transport.set_write_buffer_limits(1, 2)
        with pytest.raises(TypeError):
            near.transport.write("text")
        near.transport.write(bytes(FLOOD))
        while near.transport.get_write_buffer_size():
            await settle()
        limits = near.transport.get_write_buffer_limits()
        return before, limits, list(near.notes), near.transport.get_write_buffer_size()


@program(["made", "pause", "ConnectionResetError"])
async def a_blocked_writer_hears_of_a_reset():
    async with protocols() as (near, far):
        far.transport.pause_reading()
        near.transport.write(bytes(FLOOD))
        await settle()
        far.transport.close()
        await settle()
        return near.notes


@program(["made", b"abc", b"def", b"g"])
async def a_buffered_protocol_gets_what_fits():
    class Small(asyncio.BufferedProtocol):
        __init__, connection_made = Diary.__init__, Diary.connection_made
        buffer = bytearray(3)

        def get_buffer(self, hint):
            return self.buffer

        def buffer_updated(self, size):
            self.notes.append(bytes(self.buffer[:size]))

    async with protocols(Small()) as (near, far):
        near.transport.write(b"abcdefg")
        await settle()
        return far.notes


@program((4, b"2345"))
async def a_file_is_sent():
    async with streams() as (_, writer, reader, _):
        loop = asyncio.get_running_loop()
        count = await loop.sendfile(writer.transport, io.BytesIO(b"0123456789"), 2, 4)
        return count, await reader.readexactly(4)


@program(b"hello")
async def sockets_can_be_handed_to_the_loop():
    def greet(reader, writer):
        writer.write(b"hello")
        writer.close()

    bound, sock = socket.socket(), socket.socket()
    bound.bind((HERE, 0))
    sock.setblocking(False)
    async with await asyncio.start_server(greet, sock=bound) as server:
        await asyncio.get_running_loop().sock_connect(sock, server.sockets[0].getsockname())
        reader, writer = await asyncio.open_connection(sock=sock)
        with closing(writer):
            return await reader.read()


@program([(socket.AF_INET, socket.SOCK_STREAM, socket.IPPROTO_TCP, "", (HERE, 80))])
async def an_address_resolves_to_itself():
    return await asyncio.get_running_loop().getaddrinfo(HERE, "80", type=socket.SOCK_STREAM)


@program((b"HELLO", True))
async def anyio_is_a_client():
    async def shout(reader, writer):
        with closing(writer):
            writer.write((await reader.read()).upper())

    async with await asyncio.start_server(shout, HERE, 0) as server:
        address = server.sockets[0].getsockname()
        async with await anyio.connect_tcp(*address) as stream:
            await stream.send(b"hello")
            await stream.send_eof()
            remote = stream.extra(anyio.abc.SocketAttribute.remote_address)
            return await stream.receive(), remote == address


@program((["made", b"a", b"b", "lost"], ["made", "EMSGSIZE", b"back", "ECONNREFUSED", "lost"]))
async def datagrams_keep_their_bounds_and_a_closed_port_refuses():
    loop = asyncio.get_running_loop()
    server, far = await loop.create_datagram_endpoint(Diary, local_addr=(HERE, 0))
    address = server.get_extra_info("sockname")
    client, near = await loop.create_datagram_endpoint(Diary, remote_addr=address)
    with pytest.raises(ValueError):
        client.sendto(b"elsewhere", (HERE, 1))
    for data in (b"a", b"b", bytes(65_508)):
        client.sendto(data)
    await settle()
    assert far.sender == client.get_extra_info("sockname")
    server.sendto(b"back", far.sender)
    server.close()
    await settle()
    client.sendto(b"anyone?")
    await settle()
    client.close()
    await settle()
    return far.notes, near.notes


@program(["made", "EINVAL"])
async def no_datagram_goes_to_port_zero():
    loop = asyncio.get_running_loop()
    transport, diary = await loop.create_datagram_endpoint(Diary, local_addr=(HERE, 0))
    with closing(transport):
        transport.sendto(b"x", (HERE, 0))
        return list(diary.notes)


@program(True)
async def small_writes_are_not_delayed_and_a_server_name_needs_tls():
    async with streams() as (_, writer, _, _):
        with pytest.raises(ValueError, match="only meaningful with ssl"):
            await asyncio.open_connection(*writer.get_extra_info("peername"), server_hostname="a")
        option = socket.IPPROTO_TCP, socket.TCP_NODELAY
        return bool(writer.get_extra_info("socket").getsockopt(*option))


@program(b"hi")
async def a_connection_outlives_a_server_that_closes_at_once():
    def greet(_, writer):
        writer.write(b"hi")
        writer.close()

    async with await asyncio.start_server(greet, HERE, 0) as server:
        reader, writer = await asyncio.open_connection(*server.sockets[0].getsockname())
    with closing(writer):
        return await reader.read()


@program(True)
async def options_are_checked():
    loop = asyncio.get_running_loop()
    with pytest.raises(TypeError, match="reuse_adress"):
        await loop.create_server(Diary, HERE, 0, reuse_adress=True)
    with pytest.raises(TypeError, match="timeout"):
        await loop.create_connection(Diary, HERE, 1, timeout=1)
    with pytest.raises(ValueError, match="only meaningful with ssl"):
        await loop.create_server(Diary, HERE, 0, ssl_handshake_timeout=1)
    with pytest.raises(ValueError, match="address family"):
        await loop.create_datagram_endpoint(Diary)
    deaf = await loop.create_server(Diary, HERE, 0, start_serving=False)
    with closing(deaf), pytest.raises(ExceptionGroup if sys.version_info >= (3, 12) else TypeError):
        await loop.create_connection(Diary, *deaf.sockets[0].getsockname(), all_errors=True)
    return True


@program([True, socket.SOCK_STREAM, 1, 1])
async def a_socket_keeps_its_port_and_knows_its_kind():
    loop = asyncio.get_running_loop()
    with closing(await loop.create_server(Diary, HERE, 0)) as server, socket.socket() as sock:
        sock.setblocking(False)
        sock.bind((HERE, 0))
        bound, listening = sock.getsockname(), server.sockets[0]
        await loop.sock_connect(sock, listening.getsockname())
        transport, _ = await loop.create_connection(Diary, sock=sock)
        own = transport.get_extra_info("socket")
        own.setblocking(False)
        with pytest.raises(ValueError, match="only 0 timeout"):
            own.settimeout(1)
        options = socket.SO_TYPE, socket.SO_ACCEPTCONN, socket.SO_REUSEADDR
        seen = [listening.getsockopt(socket.SOL_SOCKET, option) for option in options]
        seen.insert(0, own.getsockname() == bound)
        transport.close()
        await settle()
        return seen


@program((["made"], ["made", b"a", b"b"]))
async def datagrams_wait_while_reading_is_paused():
    loop = asyncio.get_running_loop()
    transport, diary = await loop.create_datagram_endpoint(Diary, local_addr=(HERE, 0))
    with closing(transport):
        transport.pause_reading()
        for data in (b"a", b"b"):
            transport.sendto(data, transport.get_extra_info("sockname"))
        await settle()
        before = list(diary.notes)
        transport.resume_reading()
        await settle()
        return before, list(diary.notes)


@pytest.mark.slow
def test_cancelling_serve_forever_treats_the_clients_as_this_python_does():
    async def main():
        loop = asyncio.get_running_loop()
        server = await loop.create_server(Diary, HERE, 0)
        serving = asyncio.create_task(server.serve_forever())
        transport, diary = await loop.create_connection(Diary, *server.sockets[0].getsockname())
        await settle()
        serving.cancel()
        await settle()
        seen = serving.done(), list(diary.notes)
        transport.close()
        await settle()
        return seen

    assert sim.run(main).value == asyncio.run(main())


@program(b"ping")
async def anyio_sends_datagrams():
    async with await anyio.create_udp_socket(local_host=HERE) as server:
        port = server.extra(anyio.abc.SocketAttribute.local_port)
        async with await anyio.create_connected_udp_socket(HERE, port) as client:
            await client.send(b"ping")
            return (await server.receive())[0]


@pytest.mark.slow
@pytest.mark.parametrize(("main", "expected"), PROGRAMS)
@pytest.mark.parametrize("loop", ["stock", "ours", "shuffled"])
def test_the_outcome(loop, main, expected):
    if loop == "stock":
        assert asyncio.run(asyncio.wait_for(main(), 30)) == expected
    else:
        assert sim.run(main, shuffle=loop == "shuffled").value == expected
