"""A small HTTP server on 127.0.0.1: it serves one text, and keeps what is posted to it."""

import json
import threading
import time
from http.server import BaseHTTPRequestHandler

from tests.fake_yahoo import Server


class Receiver:
    def __init__(self, text="", port=0, tls=None):
        self.text, self.port, self.status, self.posts = text, port, 200, []
        self.attempts, self.tls = 0, tls
        self.drips = None  # "headers" or "body": that part of the answer comes a byte at a time, without end

    def __enter__(self):
        receiver = self

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                self.send_response(receiver.status)
                self.end_headers()
                self.wfile.write(receiver.text.encode())

            def do_POST(self):
                payload = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
                receiver.posts += [payload] if receiver.status == 200 else []
                receiver.attempts += 1
                self.drip() if receiver.drips else self.do_GET()

            def drip(self):
                self.wfile.write(b"HTTP/1.0 200 OK\r\n" + (b"\r\n" if receiver.drips == "body" else b"X-Slow: "))
                while receiver.drips:
                    self.wfile.write(b"x")
                    time.sleep(0.1)

            def log_message(self, *arguments):
                pass

        self.server = Server(("127.0.0.1", self.port), Handler)
        if self.tls:
            self.server.socket = self.tls.wrap_socket(self.server.socket, server_side=True)
        self.port = self.server.server_address[1]
        self.url = f"http://127.0.0.1:{self.port}"
        threading.Thread(target=self.server.serve_forever, args=(0.05,), daemon=True).start()
        return self

    def __exit__(self, *exception):
        self.drips = None
        self.server.shutdown()
        self.server.server_close()
