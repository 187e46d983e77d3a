"""A transport whose connect and accept block."""

import queue
import socket

from sockets import Door, time_left


class Listener:
    def __init__(self) -> None:
        self._guests: queue.SimpleQueue[socket.socket] = queue.SimpleQueue()
        self._door = Door(self._keep)
        self.handle = self._door.ticket

    def accept(self, deadline: float) -> socket.socket:
        try:
            return self._guests.get(timeout=time_left(deadline))
        except queue.Empty:
            raise TimeoutError("nobody connected") from None

    def close(self) -> None:
        self._door.close()
        while not self._guests.empty():
            self._guests.get().close()

    def _keep(self, sock: socket.socket) -> None:
        self._guests.put(socket.socket(fileno=sock.detach()))
