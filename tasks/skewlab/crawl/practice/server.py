"""The practice site over HTTP on loopback, with latency and faults to switch on."""

import hashlib
import socket
import struct
import threading
import time
from contextlib import suppress
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any, Literal, Self

from skewlab.crawl.practice.site import Answer, PracticeSite

# Besides any `Answer` in place of the right one, the connection itself can misbehave.
Fault = Answer | Literal["reset", "stall", "drip", "short"]


@dataclass(frozen=True)
class Hit:
    time: float
    target: str
    headers: dict[str, str]


class PracticeServer(ThreadingHTTPServer):
    request_queue_size = 128

    def __init__(self, site: PracticeSite, latency: float = 0.0) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.site, self.latency = site, latency
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.hits: list[Hit] = []
        self.closing = threading.Event()
        self._faults: dict[str, tuple[Fault, float]] = {}
        self._lock = threading.Lock()

    def __enter__(self) -> Self:
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *error: object) -> None:
        self.closing.set()
        self.shutdown()
        self.server_close()

    def fail(self, part: str, fault: Fault, times: float = float("inf")) -> None:
        """Answer with `fault` the next `times` requests whose target holds `part`; `$` marks its end."""
        with self._lock:
            self._faults[part] = (fault, times)

    def take_fault(self, target: str) -> Fault | None:
        with self._lock:
            for part, (fault, times) in self._faults.items():
                if times > 0 and part in f"{target}$":
                    self._faults[part] = (fault, times - 1)
                    return fault
        return None


class _Handler(BaseHTTPRequestHandler):
    server: PracticeServer
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log_message(self, *arguments: Any) -> None:
        """Requests are kept in `hits` instead."""

    def handle(self) -> None:
        with suppress(ConnectionError):  # clients hang up on faults
            super().handle()

    def do_GET(self) -> None:
        self.server.hits.append(Hit(time.monotonic(), self.path, dict(self.headers)))
        fault = self.server.take_fault(self.path)
        time.sleep(self.server.latency)
        self.close_connection = self.close_connection or isinstance(fault, str)
        if fault == "reset":
            self.connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
            self.connection.close()
        elif fault == "stall":
            self.server.closing.wait()
        else:
            self._send(fault if isinstance(fault, Answer) else self.server.site.answer(self.path), fault)

    def _send(self, answer: Answer, fault: Fault | None) -> None:
        body = answer.body.encode() if isinstance(answer.body, str) else answer.body
        etag = f'"{hashlib.sha256(body).hexdigest()[:16]}"'
        unchanged = answer.status == 200 and self.headers.get("If-None-Match") == etag
        body = b"" if unchanged else body
        self.send_response(304 if unchanged else answer.status)
        for name, value in {**answer.headers, "ETag": etag, "Content-Length": str(len(body))}.items():
            self.send_header(name, value)
        self.end_headers()
        if fault == "drip":
            for byte in body:
                self.wfile.write(bytes([byte]))
                self.server.closing.wait(0.05)
        else:
            self.wfile.write(body[: len(body) // 2] if fault == "short" else body)
