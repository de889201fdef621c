"""Firefox, driven through WebDriver BiDi. Playwright cannot drive Debian's build of it."""

import itertools
import json
import re
import subprocess
import time
from contextlib import contextmanager

import websocket

KEYS = {"Tab": "\ue004", "Enter": "\ue007", "Escape": "\ue00c", "Space": " ", "ArrowDown": "\ue015"}
OFFLINE = {
    "network.dns.disabled": True,
    "network.proxy.type": 0,
    "network.connectivity-service.enabled": False,
}


@contextmanager
def firefox(program, profile):
    (profile / "user.js").write_text(
        "".join(f'user_pref("{k}", {json.dumps(v)});' for k, v in OFFLINE.items())
    )
    command = [program, "--headless", "--no-remote", "--profile", profile, "--remote-debugging-port", "0"]
    with (
        (log := profile / "log").open("w") as file,
        subprocess.Popen(command, stdout=file, stderr=file) as own,
    ):
        try:
            while not (found := re.search(r"listening on (ws://\S+)\n", log.read_text())):
                assert own.poll() is None, log.read_text()
                time.sleep(0.1)
            yield Firefox(websocket.create_connection(f"{found[1]}/session", suppress_origin=True))
        finally:
            own.terminate()


class Firefox:
    """One tab. `logged` has what its pages have printed or thrown."""

    def __init__(self, socket):
        self.socket, self.ids, self.logged = socket, itertools.count(), []
        self.send("session.new", capabilities={})
        self.send("session.subscribe", events=["log.entryAdded", "browsingContext.load"])
        self.context = self.send("browsingContext.create", type="tab")["context"]

    def receive(self):
        message = json.loads(self.socket.recv())
        if message.get("method") == "log.entryAdded":
            self.logged.append(message["params"]["text"])
        return message

    def send(self, method, **params):
        self.socket.send(json.dumps({"id": next(self.ids), "method": method, "params": params}))
        while (answer := self.receive())["type"] == "event":
            pass
        assert answer["type"] == "success", answer
        return answer["result"]

    def resize(self, width, height):
        size = {"width": width, "height": height}
        self.send("browsingContext.setViewport", context=self.context, viewport=size)

    def open(self, address):
        for each in ("about:blank", address):
            self.send("browsingContext.navigate", context=self.context, url=each, wait="complete")

    def loaded_again(self):
        """Waits until the page has opened itself anew."""
        while self.receive().get("method") != "browsingContext.load":
            pass

    def value(self, expression):
        script = f"(async () => JSON.stringify(await ({expression}) ?? null))()"
        found = self.send(
            "script.evaluate", expression=script, target={"context": self.context}, awaitPromise=True
        )
        assert found["type"] == "success", found["exceptionDetails"]["text"]
        return json.loads(found["result"]["value"])

    def until(self, condition):
        self.value(
            f"new Promise(go => {{ const ask = () => ({condition}) ? go() : setTimeout(ask, 50); ask(); }})"
        )

    def press(self, *keys):
        actions = [{"type": way, "value": KEYS.get(key, key)} for key in keys for way in ("keyDown", "keyUp")]
        self.send(
            "input.performActions",
            context=self.context,
            actions=[{"type": "key", "id": "keys", "actions": actions}],
        )
