"""A script for torchrun. Run it with -Dcomms.program='python allreduce.py'."""

import torch
import torch.distributed as dist


def main() -> None:
    dist.init_process_group("gloo")
    for value in range(50):
        tensor = torch.tensor([value])
        dist.all_reduce(tensor)
        assert tensor.item() == value * dist.get_world_size()
    dist.barrier()
    dist.destroy_process_group()


if __name__ == "__main__":
    main()
