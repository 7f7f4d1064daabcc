"""A small client of the Language Server Protocol, for the tests and the latency benchmark."""
import json
import queue
import subprocess
import threading
from collections.abc import Callable
from pathlib import Path
from typing import Any

TIMEOUT = 120


class Client:
    def __init__(self, kc: Path) -> None:
        self.process = subprocess.Popen([str(kc), "--lsp"], stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        assert self.process.stdin and self.process.stdout
        self.input, self.output = self.process.stdin, self.process.stdout
        self.inbox: queue.Queue[Any] = queue.Queue()
        self.skipped: list[Any] = []
        self.requests = 0
        self.versions: dict[str, int] = {}
        threading.Thread(target=self._read, daemon=True).start()

    def _read(self) -> None:
        with self.output as stream:
            while header := stream.readline():
                assert stream.readline() == b"\r\n"
                self.inbox.put(json.loads(stream.read(int(header.split(b":")[1]))))
        self.inbox.put(None)

    def write(self, data: bytes) -> None:
        self.input.write(data)
        self.input.flush()

    def send(self, body: bytes) -> None:
        self.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))

    def notify(self, method: str, params: object = None, **more: object) -> None:
        self.send(json.dumps({"jsonrpc": "2.0", "method": method, "params": params, **more}).encode())

    def wait(self, wanted: Callable[[Any], object]) -> Any:
        """The first message, among those not yet taken, for which `wanted` holds."""
        for message in self.skipped:
            if wanted(message):
                self.skipped.remove(message)
                return message
        while True:
            message = self.inbox.get(timeout=TIMEOUT)
            assert message is not None, f"the server ended with status {self.process.wait()}"
            if wanted(message):
                return message
            self.skipped.append(message)

    def response(self, method: str, params: object = None) -> Any:
        self.requests += 1
        self.notify(method, params, id=self.requests)
        return self.wait(lambda message: message.get("id") == self.requests)

    def request(self, method: str, params: object = None) -> Any:
        response = self.response(method, params)
        assert "result" in response, response
        return response["result"]

    def initialize(self, root: Path, **params: Any) -> Any:
        result = self.request("initialize", {"rootUri": root.as_uri(), "capabilities": {}, **params})
        self.notify("initialized", {})
        return result["capabilities"]

    def open(self, uri: str, text: str) -> Any:
        self.versions[uri] = 1
        self.notify("textDocument/didOpen",
                    {"textDocument": {"uri": uri, "languageId": "ir", "version": 1, "text": text}})
        return self.diagnostics(uri)

    def change(self, uri: str, *changes: object) -> Any:
        self.versions[uri] += 1
        self.notify("textDocument/didChange",
                    {"textDocument": {"uri": uri, "version": self.versions[uri]}, "contentChanges": changes})
        return self.diagnostics(uri)

    def diagnostics(self, uri: str) -> Any:
        """The next list that is published for the document's present version."""
        def wanted(message: Any) -> object:
            return (message.get("method") == "textDocument/publishDiagnostics" and message["params"]["uri"] == uri
                    and message["params"].get("version") == self.versions.get(uri))
        return self.wait(wanted)["params"]["diagnostics"]

    def ask(self, method: str, uri: str, position: object = None, **params: Any) -> Any:
        return self.request(f"textDocument/{method}", {"textDocument": {"uri": uri}, "position": position, **params})

    def close(self) -> int:
        """Leaves as the protocol says, and gives the server's exit status."""
        self.request("shutdown")
        self.notify("exit")
        status = self.process.wait(TIMEOUT)
        self.input.close()
        return status
