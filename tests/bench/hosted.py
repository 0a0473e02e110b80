"""An account at one of the fakes in tests/vendors, behind a delay."""

import http.client
import json
import os
import pty
import shutil
import ssl
import subprocess
import tempfile
from contextlib import ExitStack, closing
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit
from urllib.request import urlopen

from corr import BINARY
from peers import output_of
from servers import ENV

ME = "robin@example.org"
HELPER = 'case $2 in get) cat "$1/$3" 2>/dev/null || : ;; set) cat >"$1/$3" ;; esac'


class Hosted(ExitStack):
    def __init__(self, provider: str, services: str, rtt_ms: int) -> None:
        super().__init__()
        self.home = Path(self.enter_context(tempfile.TemporaryDirectory()))
        self.env = ENV | {"HOME": str(self.home), "CORR_HOME": str(self.home / "corr"), "TZ": "UTC"}
        python = Path(os.environ["CONTRACTS"], "venv/bin/python")
        serve, pipe = Path(__file__).parent.parent / "vendors/serve.py", subprocess.PIPE
        self.fakes = self.enter_context(subprocess.Popen([python, serve], stdin=pipe, stdout=pipe))
        self.port = 0
        site = self.ask("open", rtt_ms=rtt_ms)
        self.port, self.tls = site["port"], ssl.create_default_context(cafile=site["ca"])
        stand_ins = self.home / "corr/CORR_TEST_STAND_IN-hosts"
        stand_ins.mkdir(parents=True)
        (stand_ins / "ca.pem").write_text(Path(site["ca"]).read_text())
        shutil.copy(Path(site["ca"]).with_name("server.spki"), stand_ins)
        for host in site["hosts"]:
            (stand_ins / f"{host}_443").write_text(str(self.port))
        add = ("account", "add", "work", "--address", ME, "--provider", provider, "--approve")
        self.run(*add, "--services", services, *self.flags(provider))
        self.callback(self.run, "daemon", "stop")
        if services.startswith("chat"):
            self.run("chat", "enable", "work", "--approve")
        if provider in ("google", "microsoft"):
            self.sign_in()
        if provider == "outlook-web":
            self.sign_in_by_browser(services.split(",", maxsplit=1)[0])

    def ask(self, name: str, /, **arguments: object) -> Any:  # noqa: ANN401
        assert self.fakes.stdin and self.fakes.stdout
        self.fakes.stdin.write(f"{json.dumps([self.port, name, arguments])}\n".encode())
        self.fakes.stdin.flush()
        answer = json.loads(self.fakes.stdout.readline())
        if "Err" in answer:
            raise RuntimeError(answer["Err"])
        return answer["Ok"]

    def run(self, *args: object) -> str:
        return output_of([BINARY, *args], self.env)

    def file(self, name: str, text: str) -> Path:
        (self.home / name).write_text(text)
        return self.home / name

    def flags(self, provider: str) -> list[object]:
        helper = ["--grant-helper", f"sh {self.file('helper', HELPER)} {self.home}"]
        if provider == "google":
            client = {"client_id": "1-a.apps.googleusercontent.com"}
            client["client_secret"] = "planted-client-secret"
            return [
                *helper,
                "--client-file",
                self.file("client", json.dumps({"installed": client})),
            ]
        if provider == "microsoft":
            return [*helper, "--client-id", "11111111-2222-3333-4444-555555555555"]
        if provider == "outlook-web":
            return []
        url = ["--url", "https://chat.example.org"] if provider == "mattermost" else []
        return [*url, "--token-command", f"cat {self.file('token', self.ask('token', address=ME))}"]

    def connect(self) -> http.client.HTTPSConnection:
        return http.client.HTTPSConnection("localhost", self.port, context=self.tls)

    def sign_in(self) -> None:
        self.ask("oauth.browser", address=ME)
        command = [str(BINARY), "login", "work", "--no-browser", "--port", "0"]
        pipe, away = subprocess.PIPE, subprocess.DEVNULL
        with subprocess.Popen(command, env=self.env, stdout=away, stderr=pipe, text=True) as login:
            for url in (urlsplit(line) for line in login.stderr or [] if line.startswith("https:")):
                with closing(self.connect()) as page:
                    page.request("GET", f"{url.path}?{url.query}", headers={"host": url.netloc})
                    urlopen(page.getresponse().headers["location"]).close()
        if login.returncode:
            raise RuntimeError("the sign-in failed")

    def sign_in_by_browser(self, service: str) -> None:
        """With single sign-on, the pages pass without a key pressed. The relay needs a terminal."""
        self.ask("owa_sign_in.pages", address=ME)
        ours, theirs = pty.openpty()
        self.callback(os.close, ours)
        self.callback(os.close, theirs)
        command = [str(BINARY), "login", "work", "--terminal", "--service", service]
        subprocess.run(
            command, env=self.env, stdin=theirs, stdout=theirs, stderr=theirs, check=True
        )
