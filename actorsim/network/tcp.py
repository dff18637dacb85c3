"""One end of an open TCP connection, as an asyncio transport.

An end may have `WINDOW` bytes on their way to the peer's protocol. The rest waits in `unsent`,
whose size makes the protocol pause, until the peer says that it has made room.
"""

from __future__ import annotations

import asyncio
import errno
import os
import socket
from collections import deque
from collections.abc import Callable, Iterable
from typing import Any

from actorsim.network.hosts import Host
from actorsim.network.sockets import Endpoint, as_bytes
from actorsim.network.wires import DATA_WAITS, Wire

WINDOW = 256 * 1024


class Connection(Endpoint, asyncio.Transport):
    peer: Connection

    def __init__(self, host: Host, there: Host) -> None:
        super().__init__(host)
        self.wire = Wire(self, host.is_next_to(there))
        # The number of the `connect` record, which stands for the connection in the log.
        self.record = -1
        self.is_connecting = self.is_over = self.has_reset = False
        self.reason = ""
        self.when_over: Callable[[Connection], object] | None = None

        self.room = WINDOW
        self.unsent: deque[memoryview] = deque()
        self.unsent_size = 0
        self.protocol_is_paused = self.wrote_eof = self.sent_eof = False

        self.unread: list[bytes] = []
        self.room_made = 0
        self.got_eof = self.read_eof = self.was_reset = False
        self.reader = self.entry(self.read)

    def log(self, event: str, **fields: object) -> None:
        self.host.log(event, connection=self.record, peer=self.peer.host.name, **fields)

    def attach(self, protocol: Any) -> None:
        self.wire.waits = DATA_WAITS
        self.host.open[self] = None
        self.protocol = protocol
        self.socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.reader = self.entry(self.read)
        protocol.connection_made(self)
        if self.unread or self.got_eof or self.was_reset:
            self.clock.schedule_at(self.clock.now, self.reader)

    # Writing

    def write(self, data: bytes | bytearray | memoryview) -> None:
        if type(data) is not bytes:
            data = as_bytes(data)
        if self.wrote_eof:
            raise RuntimeError("Cannot call write() after write_eof()")
        if (not self.clock.active and not self.may_act()) or self.is_over or not data:
            return
        if self.was_reset:
            self.fail()
        elif len(data) <= self.room and not self.unsent:
            self.wire.send(self.peer.on_data, data)
            self.room -= len(data)
        else:
            self.unsent.append(memoryview(data))
            self.unsent_size += len(data)
            self.flush()
            self.pause_if_full()

    def writelines(self, list_of_data: Iterable[bytes | bytearray | memoryview]) -> None:
        self.write(b"".join(list_of_data))

    def flush(self) -> None:
        while self.unsent and self.room:
            data = self.unsent.popleft()
            if len(data) > self.room:
                self.unsent.appendleft(data[self.room :])
                data = data[: self.room]
            self.room -= len(data)
            self.unsent_size -= len(data)
            self.wire.send(self.peer.on_data, bytes(data))

    def pause_if_full(self) -> None:
        if self.unsent_size > self.high_water and not self.protocol_is_paused:
            self.protocol_is_paused = True
            self.protocol.pause_writing()

    def on_room(self, size: int) -> None:
        self.room += size
        if self.unsent:
            self.flush()
            self.entry(self.after_flush).fire()

    def after_flush(self) -> None:
        if self.protocol_is_paused and self.unsent_size <= self.low_water:
            self.protocol_is_paused = False
            self.protocol.resume_writing()
        if not (self.unsent or self.is_over):
            if self.closing:
                self.shut("closed")
            elif self.wrote_eof:
                self.send_eof()

    def can_write_eof(self) -> bool:
        return True

    def write_eof(self) -> None:
        if self.may_act() and not self.closing:
            self.wrote_eof = True
            if not self.unsent:
                self.send_eof()

    def send_eof(self) -> None:
        if not self.sent_eof:
            self.sent_eof = True
            self.wire.send(self.peer.on_eof)

    def get_write_buffer_size(self) -> int:
        return self.unsent_size

    # Reading

    def on_data(self, data: bytes) -> None:
        if self.is_over:
            self.reset()
            return
        self.unread.append(data)
        if self.clock.observer is not None:
            self.log("data", size=len(data))

    def on_eof(self, _: None) -> None:
        self.got_eof = True
        if self.is_over and not self.sent_eof:
            self.reset()

    def on_reset(self, _: None) -> None:
        self.was_reset = self.has_reset = True
        self.wire.take_stalled()
        if self.unsent or (self.is_connecting and not self.is_over):
            self.fail()

    def read(self) -> None:
        """Give the protocol the next thing that has come: data, then its end or a reset."""
        if self.is_paused or self.closing or self.read_eof:
            return
        try:
            if self.unread:
                self.read_data()
            elif self.got_eof:
                self.read_eof = True
                if not self.protocol.eof_received():
                    self.close()
            elif self.was_reset:
                self.fail()
        except Exception as error:
            if not self.is_over:
                self.shut("closed", error)
            # As in asyncio, an error of the network's only ends the connection.
            if not isinstance(error, OSError):
                raise

    def read_data(self) -> None:
        data = b"".join(self.unread)
        self.unread.clear()
        if isinstance(self.protocol, asyncio.BufferedProtocol):
            buffer = memoryview(self.protocol.get_buffer(-1)).cast("B")
            if not buffer:
                raise RuntimeError("get_buffer() returned an empty buffer")
            size = min(len(buffer), len(data))
            buffer[:size] = data[:size]
            buffer.release()
            if size < len(data):
                self.unread.append(data[size:])
            self.made_room(size)
            self.protocol.buffer_updated(size)
        else:
            self.made_room(len(data))
            self.protocol.data_received(data)

    def made_room(self, size: int) -> None:
        self.room_made += size
        if self.room_made >= WINDOW // 4 and not (self.got_eof or self.was_reset):
            self.wire.send(self.peer.on_room, self.room_made)
            self.room_made = 0
        if self.unread or self.got_eof or self.was_reset:
            self.clock.schedule_at(self.clock.now, self.reader)

    def resume_reading(self) -> None:
        if self.may_act() and self.is_paused:
            self.is_paused = False
            if self.unread or self.got_eof or self.was_reset:
                self.clock.schedule_at(self.clock.now, self.reader)

    # Ending

    def close(self) -> None:
        if not self.closing and self.may_act():
            self.closing = True
            if not self.unsent:
                self.shut("closed")

    def abort(self) -> None:
        if not self.is_over and self.may_act():
            self.shut("closed")

    def shut(self, reason: str, error: Exception | None = None) -> None:
        """Close the socket. As on Linux, that is a reset if it has data that was never read."""
        cause = self.clock.cause
        linger = self.socket.options.get((socket.SOL_SOCKET, socket.SO_LINGER), b"")
        is_abrupt = any(linger[: len(linger) // 2]) and not any(linger[len(linger) // 2 :])
        is_reset = is_abrupt or bool(self.unread)
        self.end(reason, error)
        if is_reset:
            self.reset_unasked()
        elif not self.was_reset:
            self.send_eof()
        # A caller that closes goes on with what it was doing.
        self.clock.set_cause(cause)

    def fail(self) -> None:
        self.end("reset", os_error(errno.EPIPE if self.got_eof else errno.ECONNRESET))

    def time_out(self) -> None:
        self.has_reset = False
        # A peer that waits to hear of room, or for an answer, has been asking in vain too.
        is_waiting = self.peer.unsent or (self.peer.is_connecting and not self.peer.is_over)
        for end in (self, self.peer) if is_waiting else (self,):
            if not end.is_over:
                end.end("timed out", os_error(errno.ETIMEDOUT))

    def lose_host(self, reason: str) -> None:
        cause = self.clock.cause
        if reason != "crashed":
            self.shut(reason)
        else:
            self.end(reason, None)
            self.reset_unasked()
        self.clock.set_cause(cause)

    def reset_unasked(self) -> None:
        """Nobody sends a reset twice. If it is lost, the peer finds out when it next sends."""
        if self.peer.unsent or self.peer.is_connecting:
            self.reset()
        else:
            self.wire.take_stalled()
            self.has_reset = self.was_reset or self.wire.send_once(self.peer.on_reset)

    def reset(self) -> None:
        """Answer a peer that goes on asking until it hears."""
        if not self.has_reset:
            self.has_reset = True
            self.wire.take_stalled()
            self.wire.send(self.peer.on_reset)

    def end(self, reason: str, error: Exception | None) -> None:
        self.is_over = self.closing = True
        self.reason = reason
        self.unsent.clear()
        self.unread.clear()
        self.unsent_size = 0
        self.host.open.pop(self, None)
        self.log("disconnect", reason=reason)
        self.tell_of_loss(reason, error)
        if self.when_over is not None:
            self.when_over(self)


def os_error(number: int, detail: str = "") -> OSError:
    return OSError(number, os.strerror(number) + detail)
