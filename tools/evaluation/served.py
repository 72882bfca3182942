"""Words heard and leak at viewers of `speechprivacy serve`, before and after an outage.

ffmpeg plays scenes in real time to a MediaMTX, which stands in for the cameras and is killed
halfway. `mediamtx` and `speechprivacy` must be on the path.
"""

import argparse
import signal
import socket
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import soundfile
from scipy.signal import correlate

from tools.evaluation import measures
from tools.evaluation.listener import Listener, add_listener_options
from tools.evaluation.scenes import RATE, Scene, Scenes, Signal, read
from tools.evaluation.tables import percent, print_header, print_row

FFMPEG = ("ffmpeg", "-v", "error", "-nostdin", "-y")
# Time for the server and the viewers to connect, before the first scene.
LEAD_IN = 8 * RATE
OUTAGE_S = 5
LARGEST_SHIFT = RATE // 5


@dataclass(frozen=True)
class Codec:
    encoder: str
    container: str
    # How to read a file that has no header.
    sent_as: str = ""
    settings: str = ""


CODECS = {
    "G.711": Codec("pcm_alaw -ar 8000 -af aresample=8000,asetnsamples=160", "nut"),
    "AAC": Codec("aac -b:a 48k", "mp4"),
    "G.726, wrong order": Codec(
        "g726le -b:a 32k -ar 8000", "g726le", "-f g726le -code_size 4", 'g726_order = "big"'
    ),
    "G.726": Codec("g726le -b:a 32k -ar 8000", "g726le", "-f g726le -code_size 4"),
}


@dataclass(frozen=True)
class Camera:
    name: str
    codec: str
    snr_db: int
    halves: tuple[list[Scene], list[Scene]]


@contextmanager
def running(*command: object) -> Iterator[subprocess.Popen[bytes]]:
    with subprocess.Popen(list(map(str, command)), stdout=subprocess.DEVNULL) as process:
        try:
            yield process
        finally:
            process.send_signal(signal.SIGINT)
            try:
                process.wait(20)
            except subprocess.TimeoutExpired:
                process.kill()


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return int(listener.getsockname()[1])


def playlist(scenes: list[Scene]) -> Signal:
    ambience = np.resize(scenes[0].background, LEAD_IN)
    return np.concatenate([ambience, *(scene.mixture for scene in scenes), ambience[: 2 * RATE]])


def play(cameras: list[Camera], half: int, folder: Path, port: int) -> list[list[object]]:
    """The command that sends each camera's half."""
    commands: list[list[object]] = []
    for camera in cameras:
        codec, source = CODECS[camera.codec], folder / "source.wav"
        encoded = folder / f"{camera.name}-{half}"
        soundfile.write(source, playlist(camera.halves[half]), RATE)
        encode = ["-c:a", *codec.encoder.split(), "-f", codec.container]
        subprocess.run([*FFMPEG, "-i", source, *encode, encoded], check=True)
        pictures = ["-re", "-f", "lavfi", "-i", "color=s=64x64:r=10"]
        sound = ["-re", *codec.sent_as.split(), "-i", encoded]
        codecs = ["-c:v", "libx264", "-tune", "zerolatency", "-g", "10", "-c:a", "copy"]
        target = ["-rtsp_transport", "tcp", "-f", "rtsp", f"rtsp://127.0.0.1:{port}/{camera.name}"]
        commands.append([*FFMPEG, *pictures, *sound, *codecs, "-shortest", *target])
    return commands


def viewers(url: str, stem: Path) -> dict[Path, list[object]]:
    by_ffmpeg, by_gstreamer = (Path(f"{stem}-{name}.wav") for name in ("ffmpeg", "GStreamer"))
    line = (
        f"rtspsrc location={url} protocols=tcp ! application/x-rtp,media=audio ! decodebin ! "
        f"audioconvert ! audioresample ! audio/x-raw,channels=1,rate={RATE} ! wavenc ! "
        f"filesink location={by_gstreamer}"
    )
    return {
        by_ffmpeg: [*FFMPEG, "-rtsp_transport", "tcp", "-i", url, "-ar", RATE, by_ffmpeg],
        by_gstreamer: ["gst-launch-1.0", "-qe", *line.split()],
    }


