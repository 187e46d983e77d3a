"""Turns an object with callbacks into a rank program for comms.

Python 3.9 or newer, and nothing else.

    class MyStack:
        def on_barrier(self, call: comms_rank.Call) -> None:
            my_barrier(call.timeout)
        ...

    comms_rank.serve(MyStack(), "mystack")

The callbacks are those of comms_rank.h. One returns the bytes of its answer, or
None; on_members returns its rank and the size. An exception becomes an error
answer. All but on_abort run on the thread that called serve, one at a time.
Later versions add names and change none.
"""

from __future__ import annotations

import os
import queue
import struct
import sys
import threading
import traceback
from collections.abc import Iterable, Sequence
from typing import TextIO

__all__ = ["Call", "Pending", "Unsupported", "serve"]

_IMPLIED = {
    "bootstrap": ("root", "join", "allgather", "barrier", "leave"),
    "join": ("root", "join", "leave"),
    "barrier": ("root", "join", "leave", "barrier"),
    "messages": ("send", "recv"),
    "abort": ("abort",),
    "transport": ("listen", "connect", "accept", "write", "read", "close"),
    "check": ("check",),
    "batch": ("write_batch", "read_batch"),
    "finalize": ("finalize",),
    "communicators": ("members",),
    "split": ("split",),
    "shrink": ("shrink",),
    "async-error": ("status", "enqueue"),
    "allreduce": ("allreduce",),
    "peer-data": ("exchange",),
}
_REPLY_KEYS = {
    "root": "id",
    "listen": "handle",
    **dict.fromkeys(("allgather", "recv", "read", "read-batch"), "data"),
    **dict.fromkeys(("allreduce", "exchange"), "data"),
}
_NEEDED_FOR_KEYS = {
    "ranks": "groups",
    "address": "address",
    "tags": "tags",
    "flush": "flush",
    "comm": "communicators",
    "nonblocking": "nonblocking",
}
_OFF_AT_ZERO = ("flush", "comm", "nonblocking")
_LENGTH = struct.Struct("<I")
_IDLE_SECONDS = 0.001
_EXIT_GRACE_SECONDS = 0.5


class Unsupported(Exception):
    """The stack does not offer this form of the request."""


class Pending(Exception):
    """From on_connect or on_accept: one step was made. From on_status: it is busy.

    From on_idle: call again now.
    """


class Call:
    """One request. An attribute that its verb does not have is empty, 0 or None."""

    def __init__(self, keys: dict[str, str], rank: int, size: int) -> None:
        self._keys = keys
        #: In seconds, or None if the request has none.
        self.timeout = int(keys["timeout"]) / 1000 if "timeout" in keys else None
        #: From this request, or from the last join.
        self.rank = int(keys.get("rank", rank))
        self.size = int(keys.get("size", size))
        self.id = bytes.fromhex(keys.get("id", ""))
        #: HOST:PORT, in place of an id.
        self.address = keys.get("address")
        #: The ranks that take part in an allgather or a barrier.
        self.group = self._numbers("ranks") or list(range(self.size))
        self.data = bytes.fromhex(keys.get("data", ""))
        self.peer = int(keys.get("peer", 0))
        self.tag = int(keys.get("tag", 0))
        #: The most that a recv or a read may return, or what an exchange must.
        self.most_bytes = int(keys.get("bytes", 0))
        self.handle = bytes.fromhex(keys.get("handle", ""))
        #: The number of the listener or connection that the request is about.
        self.ref = next(
            (int(keys[k]) for k in ("as", "to", "from", "ref") if k in keys), 0
        )
        self.listener = int(keys.get("listener", 0))
        self.flush = keys.get("flush") == "1"
        #: The communicator's number. In a leave or an abort of all, it is None.
        self.comm: int | None = int(keys.get("comm", 0))
        self.nonblocking = keys.get("nonblocking") == "1"
        #: The number of the communicator that a split or a shrink makes.
        self.child = int(keys.get("as", 0))
        #: None if this rank is to get no child.
        self.color = self._optional("color")
        self.key = int(keys.get("key", 0))
        self.excluded = self._numbers("exclude")
        #: Whether a shrink is to end what the parent has queued.
        self.abort_parent = keys.get("abort") == "1"
        #: The peers of an exchange or an enqueue; None leaves that part out.
        self.to_rank = self._optional("to")
        self.from_rank = self._optional("from")

    def _optional(self, key: str) -> int | None:
        return int(self._keys[key]) if key in self._keys else None

    def _numbers(self, key: str) -> list[int]:
        return [int(word) for word in self._keys.get(key, "").split(",") if word]

    @property
    def sizes(self) -> list[int]:
        """Those of a read-batch."""
        return self._numbers("sizes")

    @property
    def tags(self) -> list[int]:
        """Those of a batch."""
        return self._numbers("tags")

    @property
    def messages(self) -> list[bytes]:
        """Those of a write-batch."""
        messages, start = [], 0
        while start < len(self.data):
            end = start + _LENGTH.size + _LENGTH.unpack_from(self.data, start)[0]
            messages.append(self.data[start + _LENGTH.size : end])
            start = end
        return messages

    def value(self, key: str) -> str | None:
        """The text of a key that has no attribute."""
        return self._keys.get(key)


