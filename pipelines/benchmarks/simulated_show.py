"""A show without pixels: footage and speech as the stages would leave them, and who each track really is."""

from dataclasses import dataclass

import numpy as np

from facetracks.core.arrays import unit
from facetracks.core.features import EpisodeFeatures
from facetracks.core.nouns import UNKNOWN, Speech
from facetracks.vision.views import ATTIRE_SHAPE

FPS, SHOT_FRAMES, SCENE_SHOTS, VIEWS = 5, 12, 10, 2


@dataclass(frozen=True)
class SimulatedEpisode:
    features: EpisodeFeatures
    speech: list[Speech]
    truth: np.ndarray


def simulate_cast(characters: int, dimensions: int = 128) -> np.ndarray:
    return unit(np.random.default_rng(0).normal(size=(characters, dimensions)))


def simulate_episode(cast: np.ndarray, track_count: int, seed: int, wrong_lines: float = 0.03) -> SimulatedEpisode:
    """Every shot shows two people of a scene's three characters and one stranger; in most, the first one speaks."""
    rng = np.random.default_rng([seed, 1])
    shots, (characters, dimensions) = track_count // 2, cast.shape
    scene = np.arange(shots) // SCENE_SHOTS
    parts = 1 / np.arange(1, characters + 1)
    present = np.array(
        [[*rng.choice(characters, 3, False, parts / parts.sum()), characters + number] for number in np.unique(scene)]
    )
    who = rng.permuted(present[scene], axis=1)[:, :2].ravel()
    people = np.vstack([cast, unit(rng.normal(size=(len(present), dimensions)))])
    names = np.array([f"Character {number}" for number in range(characters)] + [UNKNOWN] * len(present))

    clarity = rng.uniform(0.3, 0.85, len(who)).repeat(VIEWS)[:, None]
    own = clarity * people[who.repeat(VIEWS)] + np.sqrt(1 - clarity**2) * unit(
        rng.normal(size=(len(clarity), dimensions))
    )
    descriptors = (own + 0.4 * unit(np.ones(dimensions))) * (3 + 10 * clarity)

    starts = np.arange(shots) * SHOT_FRAMES / FPS
    speaks = (np.arange(len(who)) % 2 == 0) & (who < characters) & (rng.random(len(who)) < 0.7)
    credited = np.where(rng.random(len(who)) < wrong_lines, rng.integers(characters, size=len(who)), who)
    speech = [
        Speech(starts[track // 2] + 0.1, starts[track // 2] + 2.2, str(names[credited[track]]), "Words.")
        for track in np.flatnonzero(speaks)
    ]
    track = np.arange(len(who)).repeat(SHOT_FRAMES)
    frame_times = np.arange(shots * SHOT_FRAMES) / FPS
    features = EpisodeFeatures(
        width=1280,
        height=720,
        fps=FPS,
        duration=shots * SHOT_FRAMES / FPS,
        damage="",
        descriptor_kind="neural" if dimensions == 128 else f"own {dimensions}",
        frame_times=frame_times,
        shot_starts=starts,
        shot_threads=np.arange(shots),
        time=frame_times.reshape(shots, -1).repeat(2, axis=0).ravel(),
        track=track,
        box=np.where(track[:, None] % 2, [800, 200, 120, 150], [300, 200, 120, 150]).astype(np.float32),
        speaking=np.where(speaks[track], 2.5, -2.5).astype(np.float16),
        lip_motion=np.full(len(track), np.nan, np.float16),
        track_ids=np.arange(len(who)).astype(str),
        view_track=np.arange(len(who)).repeat(VIEWS),
        view_descriptor=descriptors.astype(np.float32),
        view_quality=clarity[:, 0].astype(np.float32),
        view_turn=np.zeros(len(clarity), np.float32),
        view_time=(starts.repeat(2)[:, None] + np.linspace(0.2, 2, VIEWS)).ravel(),
        view_attire=np.zeros((len(clarity), *ATTIRE_SHAPE), np.float16),
        view_portrait=np.zeros((len(clarity), 2), int),
        portrait_bytes=np.zeros(0, np.uint8),
        sound_mfcc=np.zeros((0, 13)),
        sound_voice=np.zeros(0),
        sound_start=0.0,
    )
    return SimulatedEpisode(features, speech, names[who])
