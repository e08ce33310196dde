"""A SOCKS5 and HTTP CONNECT proxy that leads only to one stand-in, whatever it is asked for."""

import select
import socket
import socketserver
import threading
from contextlib import suppress


class TunnelStandIn(socketserver.ThreadingTCPServer):
    """`protocols` holds "socks5" or "http" for each tunnel so far."""

    daemon_threads = True

    def __init__(self, standin):
        super().__init__(("127.0.0.1", 0), _Tunnel)
        self.standin = standin
        self.protocols = set()
        self.address = f"127.0.0.1:{self.server_address[1]}"

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


class _Tunnel(socketserver.BaseRequestHandler):
    def handle(self):
        near = self.request
        with suppress(OSError):
            greeting = near.recv(4096)
            if greeting.startswith(b"\x05"):
                self.server.protocols.add("socks5")
                near.sendall(b"\x05\x00")
                near.recv(512)
                near.sendall(b"\x05\x00\x00\x01" + bytes(6))
            elif greeting.startswith(b"CONNECT "):
                self.server.protocols.add("http")
                near.sendall(b"HTTP/1.1 200 OK\r\n\r\n")
            with socket.create_connection(("127.0.0.1", self.server.standin.port)) as far:
                while data := (ready := select.select([near, far], [], [])[0][0]).recv(65536):
                    (far if ready is near else near).sendall(data)
