"""What unlabelled tracks, constraints and the metric change in a run, worked out from its stored stages."""

import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass, replace

from facetracks.analysis.ablation import AblationInput, TruthScorer
from facetracks.analysis.comparison import SWEPT_WEIGHTS, Point, Row, compare_methods, sweep_noise, sweep_weight
from facetracks.analysis.flips import Flip, Inspection, Violation
from facetracks.analysis.truth import NamedBoxes, TruthPaths, read_truth
from facetracks.core.errors import InputError
from facetracks.core.settings import NamingSettings
from facetracks.store.results import Result

FORMAT = 2
# A show with more tracks is studied on some of its episodes. The table runs naming 15 times, the sweeps about 40.
MAX_TABLE_TRACKS = 12_000
MAX_SWEEP_TRACKS = 1_200
_SWITCHES = ("mu", "gamma", "eta", "metric", "max_iterations")


@dataclass(frozen=True)
class ShowStudy:
    name: str
    episodes: list[str]  # Those that the table, the flips and the violations are of.
    swept_episodes: list[str]
    tracks: int
    labelled_tracks: int
    cannot_links: int
    must_links: int
    truth_tracks: int
    rows: list[Row]
    flips: list[Flip]
    violations: list[Violation]  # By the whole pipeline with the full loss.
    loss: dict[str, list[float]]  # Each term by iteration.
    weight_sweeps: dict[str, list[Point]]
    noise_sweeps: dict[str, list[Point]]


@dataclass(frozen=True)
class Study:
    settings: NamingSettings
    shows: list[ShowStudy]
    notes: list[str]
    result_key: str

    def to_json(self) -> str:
        return json.dumps({"format": FORMAT} | asdict(self), indent=1)


def study_result(result: Result, truth: TruthPaths) -> tuple[Study, list[AblationInput]]:
    """The study, and what each of its shows was named from."""
    truths, notes = read_truth(truth, [episode.name for episode in result.episodes], result) if truth else ({}, [])
    settings = _with_whole_loss(result.settings.naming, notes)
    studied = []
    for show in result.shows:
        if (show.naming.likeliest < 0).all():
            notes.append(f"{show.name} was left out: no track has a label to learn from")
            continue
        inputs, swept = (
            AblationInput.of_show(show, most, list(truths)) for most in (MAX_TABLE_TRACKS, MAX_SWEEP_TRACKS)
        )
        for part, what in ((inputs, "table uses"), (swept, "sweeps use")):
            if len(part.episodes) < len(show.episodes):
                notes.append(
                    f"{show.name}: the {what} {len(part.episodes)} of {len(show.episodes)} episodes, for speed"
                )
        if corrected := sum(track.source == "correction" for episode in show.episodes for track in episode.tracks):
            notes.append(
                f"{show.name}: corrections name {corrected} of the tracks in every row, and inflate its figures"
            )
        swept = inputs if len(swept.episodes) == len(inputs.episodes) else swept
        studied.append((_study_show(show.name, inputs, swept, result.settings.naming, settings, truths), inputs))
    if not studied:
        raise InputError(
            result.out, "no track has a weak label, so there is no loss to study; is a transcript missing?"
        )

    return Study(settings, [show for show, _ in studied], notes, result.key), [inputs for _, inputs in studied]


def _with_whole_loss(settings: NamingSettings, notes: list[str]) -> NamingSettings:
    defaults = NamingSettings()
    off = {name: getattr(defaults, name) for name in _SWITCHES if getattr(settings, name) in (0, "none")}
    notes += [f"The run had {name} off; rows that have it on use the default, {value}" for name, value in off.items()]
    return replace(settings, **off)


def _study_show(
    name: str,
    inputs: AblationInput,
    swept: AblationInput,
    own: NamingSettings,
    settings: NamingSettings,
    truths: Mapping[str, NamedBoxes],
) -> ShowStudy:
    evidence, full, scorer = inputs.evidence, inputs.name(settings), TruthScorer.of(inputs, truths)
    swept_scorer = scorer if swept is inputs else TruthScorer.of(swept, truths)
    inspection = Inspection(inputs, settings, scorer.people, scorer.true_people(len(evidence)))
    return ShowStudy(
        name=name,
        episodes=[episode.name for episode in inputs.episodes],
        swept_episodes=[episode.name for episode in swept.episodes],
        tracks=int(inputs.is_face.sum()),
        labelled_tracks=int((full.weak_label != "").sum()),
        cannot_links=len(evidence.links.cannot),
        must_links=len(evidence.links.must),
        truth_tracks=len(scorer),
        rows=compare_methods(inputs, own, settings, scorer),
        flips=inspection.flips(),
        violations=inspection.violations(),
        loss=dict(zip(full.loss_terms.tolist(), full.loss_history.round(6).tolist(), strict=True)),
        weight_sweeps={weight: sweep_weight(swept, settings, swept_scorer, weight) for weight in SWEPT_WEIGHTS},
        noise_sweeps=sweep_noise(swept, settings, swept_scorer),
    )
