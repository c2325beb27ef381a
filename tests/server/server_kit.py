"""A real server on a loopback port, and sample files to send to it."""

import socket
import threading
from contextlib import ExitStack, contextmanager
from fractions import Fraction

import av
import httpx
import numpy as np

from seenit import Library, Policy, samples
from seenit.edits.saving import write_image
from seenit.server.audit import COMMAND_LINE
from seenit.server.limits import Limits
from seenit.server.service import Service
from seenit.server.serving import Server, address, listen
from seenit.server.tokens import ROLES

PATIENCE = 120
TONE_RATE, TONE_HERTZ = 32000, 440


class Client(httpx.Client):
    def __init__(self, url, token=None):
        headers = {"Authorization": f"Bearer {token}"} if token else {}
        super().__init__(
            base_url=f"{url}/api/v1",
            headers=headers,
            timeout=PATIENCE,
            trust_env=False,
            verify=False,  # There is no TLS here, and loading certificates is slow.
        )
        self.token = token

    def read(self, path, **params):
        return self.get(path, params=params).raise_for_status().json()

    def upload(self, path, *files, **params):
        parts = [("file", (file.name, file.read_bytes())) for file in files]
        return self.post(path, files=parts, params=params)

    def run(self, path, *files, **params):
        job = self.upload(path, *files, wait=True, **params).raise_for_status().json()
        assert job["state"] == "done", job
        return job

    def check(self, file, **params):
        return self.run("checks", file, **params)

    def add(self, file, **params):
        return self.run("references", file, **params)["result"]["id"]

    def decide(self, job, decision, **more):
        path = f"reviews/{job['findings'][0]['review']}/decision"
        return self.put(path, json={"decision": decision, **more})


class Running:
    def __init__(self, service, listener, stack):
        self.service, self.url, self._stack = service, address(listener), stack
        self.port = listener.getsockname()[1]
        self.submit, self.review, self.admin = map(self.client, ROLES)
        self.nobody = stack.enter_context(Client(self.url))

    def client(self, role):
        token = self.service.tokens.create(f"a {role}", role, COMMAND_LINE).token
        return self._stack.enter_context(Client(self.url, token))

    def has_files(self, job):
        return (self.service.state.uploads / job["id"]).exists()

    def sweep(self):
        self.service.retention.sweep(self.service.runner.ids)

    @contextmanager
    def begun_upload(self, size):
        """A check whose headers are sent and whose body isn't. Yields the first status code."""
        with socket.create_connection(("127.0.0.1", self.port), PATIENCE) as connection:
            connection.sendall(
                f"POST /api/v1/checks HTTP/1.1\r\nHost: x\r\nContent-Length: {size}\r\n"
                f"Authorization: Bearer {self.submit.token}\r\n"
                "Expect: 100-continue\r\n\r\n".encode()
            )
            yield int(connection.recv(4096).split()[1])


@contextmanager
def serving(folder, **limits):
    service = Service(Library(folder, jobs=1), Policy(), Limits(**limits))
    server = Server(service)
    with listen("127.0.0.1", 0) as listener, service.running():
        thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
        thread.start()
        try:
            with ExitStack() as stack:
                yield Running(service, listener, stack)
        finally:
            server.should_exit = True
            thread.join(PATIENCE)
            assert not thread.is_alive()


def problem(response):
    """The status and code of an error, which must have the one shape."""
    (error,) = response.json().values()
    assert list(response.json()) == ["error"] and set(error) == {"code", "message"}
    return response.status_code, error["code"]


def original_and_copy(folder, seed):
    picture = samples.picture(seed)
    copy = np.ascontiguousarray(picture[10:-10, 16:-16])
    return (
        write_image(folder / f"original-{seed}.jpg", picture),
        write_image(folder / f"copy-{seed}.jpg", copy, quality=70),
    )


def write_wmv(path, frames):
    """A format that no browser plays, with a steady tone."""
    with av.open(path, "w") as container:
        video = container.add_stream("wmv2", samples.RATE, bit_rate=900_000)
        video.codec_context.height, video.codec_context.width = frames[0].shape[:2]
        audio = container.add_stream("wmav2", TONE_RATE, layout="mono", bit_rate=48_000)
        for pixels in frames:
            container.mux(video.encode(av.VideoFrame.from_ndarray(pixels, "rgb24")))
        times = np.arange(len(frames) * TONE_RATE // samples.RATE) / TONE_RATE
        tone = (np.sin(2 * np.pi * TONE_HERTZ * times) / 2).astype(np.float32)
        sound = av.AudioFrame.from_ndarray(tone[None], "fltp", "mono")
        sound.sample_rate, sound.pts, sound.time_base = TONE_RATE, 0, Fraction(1, TONE_RATE)
        container.mux([*audio.encode(sound), *audio.encode(), *video.encode()])
    return path
