"""Keeps a test's process on loopback. `python -m tests.support.loopback MODULE ...` runs a module so."""

import runpy
import socket
import sys

from bot.jobs.cluster import is_loopback


def refuse_other_hosts():
    """From now on, looking up or connecting to any other host fails before the system is asked."""
    look_up = socket.getaddrinfo

    def guarded_look_up(host, *arguments, **options):
        if host and not is_loopback(host):
            raise socket.gaierror(f"Tests stay on loopback: {host} is refused")
        return look_up(host, *arguments, **options)

    def guard(connect):
        def guarded(self, address):
            if self.family in (socket.AF_INET, socket.AF_INET6) and not is_loopback(address[0]):
                raise ConnectionRefusedError(f"Tests stay on loopback: {address[0]} is refused")
            return connect(self, address)

        return guarded

    socket.getaddrinfo = guarded_look_up
    socket.socket.connect = guard(socket.socket.connect)
    socket.socket.connect_ex = guard(socket.socket.connect_ex)


if __name__ == "__main__":
    refuse_other_hosts()
    del sys.argv[0]
    runpy.run_module(sys.argv[0], run_name="__main__")
