import json
import shutil
from dataclasses import replace

import numpy as np
import pytest

import facetracks
from facetracks.analysis.ablation import LABELLED_ONLY, AblationInput, corrupt_labels, variant
from facetracks.analysis.baselines import baseline_names
from facetracks.analysis.comparison import bootstrap_interval
from facetracks.analysis.flips import Inspection, violated
from facetracks.analysis.truth import MISSED, PersonNumbers
from facetracks.evidence.table import Evidence
from facetracks.naming.name_tracks import best_weak_labels
from facetracks.output.study.page import write_page
from facetracks.output.study.toy_problem import ToyProblem


@pytest.fixture(scope="module")
def out(demo_run, tmp_path_factory):
    return shutil.copytree(demo_run, tmp_path_factory.mktemp("study") / "out")


@pytest.fixture(scope="module")
def study(out):
    return facetracks.study_constraints(out, out / "episode")


@pytest.fixture(scope="module")
def show(out):
    return facetracks.load(out).shows[0]


def test_the_table_has_every_method_and_its_full_row_is_the_run(out, study):
    rows = {(row.method, row.metric): row for row in study.shows[0].rows}
    methods = {"labelled only", "+ unlabelled", "+ constraints", "+ both"}
    methods |= {"nearest neighbour", "SVM", "random forest", "label spreading"}
    assert {(method, metric) for method in methods for metric in ("none", study.settings.metric)} <= set(rows)
    full = rows["+ both", study.settings.metric].pipeline
    assert full.accuracy == facetracks.evaluate(out, out / "episode", save=False).figures["track_accuracy"]
    assert full.interval[0] <= full.accuracy <= full.interval[1]


def test_the_study_is_saved_with_its_plots(out, study):
    saved = json.loads((out / "constraints" / "study.json").read_text())
    assert (saved["format"], saved["result_key"]) == (1, facetracks.load(out).key)
    plots = {path.stem for path in (out / "constraints").glob("*.png")}
    assert plots == {"loss", "weights", "label-noise", "metric", "toy-problem"}
    assert (out / "constraints" / "index.html").read_text().count("data:image/png") == len(plots)


def test_truth_changes_no_name(out, study):
    def names(show):
        counts = [(row.pipeline.changed, row.classifier.changed) for row in show.rows]
        return counts, [(flip.face.track, flip.before, flip.face.name) for flip in show.flips], show.loss

    blind = facetracks.study_constraints(out, save=False).shows[0]
    assert names(blind) == names(study.shows[0])
    assert {row.pipeline.accuracy for row in blind.rows} == {None}


def test_names_stay_text_on_the_page_and_in_the_plots(study, show, tmp_path):
    names = np.array([f"$\\nothing{k}$ <b>王" for k in range(len(show.evidence.names))])
    # Misplaced links give the page flips and violations to show.
    apart = show.evidence.must_link[show.evidence.must_firm]
    inputs = AblationInput.of_show(replace(show, evidence=replace(show.evidence, names=names, cannot_link=apart)))
    inspection = Inspection(inputs, study.settings, PersonNumbers(), np.full(len(show.evidence), MISSED))
    write_page(tmp_path, replace(study, shows=[replace(study.shows[0], violations=inspection.violations())]), [inputs])
    page = (tmp_path / "index.html").read_text(encoding="utf-8")
    assert "&lt;b&gt;王" in page
    assert "<b>王" not in page
    assert "data:image/jpeg" in page


def test_a_flip_names_the_link_that_did_it(show):
    """A stranger's face that nothing ties to anybody takes a name once it is linked to a character's track."""
    settings, evidence, extra = facetracks.Settings().naming, show.evidence, len(show.evidence)
    anchor = int(np.flatnonzero(show.naming.source == "speech")[0])
    face = np.random.default_rng(0).normal(size=(1, evidence.descriptor.shape[1]))
    face = evidence.descriptor.mean(axis=0) + 0.5 * face / np.linalg.norm(face)
    blur = Evidence.of_faces(evidence.kind, face / np.linalg.norm(face), evidence.traits.min(axis=0)[None])
    joined = Evidence.joined([evidence, replace(blur, end=np.ones(1), ids=np.array(["blur"]))])
    link = {"must_link": [[anchor, extra]], "must_firm": [True], "must_weight": [5.0], "must_reason": ["thread"]}
    joined = replace(joined, **{key: np.concatenate([getattr(joined, key), value]) for key, value in link.items()})
    people, truth = PersonNumbers(), np.full(len(joined), MISSED)
    truth[extra] = people.numbers([show.naming.name[anchor]])[0]

    inspection = Inspection(AblationInput.of_show(replace(show, evidence=joined)), settings, people, truth)
    flips = inspection.flips(replace(settings, metric="none"))
    (flip,) = (f for f in flips if (f.term, f.judge, f.face.track) == ("must-links", "pipeline", "blur"))
    assert (flip.verdict, flip.partner.index) == ("fixed", anchor)
    assert flip.cause == "must-link: one place in a repeated shot"


