"""Fit the weights that give lines their speakers, and report them on footage that the fit did not see.

Usage: python pipelines/fit_voices.py DATA RUNS [--write] [--cross-validate]

RUNS holds finished runs of DATA/drama, DATA/sitcom and DATA/scenes, with their transcripts, which are the truth here.
Each show is named again with its speakers hidden: whole, and in short cuts. The voices are kept in RUNS/voices.
Turn-taking is fitted on DATA/text alone, because the cues of joined clips are not a subtitler's.
"""

import argparse
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, replace
from functools import cache
from pathlib import Path
from unittest.mock import patch

import numpy as np
from fitting import KnownShow, known_shows
from scipy.optimize import minimize
from scipy.special import logit
from threadpoolctl import threadpool_limits

from facetracks.core.features import EpisodeFeatures
from facetracks.core.nouns import UNKNOWN, Speech
from facetracks.core.settings import NamingSettings
from facetracks.evidence import line_weights
from facetracks.evidence.cues import Cues
from facetracks.evidence.gather import gather_evidence
from facetracks.evidence.spoken_lines import spoken_cues, with_lines
from facetracks.evidence.table import Evidence, HeardLines
from facetracks.evidence.turns import has_words, split_at_dashes, turn_cues
from facetracks.execution.alignment import align_episode
from facetracks.naming import voice_weights
from facetracks.naming.name_tracks import name_tracks
from facetracks.naming.outcome import People
from facetracks.naming.people import find_people
from facetracks.naming.voice_weights import VoiceWeights
from facetracks.networks.downloads import CAMPPLUS
from facetracks.sound.campplus import CamPlusPlus
from facetracks.sound.line_voices import describe_lines
from facetracks.store.results import EpisodeResult
from facetracks.store.stages import Store, stage_key
from facetracks.text import align, read_subtitles, read_transcript

GRID = {  # Each weight's start and step.
    "impostor_quantile": (0.3, 0.05),
    "reliability": (0.5, 0.05),
    "reliability_slope": (0.2, 0.05),
    "spread": (0.14, 0.01),
    "blank_log_odds": (-5.0, 1.0),
    "share_power": (0.75, 0.25),
    "stranger_log_odds": (-1.0, 0.5),
    "unheard_voices": (4.0, 2.0),
    "unlinked_seed": (0.5, 0.2),
    "context_gain": (0.0, 0.7),
    "still_mouth": (1.0, 0.25),
    "link_weight": (1.0, 0.3),
    "sharpness": (1.0, 0.2),
}
CUT_SECONDS, CUT_WEIGHT, WRONG_COST, CLEAR_GAIN, MOST_STEPS, RIDGE = 120, 0.25, 3.0, 1.0, 2, 0.125


@dataclass(frozen=True, eq=False)
class Blind:
    """An episode with its speakers hidden."""

    features: EpisodeFeatures
    speech: list[Speech]
    heard: HeardLines
    speaker: np.ndarray  # Of each line; UNKNOWN for a minor role.


@dataclass(frozen=True, eq=False)
class Case:
    fold: str
    weight: float
    evidence: Evidence
    people: People
    faces: np.ndarray  # The truth of each track,
    speakers: np.ndarray  # and of each line.


@dataclass(frozen=True)
class Pairs:
    cues: Cues
    is_same: np.ndarray
    chance: float  # That two lines of one scene have one speaker.


def speakers_of(lines: Sequence[Speech], known: Sequence[Speech]) -> np.ndarray:
    spans, others = (np.array([(line.start, line.end) for line in own]) for own in (lines, known))
    shared = np.minimum(spans[:, 1:], others[:, 1]) - np.maximum(spans[:, :1], others[:, 0])
    names = [line.speaker if line.kind in ("character", "voice") else UNKNOWN * (line.kind != "none") for line in known]
    return np.array(names)[shared.argmax(axis=1)]


def blinded(episode: EpisodeResult, network: CamPlusPlus, store: Store) -> Blind:
    features, stream = episode.features(), episode.record.video_info.sound_stream
    hidden = align_episode(replace(episode.episode, transcript=None), features).speech or episode.speech
    speech, after_dash = split_at_dashes([replace(line, speaker="", kind="none") for line in hidden])
    numbers = np.flatnonzero([has_words(line) and 0 < line.end <= features.end + 1 for line in speech])
    spans = np.array([(line.start, line.end) for line in speech])[numbers]

    def listen() -> HeardLines:
        assert stream is not None
        return HeardLines(numbers, *describe_lines(episode.episode.video, stream, spans, network), after_dash[numbers])

    heard = store.remember(stage_key("voices", episode.name, spans.tolist()), HeardLines, listen)
    return Blind(features, speech, heard, speakers_of(speech, episode.speech))


