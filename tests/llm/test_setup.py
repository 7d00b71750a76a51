"""Choosing and fetching a local model. `tests/persona/test_real_model.py` runs one."""

import hashlib
import shutil
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import pytest

from soulkeep.api import model as models
from soulkeep.llm import download, local
from soulkeep.llm.protocol import ModelError

WEIGHTS = bytes(range(256)) * 1000
OFFER = download.Offer(
    "Tiny", "MIT", "a/b", "c0", "t.gguf", len(WEIGHTS), hashlib.sha256(WEIGHTS).hexdigest()
)


@pytest.fixture
def hub(monkeypatch):
    state = SimpleNamespace(body=WEIGHTS, stop_at=None, takes_ranges=True, starts=[])

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            start = int(self.headers["Range"][6:-1]) if state.takes_ranges else 0
            state.starts.append(start)
            self.send_response(404 if self.path != "/a/b/resolve/c0/t.gguf" else 206 if start else 200)
            self.send_header("Content-Length", str(len(state.body) - start))
            self.end_headers()
            self.wfile.write(state.body[start : state.stop_at])

        def log_message(self, *arguments):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("no_proxy", "*")
        monkeypatch.setattr(download, "OFFERS", (OFFER,))
        yield state
        server.shutdown()


@pytest.mark.parametrize(("gigabytes", "name"), [(16, "Qwen3-4B"), (8, "Qwen3-4B"), (4, "Qwen3-1.7B")])
def test_the_offer_suits_the_memory(monkeypatch, gigabytes, name):
    monkeypatch.setattr(local, "memory", lambda: gigabytes * local.GIGABYTE)
    assert download.suitable().name.startswith(name)


@pytest.mark.parametrize("takes_ranges", [True, False])
def test_a_broken_download_goes_on_where_it_stopped(hub, tmp_path, takes_ranges):
    hub.stop_at, hub.takes_ranges, seen = 100_000, takes_ranges, []
    with pytest.raises(ModelError, match="could not be downloaded"):
        download.download(OFFER, tmp_path, lambda *progress: None)
    hub.stop_at = None
    for _ in range(2):
        assert (
            download.download(OFFER, tmp_path, lambda *progress: seen.append(progress)).read_bytes()
            == WEIGHTS
        )
    assert hub.starts == [0, 100_000 * takes_ranges]
    assert seen[-1] == ("downloading", len(WEIGHTS), len(WEIGHTS))


@pytest.mark.parametrize(
    "cause", ["hash is wrong", "too little room", "GB of memory", "HTTP 404", "no GGUF model", "pip install"]
)
def test_a_failure_names_its_cause_and_leaves_the_old_setting(hub, home, monkeypatch, cause):
    home.config.update({"model.url": "http://127.0.0.1:1/v1", "model.name": "old"})
    if cause == "hash is wrong":
        hub.body = WEIGHTS[::-1]
    elif cause == "too little room":
        monkeypatch.setattr(shutil, "disk_usage", lambda path: SimpleNamespace(free=10))
    elif cause == "GB of memory":
        monkeypatch.setattr(local, "memory", lambda: local.GIGABYTE)
    elif cause == "HTTP 404":
        monkeypatch.setattr(download, "OFFERS", (OFFER._replace(revision="gone"),))
    elif cause == "pip install":
        monkeypatch.setattr(local, "find_spec", lambda name: None)
    with pytest.raises(ModelError, match=cause):
        models.set_up(home)
    assert (models.status(home).name, home.config["model.file"]) == ("old", None)
    assert not list(home.folder.glob("models/*.part"))


def test_nothing_is_downloaded_without_asking(hub, soul):
    ran = soul("model", "setup", expect=1)
    assert "GB, Apache-2.0" in ran.out and "--yes" in ran.err
    assert hub.starts == []
