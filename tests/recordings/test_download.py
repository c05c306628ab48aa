import hashlib
import threading
import time
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from shaftwise.errors import ShaftwiseError
from shaftwise.recordings.download import RETRIES, fetch, is_at_hand

GOOD = bytes(range(256)) * 600
SHA256 = hashlib.sha256(GOOD).hexdigest()
FILE = "rig/run 1.mat"


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.asked.append(self.path)
        answer = self.server.answers.pop(0) if self.server.answers else "good"
        if isinstance(answer, int):
            self.send_error(answer)
            return
        self.send_response(200)
        self.send_header("Content-Length", str(len(GOOD)))
        self.end_headers()
        self.wfile.write({"good": GOOD, "cut": GOOD[:100_000], "wrong": GOOD[::-1]}[answer])

    def log_message(self, *_):
        pass


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("SHAFTWISE_CACHE", str(tmp_path / "cache"))
    monkeypatch.delenv("SHAFTWISE_MIRROR", raising=False)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr(time, "sleep", lambda seconds: None)
    return tmp_path / "cache"


@pytest.fixture
def server():
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.answers, server.asked = [], []
        server.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=[0.005], daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def mirrored(tmp_path, monkeypatch):
    monkeypatch.setenv("SHAFTWISE_MIRROR", str(tmp_path / "mirror"))
    (tmp_path / "mirror/rig").mkdir(parents=True)
    return tmp_path / "mirror" / FILE


def get(server, file=FILE, *, offline=False):
    return fetch(file, url=f"{server.url}/publisher", sha256=SHA256, offline=offline)


def test_a_file_is_downloaded_once_with_progress(server, cache, capsys):
    assert not is_at_hand(FILE)
    assert get(server) == get(server) == get(server, offline=True) == cache / FILE
    assert (cache / FILE).read_bytes() == GOOD
    assert server.asked == ["/publisher"]
    assert is_at_hand(FILE)
    assert "100%" in capsys.readouterr().err


def test_passing_failures_are_retried(server):
    server.answers = [503, "cut", "wrong"]
    assert get(server).read_bytes() == GOOD


@pytest.mark.parametrize(("answer", "cause"), [(503, "503"), ("cut", "broken"), ("wrong", "SHA")])
def test_a_lasting_failure_names_the_remedies_and_leaves_nothing(server, cache, answer, cause):
    server.answers = [answer] * 10
    with pytest.raises(ShaftwiseError) as error:
        get(server)
    for part in [FILE, f"{server.url}/publisher", "SHAFTWISE_MIRROR", "offline=true", cause]:
        assert part in str(error.value)
    assert len(server.asked) == RETRIES + 1
    assert not [path for path in cache.rglob("*") if path.is_file()]


def test_a_corrupt_cached_copy_is_replaced(server):
    get(server).write_bytes(b"rot")
    assert get(server).read_bytes() == GOOD


def test_a_mirror_folder_comes_before_the_publisher(server, mirrored):
    mirrored.write_bytes(GOOD)
    assert is_at_hand(FILE)
    assert get(server).read_bytes() == GOOD
    assert not server.asked


def test_a_mirror_is_held_to_the_hash(server, mirrored):
    mirrored.write_bytes(b"another file")
    with pytest.raises(ShaftwiseError, match="SHA-256"):
        get(server, offline=True)
    assert get(server).read_bytes() == GOOD
    assert mirrored.read_bytes() == b"another file"


def test_a_mirror_url_that_lacks_the_file_is_asked_once(server, monkeypatch):
    monkeypatch.setenv("SHAFTWISE_MIRROR", f"{server.url}/mirror/")
    server.answers = [404]
    assert get(server).read_bytes() == GOOD
    assert server.asked == ["/mirror/rig/run%201.mat", "/publisher"]


def test_offline_asks_no_server(server, monkeypatch):
    monkeypatch.setenv("SHAFTWISE_MIRROR", f"{server.url}/mirror")
    with pytest.raises(ShaftwiseError, match="without offline=true"):
        get(server, offline=True)
    assert not server.asked


@pytest.mark.parametrize("file", ["../x.mat", "rig/../../x.mat", "{tmp}/x.mat", "..\\x", "C:x", ""])
def test_a_file_stays_inside_the_cache(server, tmp_path, file):
    with pytest.raises(ShaftwiseError, match="inside the cache"):
        get(server, file.format(tmp=tmp_path))
    assert not server.asked