def test_two_strangers_may_share_the_screen(show):
    pairs, names = np.array([[0, 1], [2, 3], [0, 2]]), np.array(["Ada", "Ada", "unknown", "unknown"])
    evidence = replace(show.evidence, cannot_link=pairs, must_link=pairs, must_firm=np.ones(3, bool))
    broken = violated(evidence, names, np.ones(4, bool))
    assert {kind: found.tolist() for kind, found in broken.items()} == {"cannot-link": [[0, 1]], "must-link": [[0, 2]]}


@pytest.mark.parametrize("share", [0.0, 0.3, 1.0])
def test_corruption_changes_just_the_share_asked_for(show, share):
    clean, spoiled = (best_weak_labels(e)[0] for e in (show.evidence, corrupt_labels(show.evidence, share, seed=1)))
    assert ((clean >= 0) == (spoiled >= 0)).all()
    assert (clean != spoiled).sum() == round(share * (clean >= 0).sum())


def test_a_long_show_is_cut_to_whole_episodes_with_their_links_and_answers(show):
    one, count = show.evidence, len(show.evidence)
    photo = Evidence.of_faces(one.kind, one.descriptor[:1], one.traits[:1])
    first = show.episodes[0]
    episodes = [
        replace(first, first_row=k * count, record=replace(first.record, episode=replace(first.episode, name=str(k))))
        for k in range(4)
    ]
    answers = {0: "Ada", 2 * count + 1: "Bo", 4 * count: "Cy"}
    long = replace(show, episodes=episodes, evidence=Evidence.joined([one] * 4 + [photo]), answers=answers)
    inputs = AblationInput.of_show(long, most_tracks=count, preferred=["2"])
    assert [episode.name for episode in inputs.episodes] == ["2"]
    assert inputs.answers == {1: "Bo", count: "Cy"}
    np.testing.assert_equal(vars(inputs.evidence), vars(Evidence.joined([one, photo])))
    assert inputs.in_episodes.sum() == count


def test_the_labelled_term_alone_has_no_other_weight():
    alone = variant(facetracks.Settings().naming, LABELLED_ONLY)
    assert (alone.mu, alone.gamma, alone.eta) == (0, 0, 0)


def test_the_interval_is_that_of_resampling_tracks():
    right = np.arange(200) < 170
    means = 100 * np.random.default_rng(1).choice(right, (4000, len(right))).mean(axis=1)
    assert bootstrap_interval(right) == pytest.approx(np.percentile(means, [2.5, 97.5]), abs=0.6)


@pytest.mark.parametrize("seed", range(3))
def test_each_step_of_the_toy_problem_mends_what_it_should(seed):
    problem = ToyProblem.draw(seed)
    labelled, unlabelled, linked = (
        c.predict(problem.points) == problem.classes for c in problem.classifiers().values()
    )
    first_class = problem.classes == 0
    assert unlabelled[first_class].mean() > labelled[first_class].mean()
    assert unlabelled.mean() < 0.92 < 0.97 < linked.mean()


@pytest.mark.filterwarnings("error")
def test_baselines_name_tracks_that_no_label_reaches(show):
    vectors = np.repeat(np.eye(3), 12, axis=0) + np.random.default_rng(0).normal(0, 0.01, (36, 3))
    evidence = Evidence.of_faces("neural", vectors, np.zeros((36, 4)))
    inputs = AblationInput(
        show.episodes, np.array([0, 36]), evidence, {0: "Ada", 12: "Bo", 24: "unknown"}, {"Bo": "Cy"}
    )
    for names in baseline_names(inputs, vectors).values():
        assert (names[0], names[12], set(names)) == ("Ada", "Cy", {"Ada", "Cy"})
