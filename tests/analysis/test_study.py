import json
import shutil
from dataclasses import replace

import numpy as np
import pytest

import facetracks
from facetracks.analysis.ablation import LABELLED_ONLY, STEPS, AblationInput, corrupt_labels, variant
from facetracks.analysis.baselines import baseline_names
from facetracks.analysis.flips import Inspection, compared_rows, violated
from facetracks.analysis.scores import paired_interval
from facetracks.analysis.study import study_result
from facetracks.analysis.truth import MISSED, PersonNumbers
from facetracks.core.settings import NamingSettings
from facetracks.evidence.table import Evidence, Links, Source
from facetracks.naming.hints import weak_labels_of
from facetracks.naming.name_tracks import name_tracks
from facetracks.output.study.page import write_page
from facetracks.output.study.toy_problem import ToyProblem
from facetracks.review.session import Session
from tests.browsing import chromium, tab

A4_PIXELS = 688  # Between the margins.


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
    assert full.interval[0] < full.accuracy <= full.interval[1]
    assert full.interval[0] < 95  # However many of so few are right.
    assert full == rows["this run", study.settings.metric].pipeline
    assert {"no pooling", "no clustering", "no loss"} <= {method for method, _ in rows}


def test_the_runs_own_model_is_a_row_whatever_it_had_off(out, tmp_path):
    out = shutil.copytree(out, tmp_path / "out")
    settings = facetracks.load(out).settings.changed(naming={"metric": "none", "eta": 0, "pooling": False, "mu": 9})
    result = facetracks.identify(out / "episode", out, settings=settings)
    study, (inputs,) = study_result(result, ())
    own, *others = study.shows[0].rows
    assert (own.method, own.metric, own.pipeline.changed) == ("this run", "none", 0)
    assert inputs.name(settings.naming).confidence == pytest.approx(result.shows[0].naming.confidence)
    # Or a step's effect would pass for a term's.
    assert not study.settings.pooling
    assert {row.method for row in others} & set(STEPS) == {"with pooling", "no clustering", "no loss"}


def test_the_study_is_saved_with_its_plots(out, study):
    saved = json.loads((out / "constraints" / "study.json").read_text())
    assert (saved["format"], saved["result_key"]) == (2, facetracks.load(out).key)
    plots = {path.stem for path in (out / "constraints").glob("*.png")}
    assert plots == {"loss", "weights", "label-noise", "metric", "toy-problem"}
    assert (out / "constraints" / "index.html").read_text().count("data:image/png") == len(plots)


def test_flips_are_the_names_that_differ_between_the_rows_that_the_page_gives(study, show):
    inputs, methods = AblationInput.of_show(show), {(row.method, row.metric) for row in study.shows[0].rows}
    for term, rows in compared_rows(study.settings).items():
        assert set(rows) <= methods
        old, new = (inputs.name(variant(replace(study.settings, metric=metric), row)).name for row, metric in rows)
        assert sum((flip.term, flip.judge) == (term, "pipeline") for flip in study.shows[0].flips) == (old != new).sum()


def test_the_page_is_linked_has_contents_prints_whole_and_says_when_it_is_stale(out, study, tmp_path):
    out = shutil.copytree(out, tmp_path / "out")
    assert 'href="constraints/index.html"' in (out / "report.html").read_text("utf-8")
    with chromium() as browser, tab(browser, (out / "constraints" / "index.html").as_uri(), A4_PIXELS) as page:
        targets = [link.get_attribute("href") for link in page.locator("nav a").all()]
        assert [page.locator(target).count() for target in targets] == [1] * 5
        page.emulate_media(media="print")
        assert page.evaluate("Math.max(...[...document.querySelectorAll('*')].map(e => e.scrollWidth))") <= A4_PIXELS

        def is_marked():
            facetracks.find(out)  # Any command brings the pages up to date.
            page.reload()
            return page.get_by_text("earlier result").is_visible()

        assert not is_marked()
        Session(out).merge("Harbour Cafe", "Ada", "Adeline")
        assert is_marked()
        (out / "corrections.json").unlink()
        assert not is_marked()
    assert not list(out.rglob("*kept*"))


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
    cannot = show.evidence.links.cannot
    links = replace(cannot, log_odds=-2 * cannot.log_odds)
    inputs = AblationInput.of_show(replace(show, evidence=replace(show.evidence, names=names, links=links)))
    inspection = Inspection(inputs, study.settings, PersonNumbers(), np.full(len(show.evidence), MISSED))
    write_page(tmp_path, replace(study, shows=[replace(study.shows[0], violations=inspection.violations())]), [inputs])
    page = (tmp_path / "index.html").read_text(encoding="utf-8")
    assert "&lt;b&gt;王" in page
    assert "<b>王" not in page
    assert "data:image/jpeg" in page