def chance_of(speakers: np.ndarray) -> float:
    """Naming knows who is in the scene before it looks at links."""
    known = speakers[speakers != ""]
    return float(np.concatenate([[0, 1], *(known[gap:] == known[:-gap] for gap in range(3, 9))]).mean())


def turn_pairs(data: Path) -> Iterator[Pairs]:
    for folder in sorted((data / "text").glob("*-s*")):
        if not folder.name.startswith("buffy") and (folder / "subtitles.srt").exists():  # Buffy's have no dashes.
            subtitles, transcript = read_subtitles(folder / "subtitles.srt"), next(folder.glob("transcript.*"))
            lines, after_dash = split_at_dashes(align(subtitles, None).speech)
            speakers = speakers_of(lines, align(subtitles, read_transcript(transcript)).speech)
            pairs, cues = turn_cues(lines, after_dash)
            kept = (speakers[pairs] != "").all(axis=1)
            first, second = speakers[pairs[kept]].T
            yield Pairs({name: cue[kept] for name, cue in cues.items()}, first == second, chance_of(speakers))


def spoken_pairs(known: KnownShow, blinds: Sequence[Blind]) -> Iterator[Pairs]:
    for number, blind in enumerate(blinds):
        pairs, cues = spoken_cues(blind.features, blind.speech, blind.heard.number)
        rows = np.flatnonzero(known.show.evidence.tracks.episode == number)[pairs[:, 0]]
        face, speaker = known.truth[rows], blind.speaker[pairs[:, 1]]
        kept = known.is_known[rows] & (speaker != "") & ((face != UNKNOWN) | (speaker != UNKNOWN))
        yield Pairs({name: cue[kept] for name, cue in cues.items()}, (face == speaker)[kept], chance_of(blind.speaker))


def fit_links(parts: Sequence[Pairs]) -> dict[str, float]:
    """Logistic regression beside the odds of chance, so that the weighted cues are a log-likelihood ratio."""
    matrix = np.vstack([np.column_stack(list(part.cues.values())) for part in parts]).astype(float)
    chance = np.concatenate([np.full(len(part.is_same), logit(part.chance)) for part in parts])
    signs = np.where(np.concatenate([part.is_same for part in parts]), -1, 1)

    def loss(weights: np.ndarray) -> float:
        return np.logaddexp(0, signs * (matrix @ weights + chance)).sum() + weights @ weights * RIDGE

    return dict(zip(parts[0].cues, minimize(loss, np.zeros(matrix.shape[1])).x.round(2).tolist(), strict=True))