class _Server:
    def __init__(self, stack: object, can: list[str], hello: str, out: TextIO) -> None:
        self._stack = stack
        self._can = can
        self._hello = hello
        self._out = out
        self._writing = threading.Lock()
        self._requests: queue.SimpleQueue[list[str] | None] = queue.SimpleQueue()
        self._ended = threading.Event()
        self._rank = self._size = 0

    def read(self) -> None:
        """Runs on a thread of its own, so that abort and quit get through."""
        # Not sys.stdin, whose lock this thread could hold at the interpreter's exit.
        with open(os.dup(0), encoding="utf-8", errors="replace") as requests:
            for words in filter(lambda words: len(words) > 1, map(str.split, requests)):
                if words[1] == "quit":
                    break
                if words[1] == "abort":
                    self._answer(words)
                else:
                    self._requests.put(words)
        self._requests.put(None)
        if not self._ended.wait(_EXIT_GRACE_SECONDS):
            os._exit(0)

    def work(self) -> None:
        while (words := self._next()) is not None:
            self._answer(words)
        self._ended.set()

    def _next(self) -> list[str] | None:
        idle = getattr(self._stack, "on_idle", None)
        pause = 0.0
        while idle:
            try:
                return self._requests.get(timeout=pause)
            except queue.Empty:
                pause = _IDLE_SECONDS
            try:
                idle(Call({}, self._rank, self._size))
            except Pending:
                pause = 0.0
            except Exception:  # noqa: BLE001 (the stack may raise anything)
                traceback.print_exc()
        return self._requests.get()

    def _answer(self, words: list[str]) -> None:
        try:
            keys = dict(word.partition("=")[::2] for word in words[2:])
            result = self._hello if words[1] == "hello" else self._run(words[1], keys)
        except Pending:
            result = "ok state=busy" if words[1] == "status" else "pending"
        except Unsupported as reason:
            result = f"unsupported {reason}"
        except Exception as error:  # noqa: BLE001 (it becomes the answer)
            traceback.print_exc()
            result = f"error {type(error).__name__}: {error}"
        sys.stdout.flush()
        with self._writing:
            self._out.write(f"@comms {words[0]} {' '.join(result.splitlines())}\n")
            self._out.flush()

    def _run(self, verb: str, keys: dict[str, str]) -> str:
        callback = getattr(self._stack, "on_" + verb.replace("-", "_"), None)
        if callback is None or verb == "idle":
            raise Unsupported(f"no verb {verb}")
        for key, capability in _NEEDED_FOR_KEYS.items():
            used = key in keys and not (key in _OFF_AT_ZERO and keys[key] == "0")
            if used and capability not in self._can:
                raise Unsupported(f"{key}= needs the capability {capability}")
        call = Call(keys, self._rank, self._size)
        if verb == "join":
            self._rank, self._size = call.rank, call.size
        elif verb in ("leave", "abort") and "comm" not in keys:
            call.comm = None
        reply = callback(call)
        if verb == "members":
            return f"ok rank={reply[0]} size={reply[1]}"
        if verb == "status":
            return "ok state=ready"
        if verb == "exchange" and call.from_rank is None:
            reply = b""
        if verb == "read-batch":
            reply = b"".join(_LENGTH.pack(len(part)) + part for part in reply)
        key = _REPLY_KEYS.get(verb, "")
        return f"ok {key}={memoryview(reply).hex()}" if key else "ok"


def serve(
    stack: object,
    name: str,
    *,
    version: str = "",
    can: Iterable[str] = (),
    transports: Sequence[str] = (),
    needs_rdma: Sequence[str] = (),
    unavailable: Sequence[str] = (),
    wire: str = "",
    transport_wire: str = "",
    comm_transports: Sequence[str] = (),
) -> None:
    """Answers requests until quit or the end of the input.

    A capability is declared when the stack has all its callbacks; `can` lists the
    others, such as "deadline". If a callback is stuck at the end, the process exits.
    From here on, standard output goes to standard error, where it cannot tear an
    answer.
    """
    capabilities = [
        capability
        for capability, verbs in _IMPLIED.items()
        if all(hasattr(stack, "on_" + verb) for verb in verbs)
    ]
    if "bootstrap" in capabilities:
        capabilities = [
            word for word in capabilities if word not in ("join", "barrier")
        ]
    capabilities += can
    optional = {
        "version": version,
        "transports": ",".join(transports),
        "comm-transports": ",".join(comm_transports),
        "needs-rdma": ",".join(needs_rdma),
        "unavailable": ",".join(unavailable),
        "wire": wire,
        "transport-wire": transport_wire,
    }
    keys = {"protocol": "1", "stack": name, "can": ",".join(capabilities)}
    keys.update((key, value) for key, value in optional.items() if value)
    hello = " ".join(f"{key}={'_'.join(value.split())}" for key, value in keys.items())
    sys.stdout.flush()
    with open(os.dup(1), "w", encoding="utf-8", errors="replace") as answers:
        os.dup2(2, 1)
        server = _Server(stack, capabilities, "ok " + hello, answers)
        threading.Thread(target=server.read, daemon=True).start()
        server.work()
