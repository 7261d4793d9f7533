from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import csr_array

from facetracks.core.arrays import unit
from facetracks.core.nouns import UNKNOWN
from facetracks.core.settings import NamingSettings
from facetracks.evidence.gather import gather_evidence
from facetracks.evidence.table import Evidence
from facetracks.learn import METRICS
from facetracks.naming.hints import ClusterNames
from facetracks.naming.name_tracks import name_tracks
from facetracks.naming.people import find_people
from facetracks.naming.rivals import with_rivals_joined
from facetracks.naming.splits import after_splits
from facetracks.naming.weights import WEIGHTS
from facetracks.store.corrections import Correction
from facetracks.store.placement import places_of, split_tracks
from pipelines.benchmarks.simulated_show import simulate_cast, simulate_episode

CAST = simulate_cast(5)
DEFAULTS = NamingSettings()


def evidence_of(episode, speech=None):
    return gather_evidence(episode.features, episode.speech if speech is None else speech)


@pytest.fixture(scope="module")
def episode():
    return simulate_episode(CAST, 300, seed=0, wrong_lines=0)


@pytest.mark.parametrize(
    "changes",
    [{"metric": metric} for metric in ("none", *METRICS)]
    + [{"kernel": kernel, "classifier_weight": 10} for kernel in ("linear", "poly", "rbf")]
    + [{"mu": 0, "gamma": 0, "eta": 0}, {"pooling": False}, {"clustering": False}, {"max_iterations": 0}],
)
def test_the_cast_is_named_and_strangers_are_not(episode, changes):
    naming = name_tracks(evidence_of(episode), NamingSettings(**changes))
    assert np.mean(naming.name == episode.truth) > 0.95
    assert np.mean(naming.name[episode.truth == UNKNOWN] == UNKNOWN) > 0.9


@pytest.mark.parametrize(
    ("characters", "dimensions", "wrong_lines"), [(5, 128, 0.3), (30, 128, 0), (5, 512, 0), (5, 48, 0)]
)
def test_wrong_labels_large_casts_and_other_descriptors(characters, dimensions, wrong_lines):
    episode = simulate_episode(simulate_cast(characters, dimensions), 600, 1, wrong_lines)
    assert np.mean(name_tracks(evidence_of(episode), DEFAULTS).name == episode.truth) > 0.92


def test_a_character_with_one_line_is_named_throughout(episode):
    lines = [line for line in episode.speech if line.speaker == "Character 2"]
    naming = name_tracks(evidence_of(episode, [line for line in episode.speech if line not in lines[1:]]), DEFAULTS)
    assert np.mean(naming.name[episode.truth == "Character 2"] == "Character 2") > 0.85


def test_two_clusters_of_one_face_that_claim_one_name_are_joined_and_those_of_two_faces_are_not(episode):
    evidence = evidence_of(episode)
    people = find_people(evidence, DEFAULTS)
    first, second = (np.bincount(people.cluster[episode.truth == f"Character {n}"]).argmax() for n in (0, 1))
    half = people.cluster.max() + 1
    people = replace(people, cluster=np.where((people.cluster == first) & (np.arange(300) > 150), half, people.cluster))

    def joined(*rivals):
        claims = csr_array(([0.4, 0.4], (rivals, [0, 0])), (half + 1, 5))
        return with_rivals_joined(people, ClusterNames(claims, evidence.hints), np.zeros((0, 2), int), WEIGHTS)

    assert len(set(joined(first, half).cluster[np.isin(people.cluster, [first, half])])) == 1
    assert joined(first, second) is None


def test_a_label_that_falls_on_the_lead_names_nobody(episode):
    speech = list(episode.speech)
    for number in [n for n, line in enumerate(speech) if line.speaker == "Character 0"][:2]:
        speech[number] = replace(speech[number], speaker="Caller")
    assert np.sum(name_tracks(evidence_of(episode, speech), DEFAULTS).name == "Caller") == 0


def test_a_recast_character_keeps_their_name(episode):
    later = simulate_episode(np.vstack([-CAST[:1], CAST[1:]]), 300, seed=5, wrong_lines=0)
    naming = name_tracks(Evidence.joined([evidence_of(episode), evidence_of(later)]), DEFAULTS)
    for names, truth in ((naming.name[:300], episode.truth), (naming.name[300:], later.truth)):
        assert np.mean(names[truth == "Character 0"] == "Character 0") > 0.9


def test_without_speech_recurring_people_are_clustered_and_one_answer_names_them(episode):
    evidence = evidence_of(episode, [])
    naming = name_tracks(evidence, DEFAULTS)
    assert set(naming.name) == {UNKNOWN}
    assert set(episode.truth[naming.cluster == 1]) == {"Character 0"}
    lead = episode.truth == "Character 0"
    track = int(np.where(lead, evidence.faces.traits[:, 0], -np.inf).argmax())
    answered = name_tracks(evidence, DEFAULTS, {track: "Ada"})
    assert np.mean(answered.name[lead] == "Ada") > 0.9
    assert np.mean(answered.name[~lead] == "Ada") < 0.03


