"""torch.distributed with TCPStore and gloo, behind comms_rank.py.

Put comms_rank.py beside it, and run it with -Dcomms.command='python rank.py'.
"""

import os
from datetime import timedelta

import comms_rank
import torch
import torch.distributed as dist
from comms_rank import Call


def limit(call: Call) -> timedelta:
    return timedelta(seconds=call.timeout or 60)


class Torch:
    def __init__(self) -> None:
        self.store: dist.Store | None = None

    def on_root(self, call: Call) -> bytes:
        host = os.environ["COMMS_ADDRESS"]
        store = dist.TCPStore(host, 0, call.size, True, limit(call), False)
        self.store = store
        return f"{host} {store.port}".encode()

    def on_join(self, call: Call) -> None:
        host, port = call.id.decode().split()
        if self.store is None:
            self.store = dist.TCPStore(host, int(port), call.size, False, limit(call))
        self.store.set_timeout(limit(call))
        dist.init_process_group(
            "gloo",
            store=self.store,
            rank=call.rank,
            world_size=call.size,
            timeout=limit(call),
        )

    def on_allgather(self, call: Call) -> bytes:
        own = torch.tensor(bytearray(call.data), dtype=torch.uint8)
        slices = [torch.empty_like(own) for _ in range(call.size)]
        dist.group.WORLD.set_timeout(limit(call))
        dist.all_gather(slices, own)
        return bytes(torch.cat(slices).tolist())

    def on_barrier(self, call: Call) -> None:
        dist.group.WORLD.set_timeout(limit(call))
        dist.barrier()

    def on_leave(self, _: Call) -> None:
        if dist.is_initialized():
            dist.destroy_process_group()
        self.store = None


if __name__ == "__main__":
    comms_rank.serve(Torch(), "pytorch", version=torch.__version__, can=["deadline"])
