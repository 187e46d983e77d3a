"""A transport whose connect and accept block."""

import queue
import socket

from sockets import Acceptor, take_over, time_left


class Listener:
    def __init__(self) -> None:
        self._accepted: queue.SimpleQueue[socket.socket] = queue.SimpleQueue()
        self._acceptor = Acceptor(self._keep)
        self.handle = self._acceptor.ticket

    def accept(self, deadline: float) -> socket.socket:
        try:
            return self._accepted.get(timeout=time_left(deadline))
        except queue.Empty:
            raise TimeoutError("nobody connected") from None

    def close(self) -> None:
        self._acceptor.close()
        while not self._accepted.empty():
            self._accepted.get().close()

    def _keep(self, sock: socket.socket) -> None:
        self._accepted.put(take_over(sock))
