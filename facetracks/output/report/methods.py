"""A paragraph that says how a result was made, for users to cite."""

from contextlib import suppress
from importlib.metadata import PackageNotFoundError, version
from platform import python_version

from facetracks import __version__
from facetracks.store.results import Result

_LIBRARIES = ("av", "numpy", "opencv-contrib-python-headless", "openvino", "scikit-learn", "scipy")
_FACES = {
    "neural": "detected with YuNet, tracked within shots and described with SFace",
    "classic": "detected, tracked within shots and described by the classic front end, which uses no networks",
}


def methods(result: Result) -> str:
    vision, naming = result.settings.vision, result.settings.naming
    episodes, tracks = result.episodes, result.tracks
    kinds = sorted({episode.record.video_info.descriptor_kind for episode in episodes})
    faces = " or ".join(dict.fromkeys(_FACES.get(kind, "described by supplied vectors") for kind in kinds))
    heard = sum(episode.record.video_info.sound_stream is not None for episode in episodes)
    speaking = "the LR-ASD network" if vision.uses_speaking_network and heard else "lip motion"
    if vision.uses_speaking_network and 0 < heard < len(episodes):
        speaking += " (by lip motion in videos without sound)"
    metric = (
        "without a learnt metric" if naming.metric == "none" else f"under a metric learnt by {naming.metric.upper()}"
    )
    supplied = sum(episode.episode.boxes is not None for episode in episodes)
    transcribed = sum(episode.record.matched_share is not None for episode in episodes)
    labelled = sum(bool(track.weak_label) for track in tracks)
    examples = sum(len(show.evidence.examples) for show in result.shows)
    recognised = sum(episode.record.recognised for episode in episodes)
    heard_lines = sum(int((show.naming.speakers.source != "").sum()) for show in result.shows)
    called = sum(one.accepted for show in result.shows for one in show.called)
    corrected = sum(track.source == "correction" for track in tracks)
    sentences = [
        f"Faces in {counted(len(episodes), 'video')} were named with facetracks {__version__}, after Bäuml, Tapaswi "
        "and Stiefelhagen, “Semi-supervised Learning with Constraints for Person Identification in Multimedia Data”, "
        "CVPR 2013.",
        f"Faces were {faces}, giving {counted(len(tracks), 'track')}.",
        supplied and f"For {counted(supplied, 'video')} the boxes were supplied.",
        transcribed and f"For {counted(transcribed, 'video')}, subtitles were aligned with a transcript word by word.",
        labelled and f"Speaking faces were found by {speaking}; {counted(labelled, 'track')} took the name of a line.",
        recognised and f"For {counted(recognised, 'video')}, the lines were recognised with Whisper.",
        heard_lines and f"{counted(heard_lines, 'line')} got a speaker from faces and CAM++ voice descriptors.",
        called and f"{counted(called, 'name')} came from what people are called in the dialogue.",
        examples and f"Photos or a saved cast gave {counted(examples, 'example face')}.",
        f"Tracks were compared with prototypes of the recurring people {metric}.",
        naming.max_iterations
        and f"One loss was minimised over labelled tracks, unlabelled tracks (weight {naming.mu:g}), cannot-links "
        f"({naming.gamma:g}) and must-links ({naming.eta:g}).",
        naming.classifier_weight and f"A {naming.kernel} kernel classifier was fitted with the prototypes.",
        f"Names less likely than {naming.min_confidence:g} were withheld as unknown.",
        f"Names were corrected or confirmed for {counted(corrected, 'track')}." if corrected else "",
    ]
    return " ".join(sentence for sentence in sentences if sentence)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def versions() -> dict[str, str]:
    found = {"facetracks": __version__, "Python": python_version()}
    for library in _LIBRARIES:
        with suppress(PackageNotFoundError):
            found[library] = version(library)
    return found
