"""What a video shows and sounds like ten times a second, in the forms that lines of speech are compared with."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.ndimage import uniform_filter1d

from facetracks.core.features import EpisodeFeatures
from facetracks.evidence.gather import face_embedding
from facetracks.evidence.space import FaceSpace
from facetracks.evidence.weak_cues import activity
from facetracks.evidence.weak_timeline import TICK_SECONDS, sample_faces
from facetracks.sound import ROWS_PER_SECOND, Sound
from facetracks.sound.edges import EDGE_SECONDS, edges_of
from facetracks.sound.voice import speech_level

STEPS_PER_SECOND = 10
_ROWS_PER_STEP = ROWS_PER_SECOND // STEPS_PER_SECOND
_FACE_DIMENSIONS = 32  # Enough to tell a cast apart. Time grows in proportion.
_TALK_SECONDS = 0.5  # A speaking score also describes the face for this long before and after.
_LIP_LOG_ODDS = 4.0  # Of speaking, for each unit of lip activity.
_TREND_SECONDS = 15
_LEAST_SPEECH_ROWS = 100  # Fewer cannot describe voices.


@dataclass(frozen=True)
class Signals:
    """Row k describes the moment `start + k / STEPS_PER_SECOND`. What a video cannot provide is left out."""

    start: float
    steps: int
    timing: dict[str, np.ndarray]  # (steps,) each, and about zero on average.
    identity: dict[str, np.ndarray]  # (steps, d) running sums of a vector that describes whoever is speaking.

    @classmethod
    def of(cls, features: EpisodeFeatures) -> "Signals":
        start = float(features.frame_times[0])
        steps = int((features.end - start) * STEPS_PER_SECOND) + 2
        timing, identity = {}, {}
        if features.track_count:
            speaks = _speaking_shares(features, start, steps)
            identity["faces"] = _running_sums(speaks @ _face_vectors(features))
            timing["face changes"] = _changes(identity["faces"])
            timing["lip edges"] = edges_of(speaks.sum(axis=1), 0.4 * STEPS_PER_SECOND)
        if (sound := sound_of(features)) is not None:
            rows = np.arange(steps * _ROWS_PER_STEP) + round((start - sound.start) * ROWS_PER_SECOND)
            level = speech_level(sound.mfcc).take(rows, mode="clip") * ((rows >= 0) & (rows < len(sound.mfcc)))
            if level.sum() > _LEAST_SPEECH_ROWS:
                by_step = level.reshape(steps, -1).mean(axis=1)
                timing["speech edges"] = edges_of(level, EDGE_SECONDS * ROWS_PER_SECOND)[::_ROWS_PER_STEP]
                timing["pauses"] = _running_sums(_detrended(by_step))
                identity["voices"] = _running_sums(_voice_vectors(sound.mfcc.take(rows, 0, mode="clip"), level))
        return cls(start, steps, timing, identity)


def sound_of(features: EpisodeFeatures) -> Sound | None:
    return Sound(features.sound_mfcc, features.sound_voice, features.sound_start) if len(features.sound_voice) else None


def _speaking_shares(features: EpisodeFeatures, start: float, steps: int) -> sparse.csr_array:
    """(steps, tracks): about how likely each face is to be the one speaking, judged without any text."""
    samples = sample_faces(features.time, features.track)
    talk = np.zeros(len(samples.row))
    for log_odds in (features.speaking.clip(-3, 3), _LIP_LOG_ODDS * activity(features.lip_motion.astype(float))):
        values = log_odds[samples.row].astype(float)
        known = samples.smoothed(np.isfinite(values), _TALK_SECONDS)
        talk += samples.smoothed(np.nan_to_num(values), _TALK_SECONDS) / (known + 0.1)
    area = features.box[samples.row, 3].astype(float) ** 2 + 1e-9
    odds = np.exp(talk) * area / np.bincount(samples.frame, area)[samples.frame]
    share = odds / (1 + np.bincount(samples.frame, odds)[samples.frame])
    step = ((samples.tick * TICK_SECONDS - start) * STEPS_PER_SECOND).astype(int).clip(0, steps - 1)
    values = (share * TICK_SECONDS * STEPS_PER_SECOND).astype(np.float32)
    return sparse.csr_array((values, (step, samples.track)), shape=(steps, features.track_count))


def _face_vectors(features: EpisodeFeatures) -> np.ndarray:
    faces = face_embedding(features)
    vectors = FaceSpace.fit(faces.vectors, faces.traits, features.descriptor_kind, np.zeros((0, 2), int)).vectors
    return vectors @ np.linalg.svd(vectors, full_matrices=False)[2][:_FACE_DIMENSIONS].T


def _voice_vectors(mfcc: np.ndarray, level: np.ndarray) -> np.ndarray:
    """For each step, how the mean and the covariance of its loud speech sounds differ from the whole video's."""
    energy, shape = mfcc[:, 0].astype(np.float32), mfcc[:, 1:].astype(np.float32)
    weight = uniform_filter1d(level, 20) * (energy >= uniform_filter1d(energy, 50)) + np.float32(1e-6)
    shape -= weight @ shape / weight.sum()
    variances, axes = np.linalg.eigh((shape.T * weight) @ shape / weight.sum())
    white = (shape @ (axes / np.sqrt(variances + 1e-3))).reshape(-1, _ROWS_PER_STEP, shape.shape[1])
    weight = weight.reshape(-1, _ROWS_PER_STEP, 1)
    row, column = np.triu_indices(shape.shape[1])
    products = ((white * weight).mT @ white)[:, row, column] - weight.sum(axis=1) * (row == column)
    return np.hstack([(white * weight).sum(axis=1), products / 2]) / _ROWS_PER_STEP


def _running_sums(values: np.ndarray) -> np.ndarray:
    """Row k is the sum of the rows before it."""
    return (np.cumsum(values, axis=0, dtype=float) - values).astype(np.float32)


def _detrended(values: np.ndarray) -> np.ndarray:
    return values - uniform_filter1d(values, _TREND_SECONDS * STEPS_PER_SECOND + 1)


def _changes(sums: np.ndarray) -> np.ndarray:
    """How much the second after each step differs from the second before it."""
    padded = np.pad(sums, ((STEPS_PER_SECOND, STEPS_PER_SECOND), (0, 0)), mode="edge")
    return _detrended(np.linalg.norm(padded[2 * STEPS_PER_SECOND :] - 2 * sums + padded[: len(sums)], axis=1))
