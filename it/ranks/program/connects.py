"""Rank 1 makes this many short connections to rank 0. Both then stay for a while."""

import os
import socket
import sys
import time

COUNT = int(sys.argv[1])
ROOT = (os.environ["MASTER_ADDR"], int(os.environ["MASTER_PORT"]))

if os.environ["RANK"] == "0":
    with socket.create_server(ROOT) as listener:
        for _ in range(COUNT):
            listener.accept()[0].close()
else:
    made = 0
    while made < COUNT:
        with socket.socket() as peer:
            if peer.connect_ex(ROOT) == 0:
                peer.recv(1)
                made += 1
time.sleep(15)
