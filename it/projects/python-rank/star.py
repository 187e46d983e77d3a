"""A bootstrap in the shape of a star: every message passes through one hub."""

import contextlib
import queue
import socket
import struct
import sys
import threading
from collections import defaultdict, deque

from sockets import Acceptor, dial, interrupt, receive_frame, send_frame, time_left

SEAT = struct.Struct("!ii")  # rank, size
HEADER = struct.Struct("!ii")  # the other rank, tag
HUB = -1
TAG_WELCOME = -1
TAG_GATHER = -2


class Hub:
    def __init__(self, size: int) -> None:
        self._size = size
        self._seating = threading.Lock()
        self._seats: dict[int, tuple[socket.socket, threading.Lock]] = {}
        self.acceptor = Acceptor(self._serve)

    def _serve(self, sock: socket.socket) -> None:
        rank, size = SEAT.unpack(receive_frame(sock))
        with self._seating:
            if size != self._size or not 0 <= rank < size or rank in self._seats:
                print(f"hub: no seat for rank {rank} of {size}", file=sys.stderr)
                return
            self._seats[rank] = (sock, threading.Lock())
            complete = len(self._seats) == size
        if complete:
            for member in range(size):
                self._forward(member, HEADER.pack(HUB, TAG_WELCOME))
        while True:
            frame = receive_frame(sock)
            peer, tag = HEADER.unpack_from(frame)
            self._forward(peer, HEADER.pack(rank, tag) + frame[HEADER.size :])

    def _forward(self, rank: int, frame: bytes) -> None:
        sock, lock = self._seats[rank]
        with lock:
            try:
                send_frame(sock, frame)
            except OSError:
                # Its next message would be taken for this one. Those who wait for
                # it find out by their deadlines.
                interrupt(sock)


class Member:
    """One rank's connection to the hub. abort() may come from another thread."""

    def __init__(self) -> None:
        self.rank = 0
        self.size = 0
        self._sock: socket.socket | None = None
        self._threads: list[threading.Thread] = []
        self._outbox: queue.SimpleQueue[bytes | None] = queue.SimpleQueue()
        self._changed = threading.Condition()
        self._inbox: dict[tuple[int, int], deque[bytes]] = defaultdict(deque)
        self._ended_by = ""

    def join(self, ticket: bytes, rank: int, size: int, deadline: float) -> None:
        self.rank, self.size = rank, size
        self._sock = dial(ticket, deadline, self._require_running)
        self._outbox.put(SEAT.pack(rank, size))
        for work in (self._read, self._write):
            self._threads.append(threading.Thread(target=work, args=(self._sock,)))
            self._threads[-1].start()
        self.receive(HUB, TAG_WELCOME, deadline)

    def send(self, peer: int, tag: int, data: bytes) -> None:
        if not 0 <= peer < self.size:
            raise ValueError(f"no rank {peer}")
        self._outbox.put(HEADER.pack(peer, tag) + data)

    def receive(self, peer: int, tag: int, deadline: float) -> bytes:
        with self._changed:
            messages = self._inbox[peer, tag]
            while not messages:
                self._require_running()
                self._changed.wait(time_left(deadline))
            return messages.popleft()

    def allgather(self, ranks: list[int], data: bytes, deadline: float) -> bytes:
        for peer in ranks:
            self.send(peer, TAG_GATHER, data)
        return b"".join(self.receive(peer, TAG_GATHER, deadline) for peer in ranks)

    def abort(self, reason: str = "aborted") -> None:
        with self._changed:
            self._ended_by = reason
            self._changed.notify_all()

    def leave(self) -> None:
        if self._sock:
            self._outbox.put(None)
            interrupt(self._sock)
            for thread in self._threads:
                thread.join()
            self._sock.close()

    def _require_running(self) -> None:
        if self._ended_by:
            raise ConnectionError(self._ended_by)

    def _read(self, sock: socket.socket) -> None:
        try:
            while True:
                frame = receive_frame(sock)
                peer, tag = HEADER.unpack_from(frame)
                with self._changed:
                    self._inbox[peer, tag].append(frame[HEADER.size :])
                    self._changed.notify_all()
        except (OSError, EOFError) as error:
            self.abort(f"the hub is gone: {error}")

    def _write(self, sock: socket.socket) -> None:
        with contextlib.suppress(OSError):  # the reader reports it
            while (frame := self._outbox.get()) is not None:
                send_frame(sock, frame)
