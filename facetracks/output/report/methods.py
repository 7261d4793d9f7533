"""A paragraph that says how a result was made, for users to cite. It names only the steps that ran."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from importlib.metadata import PackageNotFoundError, version
from platform import python_version

from facetracks import __version__
from facetracks.analysis.presence import ShowPresence
from facetracks.core.nouns import clock
from facetracks.core.settings import NamingSettings
from facetracks.evidence.table import Source
from facetracks.store.results import EpisodeResult, Result, ShowResult

_LIBRARIES = ("av", "numpy", "opencv-contrib-python-headless", "openvino", "scikit-learn", "scipy")
_DETECTORS = {"neural": "YuNet", "classic": "Haar cascades"}
_DESCRIPTORS = {
    "neural": "SFace",
    "classic": "block DCTs",
    "own": "supplied vectors",
    "network": "the supplied network",
}
_SCENE_SOURCES = {"transcript": "the transcripts' headings", "picture": "repeated camera set-ups and the cast present"}


def methods(result: Result, presences: Sequence[ShowPresence]) -> str:
    episodes = result.episodes
    sources = {source for show in presences for tally in show.tallies.values() for source in tally.scenes.sources[1:]}
    corrected = sum(track.source == "correction" for track in result.tracks)
    lines = sum(line.source == "correction" for episode in episodes for line in episode.speech)
    sentences = [
        f"{counted(len(episodes), 'episode')} went through facetracks {__version__}, which follows Bäuml, Tapaswi and "
        "Stiefelhagen, “Semi-supervised Learning with Constraints for Person Identification in Multimedia Data”, "
        "CVPR 2013.",
        *_per_episode(episodes, _part_watched, _faces, _arithmetic),
        f"That gave {counted(len(result.tracks), 'face track')}.",
        *_per_episode(episodes, _texts, _timing, _speaking),
        *_hints(result.shows),
        *_per_show(result.shows, lambda show: _prototypes(show, result.settings.naming)),
        *_per_show(result.shows, lambda show: _loss(show, result.settings.naming)),
        any(len(show.naming.people) for show in result.shows if show.tracks)
        and f"Names less likely than {result.settings.naming.min_confidence:g} were withheld as unknown.",
        corrected and f"Names were corrected or confirmed for {counted(corrected, 'track')}.",
        lines and f"Speakers were corrected or confirmed for {counted(lines, 'line')}.",
        sources and f"Scenes were found from {' or '.join(_SCENE_SOURCES[source] for source in sorted(sources))}.",
    ]
    return " ".join(sentence for sentence in sentences if isinstance(sentence, str) and sentence)


def _per_episode(episodes: Sequence[EpisodeResult], *steps: Callable[[EpisodeResult], str]) -> Iterator[str]:
    for step in steps:
        yield from _sentences(map(step, episodes), "episode")


def _per_show(shows: Sequence[ShowResult], step: Callable[[ShowResult], str]) -> Iterator[str]:
    return _sentences(map(step, shows), "show")


def _sentences(clauses: Iterable[str], noun: str) -> Iterator[str]:
    """One for each different clause, with a count unless it holds for all."""
    counts = Counter(clauses)
    for clause, count in counts.most_common():
        if clause:
            yield f"{clause[0].upper()}{clause[1:]}." if len(counts) == 1 else f"For {counted(count, noun)}, {clause}."


def _part_watched(episode: EpisodeResult) -> str:
    start, end = episode.record.vision.start, episode.record.vision.end
    return f"only {clock(start)} to {clock(end) if end else 'the end'} was used" if start or end else ""


def _faces(episode: EpisodeResult) -> str:
    kind, *details = episode.record.video_info.descriptor_kind.split()
    network = f" {' '.join(details[:-1])}" if kind == "network" else ""
    described = f"described with {_DESCRIPTORS[kind]}{network}"
    if not episode.episode.has_video:
        return f"face tracks were supplied without a video, and {described}"
    if episode.episode.boxes:
        return f"face tracks were supplied, and {described}"
    return (
        f"faces were detected with {_DETECTORS[episode.record.vision.front_end]}, tracked within shots and {described}"
    )


def _arithmetic(episode: EpisodeResult) -> str:
    arithmetic = episode.record.video_info.arithmetic
    return arithmetic and f"the networks computed in {arithmetic}"


def _texts(episode: EpisodeResult) -> str:
    if not episode.speech:
        return "no dialogue was used"
    lines = "lines recognised with Whisper" if episode.record.recognised else "subtitles"
    if episode.record.matched_share is not None:
        return f"{lines} were aligned with a transcript word by word"
    return f"{lines} were used without a transcript"


def _timing(episode: EpisodeResult) -> str:
    return "the subtitles' times were corrected" if episode.speech and episode.record.time_correction else ""


def _speaking(episode: EpisodeResult) -> str:
    if not episode.tracks or not (episode.record.voices_key or any(track.weak_label for track in episode.tracks)):
        return ""
    has_network = episode.record.vision.uses_speaking_network and episode.record.video_info.sound_stream is not None
    means = "the LR-ASD network" if has_network else "lip motion"
    return (
        f"speaking faces were found by {means if episode.episode.has_video else 'the supplied tracks and their timing'}"
    )


def _hints(shows: Sequence[ShowResult]) -> Iterator[str]:
    lines = [line for show in shows for episode in show.episodes for line in episode.speech]
    if labelled := sum(bool(track.weak_label) for show in shows for track in show.tracks.values()):
        yield f"{counted(labelled, 'track')} took the name of a line as a weak label."
    if heard := sum(line.source not in ("", "text", "correction") for line in lines):
        yield f"{counted(heard, 'line')} got a speaker from faces and CAM++ voice descriptors."
    if called := sum(one.accepted for show in shows for one in show.called):
        yield f"{counted(called, 'name')} came from what people are called in the dialogue."
    if examples := sum(len(show.evidence.examples) for show in shows):
        yield f"Photos or a saved cast gave {counted(examples, 'example face')}."
    if links := sum(int((show.evidence.links.source == Source.GIVEN).sum()) for show in shows):
        yield f"The user supplied {counted(links, 'link')}."


def _has_prototypes(show: ShowResult) -> bool:
    return bool(show.naming.contests.cluster.any())


def _prototypes(show: ShowResult, settings: NamingSettings) -> str:
    if not _has_prototypes(show):
        return ""
    start = "clusters of faces" if show.people.clustered else "the labelled faces"
    metric = f", under a metric learnt by {settings.metric.upper()}" if show.people.metric_learnt else ""
    return f"tracks were compared with prototypes that started from {start}{metric}"


def _loss(show: ShowResult, settings: NamingSettings) -> str:
    history = show.naming.loss_history
    if not _has_prototypes(show) or history.shape[1] < 2:
        return ""
    words = {
        "labelled": "labelled items",
        "entropy": f"unlabelled items (weight {settings.mu:g})",
        "cannot_link": f"cannot-links (weight {settings.gamma:g})",
        "must_link": f"must-links (weight {settings.eta:g})",
    }
    *terms, last = [words[name] for name in show.naming.loss_terms[history.any(axis=1)] if name in words] or [""]
    classifier = f", together with a {settings.kernel} kernel classifier" if settings.classifier_weight else ""
    return last and f"one loss was minimised over {', '.join(terms)}{' and ' * bool(terms)}{last}{classifier}"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def versions() -> dict[str, str]:
    found = {"facetracks": __version__, "Python": python_version()}
    for library in _LIBRARIES:
        with suppress(PackageNotFoundError):
            found[library] = version(library)
    return found
