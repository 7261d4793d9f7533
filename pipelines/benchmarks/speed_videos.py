"""Episodes of any size and length for speed.py, made from a real one."""

from pathlib import Path

import av
import pysubs2

from facetracks import Episode
from facetracks.text import align, read_subtitles, read_transcript


def encode_minutes(source: Path, target: Path, height: int, minutes: int) -> Path:
    """H.264 High with CABAC and B-frames, as releases are; the sound is copied."""
    with av.open(str(source)) as original, av.open(str(target), "w") as copy:
        picture, sound = original.streams.video[0], original.streams.audio[0]
        picture.codec_context.thread_type = "AUTO"
        encoder = copy.add_stream("libx264", picture.average_rate, options={"preset": "veryfast", "crf": "20"})
        encoder.width, encoder.height = round(picture.width * height / picture.height / 2) * 2, height
        encoder.codec_context.thread_type = "AUTO"
        sound_copy = copy.add_stream_from_template(sound)
        for packet in original.demux(picture, sound):
            if packet.dts is None or packet.dts * packet.time_base > minutes * 60:
                continue
            if packet.stream is sound:
                packet.stream = sound_copy
                copy.mux(packet)
                continue
            for frame in packet.decode():
                assert isinstance(frame, av.VideoFrame)
                frame.pict_type = av.video.frame.PictureType.NONE
                copy.mux(encoder.encode(frame))
        copy.mux(encoder.encode())
    return target


def repeat(sample: Path, episode: Episode, folder: Path, minutes: int) -> None:
    """Write `sample` over and over, without encoding it again, with subtitles and a transcript to match."""
    assert episode.subtitles and episode.transcript
    speech = align(read_subtitles(episode.subtitles), read_transcript(episode.transcript)).speech
    subtitles, transcript, offset = pysubs2.SSAFile(), [], 0.0
    with av.open(str(sample)) as original, av.open(str(folder / "Show S01E01.mp4"), "w") as copy:
        streams = [copy.add_stream_from_template(stream) for stream in original.streams]
        length = (original.duration or 0) / av.time_base
        while (left := min(length, minutes * 60 - offset)) > 1:
            with av.open(str(sample)) as again:
                for packet in again.demux():
                    if packet.dts is not None and packet.pts is not None and packet.dts * packet.time_base < left:
                        shift = round(offset / packet.time_base)
                        packet.pts, packet.dts = packet.pts + shift, packet.dts + shift
                        packet.stream = streams[packet.stream_index]
                        copy.mux(packet)
            for line in speech:
                if line.end < left:
                    start, end = (round(1000 * (offset + time)) for time in (line.start, line.end))
                    subtitles.append(pysubs2.SSAEvent(start, end, line.text))
                    transcript.append(f"{line.speaker or 'Man'}: {line.text}")
            offset += length + 0.1
    subtitles.save(str(folder / "Show S01E01.srt"))
    (folder / "Show S01E01.txt").write_text("\n".join(transcript), encoding="utf-8")
