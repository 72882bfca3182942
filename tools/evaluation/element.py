"""Drives the elements that GStreamer finds, as a camera would."""

from typing import Any

import gi
import numpy as np

from tools.evaluation.scenes import PACKET, RATE, Scene, Signal

gi.require_version("Gst", "1.0")
from gi.repository import Gst  # noqa: E402  The version has to be chosen before the import.

CAPS = "audio/x-raw,format=F32LE,layout=interleaved,channel-mask=(bitmask)0"
COMPOSED = (
    "icasep name=s s.background ! m.background s.speech ! revmask ! m.speech audiomix-bi name=m"
)


class Stream:
    """A launch line between two pads of ours. Everything runs in the caller's thread."""

    def __init__(self, description: str, channels: int = 1, rate: int = RATE) -> None:
        Gst.init([])
        self.sample_ns = Gst.SECOND / rate
        self.channels_out = 1
        self.messages: list[Any] = []
        self.received: list[tuple[int, bytes]] = []
        # A bin's pads would hide the latency, so one element stays bare.
        is_line = "!" in description
        self.element = (
            Gst.parse_bin_from_description(description, True)
            if is_line
            else Gst.parse_launch(description)
        )
        self.bus = Gst.Bus.new()
        self.element.set_bus(self.bus)
        self.source = Gst.Pad.new("source", Gst.PadDirection.SRC)
        self.sink = Gst.Pad.new("sink", Gst.PadDirection.SINK)
        self.source.set_query_function_full(self._answer_as_live_source)
        self.sink.set_chain_function_full(self._receive)
        self.source.link(self.element.get_static_pad("sink"))
        self.element.get_static_pad("src").link(self.sink)
        self.source.set_active(True)
        self.sink.set_active(True)
        self.element.set_state(Gst.State.PLAYING)
        segment = Gst.Segment()
        segment.init(Gst.Format.TIME)
        self.source.push_event(Gst.Event.new_stream_start("scene"))
        caps = Gst.Caps.from_string(f"{CAPS},channels={channels},rate={rate}")
        self.source.push_event(Gst.Event.new_caps(caps))
        self.source.push_event(Gst.Event.new_segment(segment))

    @staticmethod
    def _answer_as_live_source(pad: Any, parent: Any, query: Any) -> bool:
        return bool(query.type == Gst.QueryType.LATENCY or pad.query_default(parent, query))

    def _receive(self, _pad: Any, _parent: Any, buffer: Any) -> Any:
        position = round(buffer.pts / self.sample_ns)
        self.received.append((position, buffer.extract_dup(0, buffer.get_size())))
        return Gst.FlowReturn.OK

    def push(self, samples: Signal, position: int, after_loss: bool = False) -> None:
        buffer = Gst.Buffer.new_wrapped(samples.astype(np.float32).tobytes())
        buffer.pts = round(position * self.sample_ns)
        if after_loss:
            buffer.set_flags(Gst.BufferFlags.DISCONT)
        if (flow := self.source.push(buffer)) != Gst.FlowReturn.OK:
            raise RuntimeError(f"the element refused a buffer: {flow.value_nick}")

    def lose(self, position: int) -> None:
        start, length = (round(samples * self.sample_ns) for samples in (position, PACKET))
        self.source.push_event(Gst.Event.new_gap(start, length))

    def reported_latency_ns(self) -> int:
        query = Gst.Query.new_latency()
        if not self.sink.peer_query(query):
            raise RuntimeError("the element did not answer the latency query")
        return int(query.parse_latency()[1])

    def close(self) -> None:
        self.source.push_event(Gst.Event.new_eos())
        caps = self.sink.get_current_caps()
        self.channels_out = caps.get_structure(0).get_int("channels")[1] if caps else 1
        self.messages = list(iter(lambda: self.bus.pop_filtered(Gst.MessageType.ELEMENT), None))
        self.element.set_state(Gst.State.NULL)


def _played(description: str, scene: Scene, packet_samples: int = PACKET) -> Stream:
    mixture = scene.mixture
    stream = Stream(description, mixture.size // len(mixture), scene.rate)
    for packet, position in enumerate(range(0, len(mixture), packet_samples)):
        if packet in scene.lost_packets:
            stream.lose(position)
        else:
            after_loss = packet - 1 in scene.lost_packets
            stream.push(mixture[position : position + packet_samples], position, after_loss)
    stream.close()
    return stream


def posted_by(description: str, scene: Scene, name: str, *fields: str) -> list[list[Any]]:
    """Those fields of each message of that name."""
    messages = _played(description, scene).messages
    return [[m.get_structure().get_value(f) for f in fields] for m in messages if m.has_name(name)]


def run_on_channels(description: str, scene: Scene, packet_samples: int = PACKET) -> Signal:
    """The output by timestamp, so that lost packets leave silence. Channels are columns."""
    stream = _played(description, scene, packet_samples)
    output = np.zeros((len(scene.speech), stream.channels_out))
    for position, data in stream.received:
        samples = np.frombuffer(data, np.float32).reshape(-1, stream.channels_out)
        output[position : position + len(samples)] = samples
    stream.received.clear()
    return output


def run_element(description: str, scene: Scene, packet_samples: int = PACKET) -> Signal:
    return np.ascontiguousarray(run_on_channels(description, scene, packet_samples)[:, 0])


def run_on_speech(description: str, speech: Signal) -> Signal:
    return run_element(description, Scene(speech, np.zeros_like(speech)))
