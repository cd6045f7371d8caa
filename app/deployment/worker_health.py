"""A worker container's health check: it succeeds while the scheduler lists a worker of this machine."""

import sys

from app.settings import load_settings
from workers.cluster.client import connect, registered_workers
from workers.cluster.link import link_to
from workers.cluster.node import name_prefix


def has_joined(address: str) -> bool:
    with connect(link_to(address, load_settings().compute.tls)) as client:
        return any(str(each["name"]).startswith(name_prefix()) for each in registered_workers(client))


if __name__ == "__main__":
    sys.exit(0 if has_joined(sys.argv[1]) else "No worker of this machine has joined the scheduler.")
