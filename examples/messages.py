#!/usr/bin/python3
"""messages.py IN: prints when people talk, and how intact the masked scene stays."""

import sys
from typing import Any

import gi

gi.require_version("Gst", "1.0")
from gi.repository import Gst  # noqa: E402  The version has to be chosen before the import.

LINE = """filesrc name=input ! decodebin ! audioconvert ! audioresample ! vad ! icasep name=s
    s.background ! m.background  s.speech ! revmask ! m.speech  audiomix-bi name=m !
    fakesink name=output"""


def main(path: str) -> None:
    Gst.init([])
    pipeline = Gst.parse_launch(LINE)
    pipeline.get_by_name("input").set_property("location", path)
    speech_ns = 0

    def read_meta(_pad: Any, info: Any) -> Any:
        nonlocal speech_ns
        buffer = info.get_buffer()
        if buffer.get_custom_meta("SpeechPrivacyMeta").get_structure().get_value("speech"):
            speech_ns += buffer.duration
        return Gst.PadProbeReturn.OK

    output = pipeline.get_by_name("output").get_static_pad("sink")
    output.add_probe(Gst.PadProbeType.BUFFER, read_meta)
    pipeline.set_state(Gst.State.PLAYING)
    wanted = Gst.MessageType.ELEMENT | Gst.MessageType.EOS | Gst.MessageType.ERROR
    while True:
        message = pipeline.get_bus().timed_pop_filtered(Gst.CLOCK_TIME_NONE, wanted)
        if message.type != Gst.MessageType.ELEMENT:
            break
        fields = message.get_structure()
        if fields.has_field("running-time"):
            value = (
                f" {fields.get_value('intactness'):.2f}" if fields.has_field("intactness") else ""
            )
            print(f"{fields.get_value('running-time') / Gst.SECOND:.2f} {fields.get_name()}{value}")
    pipeline.set_state(Gst.State.NULL)
    if message.type == Gst.MessageType.ERROR:
        sys.exit(message.parse_error()[0].message)
    print(f"{speech_ns / Gst.SECOND:.2f} s marked as speech")


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(sys.argv[1])