def test_merging_renames_a_character_and_nobody_else(episode):
    before = name_tracks(evidence_of(episode), DEFAULTS)
    after = before.shown_as({"Character 1": "A much longer name"})
    assert after.name.tolist() == [name.replace("Character 1", "A much longer name") for name in before.name]


@given(
    st.integers(0, 99),
    st.sampled_from([2, 4, 12, 40]),
    st.dictionaries(st.integers(0, 39), st.sampled_from(["Character 0", "Somebody new", UNKNOWN]), max_size=4),
)
def test_answers_are_final_and_every_track_gets_a_sound_result(seed, count, answers):
    evidence = evidence_of(simulate_episode(CAST, count, seed))
    answers = {track: name for track, name in answers.items() if track < count}
    naming = name_tracks(evidence, DEFAULTS, answers)
    assert {track: naming.name[track] for track in answers} == answers
    assert ((naming.confidence >= 0) & (naming.confidence <= 1)).all()
    assert not naming.cluster[naming.name != UNKNOWN].any()
    assert naming.name.tolist() == name_tracks(evidence, DEFAULTS, answers).name.tolist()


def test_a_few_misplaced_lines_in_a_season_do_not_make_a_regular_extra_into_the_lead():
    parts, extra = [], []
    for seed in range(4):
        episode = simulate_episode(CAST, 300, seed, wrong_lines=0)
        his = [line for line in episode.speech if line.speaker == "Character 3"]
        speech = [line for line in episode.speech if line not in his] + [replace(his[0], speaker="Character 0")]
        parts.append(evidence_of(episode, sorted(speech, key=lambda line: line.start)))
        extra.append(episode.truth == "Character 3")
    naming = name_tracks(Evidence.joined(parts), DEFAULTS)
    assert np.mean(naming.name[np.concatenate(extra)] == UNKNOWN) > 0.9


def test_weights_of_zero_and_of_next_to_nothing_agree(episode):
    off, faint = (name_tracks(evidence_of(episode), NamingSettings(mu=w, gamma=w, eta=w)) for w in (0, 1e-9))
    assert off.name.tolist() == faint.name.tolist()
    assert off.confidence == pytest.approx(faint.confidence, abs=1e-4)


def narrated(tracks, seed):
    """The naming of an episode in which a third of the lines are given to a narrator."""
    episode, rng = simulate_episode(CAST, tracks, seed, wrong_lines=0), np.random.default_rng(seed)
    speech = [replace(line, speaker="Narrator") if rng.random() < 1 / 3 else line for line in episode.speech]
    return name_tracks(evidence_of(episode, speech), DEFAULTS)


@pytest.mark.parametrize("seed", range(10))
def test_a_narrator_who_has_a_third_of_the_lines_takes_no_face(seed):
    assert "Narrator" not in narrated(200, seed).name


def test_a_face_that_speaks_only_two_of_a_narrators_five_lines_is_not_surely_the_narrator():
    naming = narrated(60, 0)
    assert naming.confidence[naming.name == "Narrator"].max(initial=0) < 0.8


def test_a_narrated_opening_counts_once_however_often_it_is_repeated(episode):
    opening = simulate_episode(CAST, 10, 3, wrong_lines=0)
    lead = opening.speech[0].speaker
    voiced_over = evidence_of(
        opening, [replace(line, speaker="Narrator") for line in opening.speech if line.speaker == lead]
    )
    few_lines = [line for line in episode.speech if line.speaker != lead]
    few_lines += [line for line in episode.speech if line.speaker == lead][:8]
    naming = name_tracks(Evidence.joined([evidence_of(episode, few_lines), *[voiced_over] * 22]), DEFAULTS)
    assert np.mean(naming.name[:300][episode.truth == lead] == lead) > 0.9


def test_a_name_that_rests_on_one_line_is_not_sure(episode):
    lines = [line for line in episode.speech if line.speaker == "Character 2"]
    naming = name_tracks(evidence_of(episode, [line for line in episode.speech if line not in lines[1:]]), DEFAULTS)
    assert 0.6 < naming.confidence[naming.name == "Character 2"].max() < 0.99


def test_answers_leave_the_numbers_of_other_people_as_they_were(episode):
    evidence = evidence_of(episode, [])
    before = name_tracks(evidence, DEFAULTS)
    lead = np.flatnonzero(before.cluster == 1)
    after = name_tracks(evidence, DEFAULTS, dict.fromkeys(lead[1:].tolist(), "Ada") | {int(lead[0]): UNKNOWN})
    assert not after.cluster[lead].any()
    assert np.mean(np.delete(after.cluster == before.cluster, lead)) > 0.98


