"""What the scorers of diarisation and tracking read: RTTM and MOTChallenge."""

import re

import numpy as np

from facetracks.analysis.presence import spans_on_screen
from facetracks.core.labels import speaker_label
from facetracks.files.tables import table_text
from facetracks.output.exports.spelling import distinct, episode_file, milliseconds, one_line
from facetracks.output.exports.written import Written
from facetracks.store.results import EpisodeResult

_READ_AS_MISSING = ("<NA>", "NA", "N/A", "n/a", "#NA", "#N/A", "NaN", "nan", "None", "NULL", "null", "")


def write_rttm(episode: EpisodeResult, written: Written) -> None:
    """One file of who speaks, and one of who is seen."""
    heard = [
        (line.start, line.end, label) for line in episode.speech if (label := speaker_label(line)) and line.end >= 0
    ]
    seen = [(*span, name) for name, spans in spans_on_screen(episode).items() for span in spans]
    labels, recording = distinct((name for *_, name in heard + seen), _field), _field(episode.name)
    for ending, turns in ((".rttm", heard), (".faces.rttm", seen)):
        lines = (
            f"SPEAKER {recording} 1 {start / 1000:.3f} {(end - start) / 1000:.3f} <NA> <NA> {labels[name]} <NA> <NA>\n"
            for (start, end), name in sorted((milliseconds(start, end), name) for start, end, name in turns)
        )
        written.write(episode_file(episode, ending), "".join(lines))


def _field(name: str) -> str:
    """Readers split at spaces, and some take quotes, semicolons and words such as NA for syntax."""
    field = re.sub(r'[ ";]', "_", one_line(name))
    return f"{field}_" if field in _READ_AS_MISSING else field


def write_mot(episode: EpisodeResult, written: Written) -> None:
    """The boxes, and a table of each id's name. MOTChallenge counts frames, ids and pixels from 1."""
    features = episode.features()
    rows = np.flatnonzero(np.isin(features.track, [track.index for track in episode.tracks]))
    rows = rows[np.argsort(features.time[rows], kind="stable")]
    frames = np.searchsorted(features.frame_times, features.time[rows] - 1e-4) + 1
    if (skipped := round(features.frame_times[0] * features.fps)) > features.fps / 2:
        written.warnings.append(f"{episode.name}: frame 1 is the first that was watched, about {skipped} frames in")
    boxes = features.box[rows] + np.array([1.0, 1.0, 0.0, 0.0])
    columns = frames.tolist(), features.track[rows].tolist(), boxes.tolist()
    lines = (
        f"{frame},{number + 1},{x:.1f},{y:.1f},{w:.1f},{h:.1f},1,-1,-1,-1\n"
        for frame, number, (x, y, w, h) in zip(*columns, strict=True)
    )
    written.write(episode_file(episode, ".mot.txt"), "".join(lines))
    tracks = (
        (track.index + 1, track.id, track.name, track.confidence, track.cluster or "") for track in episode.tracks
    )
    written.write(
        episode_file(episode, ".mot-names.csv"), table_text(("id", "track", "name", "confidence", "cluster"), tracks)
    )
