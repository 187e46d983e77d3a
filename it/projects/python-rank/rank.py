"""Puts star.py and transport.py behind comms_rank.py, which must lie beside it."""

import os
import socket
import time

import comms_rank
from comms_rank import Call
from sockets import dial, interrupt, receive_frame, send_frame, time_left
from star import Hub, Member
from transport import Listener


def deadline(call: Call) -> float:
    return time.monotonic() + (60 if call.timeout is None else call.timeout)


def checked(call: Call, message: bytes) -> bytes:
    if len(message) > call.most_bytes:
        raise ValueError(f"the message has {len(message)} bytes")
    return message


class Star:
    def __init__(self) -> None:
        self._hub: Hub | None = None
        self._member = Member()
        self._listeners: dict[int, Listener] = {}
        self._connections: dict[int, socket.socket] = {}

    def on_root(self, call: Call) -> bytes:
        self._hub = Hub(call.size)
        return self._hub.acceptor.ticket

    def on_join(self, call: Call) -> None:
        print("[star] joining", end="...")  # like a chatty library
        self._member.join(call.id, call.rank, call.size, deadline(call))

    def on_allgather(self, call: Call) -> bytes:
        return self._member.allgather(call.group, call.data, deadline(call))

    def on_barrier(self, call: Call) -> None:
        self._member.allgather(call.group, b"", deadline(call))

    def on_send(self, call: Call) -> None:
        self._member.send(call.peer, call.tag, call.data)

    def on_recv(self, call: Call) -> bytes:
        return checked(call, self._member.receive(call.peer, call.tag, deadline(call)))

    def on_abort(self, _: Call) -> None:
        self._member.abort()

    def on_leave(self, _: Call) -> None:
        self._member.leave()
        if self._hub:
            self._hub.acceptor.close()
        self._hub, self._member = None, Member()

    def on_listen(self, call: Call) -> bytes:
        listener = self._listeners[call.ref] = Listener()
        return listener.handle

    def on_connect(self, call: Call) -> None:
        self._connections[call.ref] = dial(call.handle, deadline(call))

    def on_accept(self, call: Call) -> None:
        listener = self._listeners[call.listener]
        self._connections[call.ref] = listener.accept(deadline(call))

    def on_write(self, call: Call) -> None:
        sock = self._connections[call.ref]
        sock.settimeout(time_left(deadline(call)))
        send_frame(sock, call.data)

    def on_read(self, call: Call) -> bytes:
        return checked(call, receive_frame(self._connections[call.ref], deadline(call)))

    def on_close(self, call: Call) -> None:
        if listener := self._listeners.pop(call.ref, None):
            listener.close()
        elif connection := self._connections.pop(call.ref, None):
            interrupt(connection)
            connection.close()


if __name__ == "__main__":
    comms_rank.serve(Star(), "python-star", version="1", can=["groups", "deadline"])
    os._exit(0)  # other threads may be blocked for good
