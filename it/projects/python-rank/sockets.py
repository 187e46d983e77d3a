"""Blocking sockets: frames, and a listener that admits whoever knows its secret."""

import contextlib
import errno
import fcntl
import os
import secrets
import select
import socket
import struct
import threading
import time
from collections.abc import Callable

SECRET_BYTES = 16
LENGTH = struct.Struct("!I")
RETRY_PAUSE = 0.05
SIOCGIFADDR = 0x8915


def time_left(deadline: float) -> float:
    left = deadline - time.monotonic()
    if left <= 0:
        raise TimeoutError("timed out")
    return left


def receive(sock: socket.socket, size: int, deadline: float | None = None) -> bytes:
    data = bytearray()
    while len(data) < size:
        if deadline is not None:
            sock.settimeout(time_left(deadline))
        chunk = sock.recv(min(size - len(data), 1 << 20))
        if not chunk:
            raise EOFError("the peer closed the connection")
        data += chunk
    return bytes(data)


def receive_frame(sock: socket.socket, deadline: float | None = None) -> bytes:
    (size,) = LENGTH.unpack(receive(sock, LENGTH.size, deadline))
    return receive(sock, size, deadline)


def send_frame(sock: socket.socket, data: bytes) -> None:
    sock.sendall(LENGTH.pack(len(data)) + data)


def interrupt(sock: socket.socket) -> None:
    """Ends the calls that other threads are blocked in, which close() does not."""
    with contextlib.suppress(OSError):
        sock.shutdown(socket.SHUT_RDWR)


def take_over(sock: socket.socket) -> socket.socket:
    """Moves the descriptor to a new socket, so that closing the old one leaves it open."""
    # Without these three, Python asks the kernel, and loses the descriptor if that fails.
    return socket.socket(sock.family, sock.type, sock.proto, sock.detach())


def family_of(host: str) -> socket.AddressFamily:
    return socket.AF_INET6 if ":" in host else socket.AF_INET


def own_address() -> str:
    """The one that the kit names, or else that of the first interface with one."""
    if named := os.environ.get("COMMS_ADDRESS"):
        return named
    with socket.socket(type=socket.SOCK_DGRAM) as sock:
        for _, name in socket.if_nameindex()[1:]:
            with contextlib.suppress(OSError):
                reply = fcntl.ioctl(sock, SIOCGIFADDR, name.encode().ljust(40, b"\0"))
                return socket.inet_ntoa(reply[20:24])
    return "127.0.0.1"


def await_ready(
    sock: socket.socket, event: int, deadline: float, check: Callable[[], None]
) -> None:
    poller = select.poll()
    poller.register(sock, event)
    while not poller.poll(1000 * min(RETRY_PAUSE, time_left(deadline))):
        check()


def dial(
    ticket: bytes, deadline: float, check: Callable[[], None] = lambda: None
) -> socket.socket:
    """Connects to the Acceptor that issued the ticket, until check raises."""
    secret, address = ticket[:SECRET_BYTES], ticket[SECRET_BYTES:]
    host, _, port = address.decode().rpartition(" ")
    if not host:
        raise ValueError("the ticket has no address")
    while True:
        check()
        # A full accept queue shows as a reset, after connect has succeeded.
        with (
            contextlib.suppress(ConnectionResetError, BrokenPipeError),
            socket.socket(family_of(host)) as sock,
        ):
            sock.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            sock.setblocking(False)
            error = sock.connect_ex((host, int(port)))
            if error == errno.EINPROGRESS:
                await_ready(sock, select.POLLOUT, deadline, check)
                error = sock.getsockopt(socket.SOL_SOCKET, socket.SO_ERROR)
            if error == errno.EHOSTUNREACH:  # which may pass
                continue
            if error:
                raise OSError(error, os.strerror(error))
            sock.settimeout(time_left(deadline))
            sock.sendall(secret)
            await_ready(sock, select.POLLIN, deadline, check)
            receive(sock, 1, deadline)
            connection = take_over(sock)
            connection.settimeout(None)
            return connection
        time.sleep(RETRY_PAUSE)


class Acceptor:
    """Gives each connection a thread, so that a stray can hold up nobody else.

    Its socket is closed when on_peer returns.
    """

    def __init__(self, on_peer: Callable[[socket.socket], None]) -> None:
        host = own_address()
        self._on_peer = on_peer
        self._secret = secrets.token_bytes(SECRET_BYTES)
        self._handlers: dict[socket.socket, threading.Thread] = {}
        self._listener = socket.create_server((host, 0), family=family_of(host))
        port = self._listener.getsockname()[1]
        self.ticket = self._secret + f"{host} {port}".encode()
        self._thread = threading.Thread(target=self._accept_all)
        self._thread.start()

    def close(self) -> None:
        interrupt(self._listener)
        self._thread.join()
        handlers = self._handlers.copy()
        for sock in handlers:
            interrupt(sock)
        for thread in handlers.values():
            thread.join()

    def _accept_all(self) -> None:
        with self._listener, contextlib.suppress(OSError):
            while True:
                sock, _ = self._listener.accept()
                thread = threading.Thread(target=self._handle, args=(sock,))
                self._handlers[sock] = thread
                thread.start()

    def _handle(self, sock: socket.socket) -> None:
        with sock, contextlib.suppress(OSError, EOFError):
            if receive(sock, SECRET_BYTES) == self._secret:
                sock.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                sock.sendall(b"+")
                self._on_peer(sock)
        del self._handlers[sock]