@pytest.fixture(scope="module")
def murky(episode):
    """The evidence, with every fifth face too poor to recognise, and its naming."""
    features, poor = episode.features, np.arange(300) % 5 == 0
    noise = 2 * unit(np.random.default_rng(0).normal(size=features.view_descriptor.shape) + 0.5)
    descriptors = np.where(poor[features.view_track, None], noise, features.view_descriptor).astype(np.float32)
    quality = np.where(poor[features.view_track], 0.05, features.view_quality).astype(np.float32)
    evidence = gather_evidence(replace(features, view_descriptor=descriptors, view_quality=quality), episode.speech)
    return evidence, name_tracks(evidence, DEFAULTS)


def test_answers_about_other_people_leave_a_characters_tracks_exactly_as_they_were(episode, murky):
    evidence, before = murky
    answers = np.flatnonzero((episode.truth == "Character 1") & (before.name != UNKNOWN))[:9].tolist()
    after = name_tracks(evidence, DEFAULTS, dict.fromkeys(answers, "Character 1"))
    others = episode.truth != "Character 1"
    assert after.name[others].tolist() == before.name[others].tolist()
    assert after.confidence[others] == pytest.approx(before.confidence[others], abs=0.01)


def test_a_name_for_a_poor_face_reaches_nobody_else_and_not_a_face_takes_no_name_away(episode, murky):
    evidence, before = murky
    for track in [track for track in range(0, 300, 5) if before.name[track] == UNKNOWN][:3]:
        named = name_tracks(evidence, DEFAULTS, {track: "Eve"}).name == "Eve"
        assert set(episode.truth[named]) == {episode.truth[track]}
    gone = np.flatnonzero(before.source == "speech")[::4]
    after = name_tracks(evidence, DEFAULTS, not_faces=gone)
    assert np.delete(after.name, gone).tolist() == np.delete(before.name, gone).tolist()


def test_photos_with_prototypes_of_their_own_keep_them_through_answers_and_splits(episode):
    features, truth = episode.features, episode.truth
    faces = evidence_of(episode).faces
    # Two photos of each of two characters, labelled as two people, so that one of each cannot name its cluster.
    rows = np.concatenate(
        [np.flatnonzero((truth == name) & (faces.traits[:, 0] > 2))[:2] for name in np.unique(truth)[:2]]
    )
    photos = Evidence.of_examples(
        "neural", np.array(["Ada", "Ben", "Cy", "Di"]), faces.vectors[rows], faces.traits[rows]
    )
    whole = Evidence.joined([evidence_of(episode, []), photos])
    people = find_people(whole, DEFAULTS)
    before = name_tracks(whole, DEFAULTS, people=people)
    assert before.of_prototype.column.max() > people.cluster.max()

    track = int(np.flatnonzero(truth == UNKNOWN)[0])
    others = np.flatnonzero(truth != UNKNOWN)
    poor = replace(people, reliability=np.where(np.arange(304) == track, 0.1, people.reliability))
    assert (
        name_tracks(whole, DEFAULTS, {track: "Eve"}, people=poor).name[others].tolist() == before.name[others].tolist()
    )

    split = Correction("split", places=places_of(features, track, features.track_starts[track] + 1))
    parts, halves = split_tracks(features, [split])
    cut = Evidence.joined([gather_evidence(parts, [], halves), photos])
    carried = after_splits(before.of_prototype, (whole, people), (cut, find_people(cut, DEFAULTS)))
    assert name_tracks(cut, DEFAULTS, unanswered=carried).name[others].tolist() == before.name[others].tolist()


def test_the_back_of_a_head_gets_a_name_only_through_links(episode):
    backs = np.arange(300) % 10 == 0
    features = replace(episode.features, face_probability=np.where(backs, 0.1, 1))
    evidence = gather_evidence(features, episode.speech)
    linked, alone = (name_tracks(evidence, NamingSettings(eta=eta)).name[backs] for eta in (1, 0))
    assert set(alone) == {UNKNOWN}
    assert np.mean(linked == episode.truth[backs]) > 0.7


def test_descriptors_that_show_the_pose_more_than_the_person_still_name_most_faces(episode):
    features, rng = episode.features, np.random.default_rng(0)
    person = np.unique(episode.truth, return_inverse=True)[1]
    looks = 1.6 * unit(rng.normal(size=(person.max() + 1, 12, features.view_descriptor.shape[1])))
    look = looks[person, rng.integers(12, size=len(person))][features.view_track]
    descriptors = (unit(features.view_descriptor) + look).astype(np.float32)
    weak = replace(features, descriptor_kind="own 128", view_descriptor=descriptors)
    naming, cast = name_tracks(gather_evidence(weak, episode.speech), DEFAULTS), episode.truth != UNKNOWN
    assert np.mean(naming.name[cast] == episode.truth[cast]) > 0.8