def cases_of(known: KnownShow, blinds: Sequence[Blind]) -> Iterator[Case]:
    def case(weight: float, kept: np.ndarray, episodes: Sequence[Blind]) -> Case:
        parts = [with_lines(gather_evidence(b.features, b.speech), b.features, b.speech, b.heard) for b in episodes]
        speakers = np.concatenate([b.speaker[part.lines.number] for b, part in zip(episodes, parts, strict=True)])
        evidence = Evidence.joined(parts)
        evidence = evidence.where(kept[: len(evidence)])
        return Case(known.fold, weight, evidence, find_people(evidence, NamingSettings()), known.truth[kept], speakers)

    tracks, first = known.show.evidence.tracks, blinds[0]
    yield case(1, np.ones(len(tracks), bool), blinds)
    middles = np.array([(line.start + line.end) / 2 for line in first.speech])[first.heard.number]
    for cut in range(round(first.features.end / CUT_SECONDS)) if known.fold != "scenes" else ():
        part = replace(first, heard=first.heard.where(middles // CUT_SECONDS == cut))
        yield case(CUT_WEIGHT, (tracks.episode == 0) & (tracks.start // CUT_SECONDS == cut), [part])


def judged(case: Case, weights: VoiceWeights) -> np.ndarray:
    """The lines of characters who are seen, those right, all that are wrong, their log loss, tracks and their errors.

    Each character gets the one cluster that shows them most.
    """
    naming = name_tracks(case.evidence, NamingSettings(), people=case.people, voice_weights=weights)
    names, is_known = {0: ""}, ~np.isin(case.faces, ["", "not a face"])
    for (cluster, name), _ in Counter(zip(naming.cluster[is_known], case.faces[is_known], strict=True)).most_common():
        if cluster not in names and (name == UNKNOWN or name not in names.values()):
            names[cluster] = name
    given, shown = (np.array([names.get(n, "") for n in own.cluster]) for own in (naming.speakers, naming))
    is_cast = np.isin(case.speakers, case.faces[is_known]) & (case.speakers != UNKNOWN)
    answered = ~np.isin(given, ["", UNKNOWN]) & (case.speakers != "")
    right, confidence = answered & (given == case.speakers), naming.speakers.confidence
    loss = -np.log(np.where(right, confidence, 1 - confidence)[answered]).sum()
    errors = (np.where(shown == "", UNKNOWN, shown) != case.faces)[is_known]
    return np.array([is_cast.sum(), right.sum(), (answered & ~right).sum(), loss, len(errors), errors.sum()])


def fit(cases: Sequence[Case]) -> VoiceWeights:
    """One weight at a time, keeping a step only if it gains clearly."""

    @cache
    def cost(weights: VoiceWeights) -> float:
        return sum(case.weight * judged(case, weights) @ [0, -1, WRONG_COST - 1, 0.5, 0, 1] for case in cases)

    best = VoiceWeights(**{name: start for name, (start, _) in GRID.items()})
    for name, (_, step) in GRID.items():
        for change in [step] * MOST_STEPS + [-step] * MOST_STEPS:
            trial = replace(best, **{name: round(getattr(best, name) + change, 3)})
            best = trial if cost(trial) < cost(best) - CLEAR_GAIN else best
    return best


def report(title: str, cases: Sequence[Case], weights: VoiceWeights) -> None:
    for fold, weight in dict.fromkeys((case.fold, case.weight) for case in cases):
        own = [judged(case, weights) for case in cases if (case.fold, case.weight) == (fold, weight)]
        lines, right, wrong, _, tracks, errors = np.sum(own, axis=0)
        figures = (
            f"{right:.0f} of {lines:.0f} lines right, {wrong:.0f} wrong; {errors:.0f} errors in {tracks:.0f} tracks"
        )
        print(f"{title}: {fold}, {'whole' if weight == 1 else 'cuts'}: {figures}", flush=True)


def write(links: dict[str, dict[str, float]], weights: VoiceWeights) -> None:
    text = f'"""{line_weights.__doc__}"""\n\n'
    for table, values in links.items():
        text += f"{table} = {{\n" + "".join(f'    "{name}": {value},\n' for name, value in values.items()) + "}\n"
    Path(line_weights.__file__).write_text(text, encoding="utf-8")
    text = Path(voice_weights.__file__).read_text(encoding="utf-8")
    for name, value in asdict(weights).items():
        text = re.sub(rf"(?m)^(    {name}: float = )\S+", rf"\g<1>{value}", text)
    Path(voice_weights.__file__).write_text(text, encoding="utf-8")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("runs", type=Path)
    parser.add_argument("--write", action="store_true", help="replace the package's weights by a fit to all shows")
    parser.add_argument("--cross-validate", action="store_true", help="leave out the drama, then the sitcom")
    options = parser.parse_args()
    network, store = CamPlusPlus(options.data / "models" / CAMPPLUS.name), Store(options.runs / "voices")
    shows = [
        (known, [blinded(episode, network, store) for episode in known.show.episodes])
        for known in known_shows(options.data, options.runs)
    ]
    turns = fit_links(list(turn_pairs(options.data)))
    for left_out in ["", *(["drama", "sitcom"] if options.cross_validate else [])]:
        spoken = fit_links([part for show in shows if show[0].fold != left_out for part in spoken_pairs(*show)])
        with patch.dict(line_weights.SPOKEN, spoken), patch.dict(line_weights.TURNS, turns):
            cases = [case for show in shows for case in cases_of(*show)]
        weights = fit([case for case in cases if case.fold != left_out])
        print(spoken, turns, weights, sep="\n")
        report("Left out" if left_out else "Fitted to all", [c for c in cases if left_out in ("", c.fold)], weights)
        if options.write and not left_out:
            write({"SPOKEN": spoken, "TURNS": turns}, weights)


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