def test_a_flip_names_the_link_that_did_it(show):
    """A face that says nothing, and that nothing else ties to anybody, takes the name of the track it is linked to."""
    settings, anchor = NamingSettings(pooling=False), int(np.flatnonzero(show.naming.source == "speech")[0])
    blur = int(np.flatnonzero(show.naming.name == "unknown")[0])
    evidence = show.evidence.without(np.arange(len(show.evidence)) == blur)
    traits = evidence.faces.traits.copy()
    traits[blur] = -9
    link = Links(np.array([[anchor, blur]]), np.array([9.0]), np.array([Source.THREAD]))
    evidence = replace(
        evidence, faces=replace(evidence.faces, traits=traits), links=Links.joined([evidence.links, link])
    )
    people, truth = PersonNumbers(), np.full(len(evidence), MISSED)
    truth[blur] = people.numbers([show.naming.name[anchor]])[0]

    inspection = Inspection(AblationInput.of_show(replace(show, evidence=evidence)), settings, people, truth)
    flips = inspection.flips()
    (flip,) = (f for f in flips if (f.term, f.judge, f.face.index) == ("must-links", "pipeline", blur))
    assert (flip.verdict, flip.partner.index) == ("fixed", anchor)
    assert flip.cause == "must-link: one place in a repeated shot"


def test_two_strangers_may_share_the_screen(show):
    pairs, names = np.array([[0, 1], [2, 3], [0, 2]] * 2), np.array(["Ada", "Ada", "unknown", "unknown"])
    evidence = replace(show.evidence, links=Links(pairs, np.repeat([-9, 9], 3), np.zeros(6)))
    broken = violated(evidence, names, np.ones(4, bool))
    assert {kind: found.tolist() for kind, found in broken.items()} == {"cannot-link": [[0, 1]], "must-link": [[0, 2]]}


@pytest.mark.parametrize("share", [0.0, 0.3, 1.0])
def test_corruption_changes_just_the_share_asked_for(show, share):
    clean, spoiled = map(weak_labels_of, (show.evidence, corrupt_labels(show.evidence, share, seed=1)))
    assert (clean.item == spoiled.item).all()
    assert (clean.person != spoiled.person).sum() == round(share * len(clean))


def test_a_long_show_is_cut_to_whole_episodes_with_their_links_and_answers(show):
    one, count, first = show.evidence, len(show.evidence), show.episodes[0]
    photo = Evidence.of_examples(one.kind, np.array(["Cy"]), one.faces.vectors[:1], one.faces.traits[:1])
    episodes = [replace(first, record=replace(first.record, episode=replace(first.episode, name=k))) for k in "0123"]
    answers = {0: "Ada", 2 * count + 1: "Bo"}
    long = replace(show, episodes=episodes, evidence=Evidence.joined([one] * 4 + [photo]), answers=answers)
    inputs = AblationInput.of_show(long, most_tracks=count, preferred=["2"])
    assert [episode.name for episode in inputs.episodes] == ["2"]
    assert inputs.answers == {1: "Bo"}
    for table in ("faces", "hints", "context", "links", "examples"):
        np.testing.assert_equal(*(vars(getattr(e, table)) for e in (inputs.evidence, Evidence.joined([one, photo]))))


def test_the_labelled_term_alone_has_no_other_weight():
    alone = variant(facetracks.Settings().naming, LABELLED_ONLY)
    assert (alone.mu, alone.gamma, alone.eta) == (0, 0, 0)


def test_the_paired_interval_covers_the_true_gain_and_is_narrower_than_two_separate_ones():
    rng = np.random.default_rng(0)
    ends = np.array([paired_interval(draw > 0.2, (draw < 0.01) | (draw > 0.24)) for draw in rng.random((500, 250))])
    assert 0.93 < np.mean((ends[:, 0] <= 0.03) & (ends[:, 1] >= 0.03)) < 0.99
    assert np.diff(ends).mean() < 0.07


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
    count = len(show.evidence)
    vectors = np.eye(3)[np.arange(count) % 3] + np.random.default_rng(0).normal(0, 0.01, (count, 3))
    inputs = AblationInput.of_show(replace(show, evidence=show.evidence.without(np.ones(count, bool))))
    naming = name_tracks(inputs.evidence, NamingSettings(), {0: "Ada", 1: "Bo", 2: "unknown"}).shown_as({"Bo": "Cy"})
    for names in baseline_names(inputs, naming, vectors).values():
        assert (names[0], names[1], set(names)) == ("Ada", "Cy", {"Ada", "Cy"})