def record(cameras: list[Camera], folder: Path) -> dict[str, list[Path]]:
    """Each viewer keeps one connection throughout."""
    source_port, port = free_port(), free_port()
    (folder / "mediamtx.yml").write_text(
        f"rtspAddress: 127.0.0.1:{source_port}\nrtspTransports: [tcp]\nlogLevel: error\n"
        "rtmp: no\nhls: no\nwebrtc: no\nsrt: no\npaths:\n  all_others:\n"
    )
    tables = [
        f'[[camera]]\nname = "{camera.name}"\n{CODECS[camera.codec].settings}\n'
        f'url = "rtsp://127.0.0.1:{source_port}/{camera.name}"\n'
        for camera in cameras
    ]
    config = folder / "cameras.toml"
    config.write_text(f"[server]\nport = {port}\nhttp = false\n" + "".join(tables))
    halves = [play(cameras, half, folder, source_port) for half in (0, 1)]
    watching = {
        camera.name: viewers(f"rtsp://127.0.0.1:{port}/{camera.name}", folder / camera.name)
        for camera in cameras
    }
    with running("speechprivacy", "serve", "--config", config), ExitStack() as watchers:
        for commands in halves:
            with ExitStack() as cameras_alive:
                source = cameras_alive.enter_context(running("mediamtx", folder / "mediamtx.yml"))
                time.sleep(1)
                senders = [cameras_alive.enter_context(running(*each)) for each in commands]
                if commands is halves[0]:
                    time.sleep(3)
                    for command in (each for pair in watching.values() for each in pair.values()):
                        watchers.enter_context(running(*command))
                for sender in senders:
                    sender.wait()
                source.kill()
            time.sleep(OUTAGE_S)
    return {name: list(pair) for name, pair in watching.items()}


def cut_out(scenes: list[Scene], recording: Signal) -> list[Signal]:
    """Each scene is found by what is left of it, near where the whole run of them matches best."""

    def match(sound: Signal, within: Signal) -> int:
        return int(np.abs(correlate(within, sound, "valid")).argmax())

    recording = np.pad(recording, LEAD_IN)
    start = match(np.concatenate([scene.mixture for scene in scenes]), recording)
    outputs = []
    for scene in scenes:
        first = max(0, start - LARGEST_SHIFT)
        length = len(scene.speech)
        first += match(scene.mixture, recording[first : start + length + LARGEST_SHIFT])
        outputs.append(recording[first : first + length])
        start += length
    return outputs


def judge(scenes: list[Scene], outputs: list[Signal], listener: Listener | None) -> str:
    transcripts = [scene.transcript for scene in scenes]
    heard = listener and percent(measures.words_heard(transcripts, list(map(listener, outputs))))
    leak = np.mean(list(map(measures.leak, scenes, outputs)))
    worst = max(map(measures.worst_half_second, scenes, outputs))
    intact = np.mean(list(map(measures.background_intactness, scenes, outputs)))
    return f"{heard or '-'} / {leak:.3f} / {worst:.2f} / {intact:.2f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help="folder with speech/, sounds/ and rooms/")
    parser.add_argument("--codecs", nargs="+", choices=CODECS, default=list(CODECS)[:2])
    parser.add_argument("--snrs", nargs="+", type=int, default=[-5, 5, 20], help="in dB")
    add_listener_options(parser)
    arguments = parser.parse_args()

    scenes = Scenes(arguments.corpus, arguments.utterances)
    cameras: list[Camera] = []
    for codec in arguments.codecs:
        for snr_db in arguments.snrs:
            group = scenes.at(snr_db)
            halves = group[: len(group) // 2], group[len(group) // 2 :]
            cameras.append(Camera(f"camera{len(cameras)}", codec, snr_db, halves))
    listener = Listener.from_options(arguments)
    with tempfile.TemporaryDirectory() as folder:
        recordings = record(cameras, Path(folder))
        print_header("Words heard / leak / worst half second / BI", "Before the outage", "After")
        for camera in cameras:
            for path in recordings[camera.name]:
                cells = (judge(half, cut_out(half, read(path)), listener) for half in camera.halves)
                viewer = path.stem.split("-")[1]
                print_row(f"{camera.codec}, {camera.snr_db} dB, {viewer}", *cells)


if __name__ == "__main__":
    main()
