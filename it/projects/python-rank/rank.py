"""Speaks the rank protocol for star.py and transport.py."""

import os
import queue
import socket
import sys
import threading
import time

from sockets import dial, interrupt, receive_frame, send_frame, time_left
from star import Hub, Member
from transport import Listener

CAPABILITIES = "bootstrap,messages,groups,deadline,abort,transport"
DEFAULT_TIMEOUT_MS = 60_000


class Request:
    def __init__(self, line: str) -> None:
        self.number, self.verb, *pairs = line.split()
        self.keys = dict(pair.split("=", 1) for pair in pairs)
        timeout = int(self.keys.get("timeout", DEFAULT_TIMEOUT_MS))
        self.deadline = time.monotonic() + timeout / 1000

    def integer(self, key: str) -> int:
        return int(self.keys[key])

    def binary(self, key: str) -> bytes:
        return bytes.fromhex(self.keys[key])


def message_answer(request: Request, data: bytes) -> str:
    if len(data) > request.integer("bytes"):
        raise ValueError(f"the message has {len(data)} bytes")
    return f"data={data.hex()}"


class Rank:
    """Has an on_VERB method for each verb, which returns the answer's keys."""

    def __init__(self) -> None:
        self._hub: Hub | None = None
        self._member = Member()
        self._listeners: dict[int, Listener] = {}
        self._connections: dict[int, socket.socket] = {}

    def on_hello(self, _: Request) -> str:
        return f"protocol=1 stack=python-star version=1 can={CAPABILITIES}"

    def on_root(self, request: Request) -> str:
        self._hub = Hub(request.integer("size"))
        return f"id={self._hub.door.ticket.hex()}"

    def on_join(self, request: Request) -> None:
        rank, size = request.integer("rank"), request.integer("size")
        self._member.join(request.binary("id"), rank, size, request.deadline)

    def on_allgather(self, request: Request) -> str:
        ranks, data = self._group(request), request.binary("data")
        return f"data={self._member.allgather(ranks, data, request.deadline).hex()}"

    def on_barrier(self, request: Request) -> None:
        self._member.allgather(self._group(request), b"", request.deadline)

    def on_send(self, request: Request) -> None:
        peer, tag = request.integer("peer"), request.integer("tag")
        self._member.send(peer, tag, request.binary("data"))

    def on_recv(self, request: Request) -> str:
        peer, tag = request.integer("peer"), request.integer("tag")
        return message_answer(
            request, self._member.receive(peer, tag, request.deadline)
        )

    def on_abort(self, _: Request) -> None:
        self._member.abort()

    def on_leave(self, _: Request) -> None:
        self._member.leave()
        if self._hub:
            self._hub.door.close()
        self._hub, self._member = None, Member()

    def on_listen(self, request: Request) -> str:
        listener = self._listeners[request.integer("as")] = Listener()
        return f"handle={listener.handle.hex()}"

    def on_connect(self, request: Request) -> None:
        sock = dial(request.binary("handle"), request.deadline)
        self._connections[request.integer("as")] = sock

    def on_accept(self, request: Request) -> None:
        listener = self._listeners[request.integer("listener")]
        self._connections[request.integer("as")] = listener.accept(request.deadline)

    def on_write(self, request: Request) -> None:
        sock = self._connections[request.integer("to")]
        sock.settimeout(time_left(request.deadline))
        send_frame(sock, request.binary("data"))

    def on_read(self, request: Request) -> str:
        sock = self._connections[request.integer("from")]
        return message_answer(request, receive_frame(sock, request.deadline))

    def on_close(self, request: Request) -> None:
        ref = request.integer("ref")
        if listener := self._listeners.pop(ref, None):
            listener.close()
        elif connection := self._connections.pop(ref, None):
            interrupt(connection)
            connection.close()

    def _group(self, request: Request) -> list[int]:
        if "ranks" in request.keys:
            return [int(rank) for rank in request.keys["ranks"].split(",")]
        return list(range(self._member.size))


def answer(rank: Rank, request: Request, output: threading.Lock) -> None:
    method = getattr(rank, f"on_{request.verb}", None)
    try:
        result = f"ok {method(request) or ''}" if method else "unsupported"
    except (OSError, EOFError, ValueError, KeyError) as error:
        result = f"error {error!r}"
    with output:
        # Like a chatty library: a log line, and progress marks with no newline.
        sys.stdout.write(f"[star] {request.verb} is over\n...")
        sys.stdout.write(f"@comms {request.number} {result}\n")
        sys.stdout.flush()


def main() -> None:
    rank, output = Rank(), threading.Lock()
    requests: queue.SimpleQueue[Request] = queue.SimpleQueue()

    def work() -> None:
        while True:
            answer(rank, requests.get(), output)

    threading.Thread(target=work).start()
    for line in sys.stdin:
        request = Request(line)
        if request.verb == "quit":
            break
        if request.verb == "abort":
            answer(rank, request, output)
        else:
            requests.put(request)
    os._exit(0)  # other threads may be blocked for good


if __name__ == "__main__":
    main()
