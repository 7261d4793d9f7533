"""Whisper (Radford et al., ICML 2023), run by CTranslate2: the words in up to 30 s of speech, each with its time."""

import codecs
import zlib
from collections import defaultdict
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import count
from pathlib import Path

import ctranslate2
import numpy as np
from ctranslate2 import StorageView

from facetracks.core.words import Word
from facetracks.networks.whisper_conversion import read_vocabulary
from facetracks.sound.log_mel import log_mel
from facetracks.sound.mfcc import ROWS_PER_SECOND, SAMPLE_RATE

_STEPS_PER_SECOND = 50  # Of the encoder's output.
_MOST_LANES = (
    2  # Windows worked on side by side. Two cores gain more so than by sharing each step; a lane costs memory.
)
_SURE_LANGUAGE_SECONDS = 180  # More than an opening song in another language lasts.
_UNSPACED_LANGUAGES = {f"<|{code}|>" for code in ("zh", "ja", "th", "lo", "my", "km")}
# Whisper's authors' tests for a loop and for sound without speech.
_LOOP_COMPRESSION = 2.4
_NO_SPEECH_PROBABILITY, _DOUBTFUL_LOG_PROBABILITY = 0.6, -1.0
_LONGEST_REPEAT_TOKENS = 4  # Allowed in a second try, after a loop.


def _bytes_by_character() -> dict[str, int]:
    """Tokens spell a byte as itself if it is printable, and otherwise as the next character from U+0100."""
    spare = count(256)
    return {chr(byte if chr(byte).isprintable() and byte != 32 else next(spare)): byte for byte in range(256)}


class Whisper:
    """Listens to one sound track, in order: its language is judged from the first minutes of speech."""

    def __init__(self, models: Path, converted: Path, threads: int = 1) -> None:
        self._lanes = min(threads, _MOST_LANES)
        self._model = ctranslate2.models.Whisper(
            str(converted), compute_type="int8", inter_threads=self._lanes, intra_threads=threads // self._lanes
        )
        vocabulary, byte_of = read_vocabulary(models), _bytes_by_character()
        self._ids = {token: number for number, token in enumerate(vocabulary)}
        self._bytes = [bytes(map(byte_of.__getitem__, token)) for token in vocabulary[: self._ids["<|endoftext|>"]]]
        self._language_seconds: dict[str, float] = defaultdict(float)

    def words(self, windows: list[np.ndarray]) -> list[list[Word]]:
        """The words in each window of samples, timed from its start. A batch is decoded faster than its parts."""
        with ThreadPoolExecutor(self._lanes) as pool:
            encoded = np.concatenate(list(pool.map(self._encoded, windows)))
            seconds = np.array([len(samples) / SAMPLE_RATE for samples in windows])
            if max(self._language_seconds.values(), default=0) < _SURE_LANGUAGE_SECONDS:
                for votes, length in zip(pool.map(self._language_votes, encoded[:, None]), seconds, strict=True):
                    for language, probability in votes:
                        self._language_seconds[language] += probability * length
            parts = (np.array_split(column, min(self._lanes, len(windows))) for column in (encoded, seconds))
            return [words for part in pool.map(self._decoded, *parts) for words in part]

    @property
    def language(self) -> str:
        """As Whisper's token, such as `<|en|>`."""
        return max(self._language_seconds, key=self._language_seconds.__getitem__)

    def _encoded(self, samples: np.ndarray) -> np.ndarray:
        return np.array(self._model.encode(StorageView.from_array(np.ascontiguousarray(log_mel(samples)[None]))))

    def _language_votes(self, encoded: np.ndarray) -> list[tuple[str, float]]:
        return self._model.detect_language(StorageView.from_array(encoded))[0]

    def _decoded(self, encoded: np.ndarray, seconds: np.ndarray) -> list[list[Word]]:
        prompt = [self._ids[token] for token in ("<|startoftranscript|>", self.language, "<|transcribe|>")]
        words = []
        for own, length, tokens in zip(encoded[:, None], seconds, self._tokens(encoded, prompt), strict=True):
            if self._is_loop(tokens):
                [tokens] = self._tokens(own, prompt, no_repeat_ngram_size=_LONGEST_REPEAT_TOKENS)
            starts = self._token_starts(own, prompt, tokens, int(length * ROWS_PER_SECOND)) if tokens else [0.0]
            words.append(list(self._joined(tokens, starts, self.language not in _UNSPACED_LANGUAGES)))
        return words

    def _tokens(self, encoded: np.ndarray, prompt: list[int], **options: int) -> list[list[int]]:
        """Each window's text, without Whisper's own coarse timestamps."""
        results = self._model.generate(
            StorageView.from_array(encoded),
            [prompt] * len(encoded),
            beam_size=1,
            return_scores=True,
            return_no_speech_prob=True,
            **options,
        )
        return [
            []
            if result.no_speech_prob > _NO_SPEECH_PROBABILITY and result.scores[0] < _DOUBTFUL_LOG_PROBABILITY
            else [token for token in result.sequences_ids[0] if token < len(self._bytes)]
            for result in results
        ]

    def _token_starts(self, encoded: np.ndarray, prompt: list[int], tokens: list[int], rows: int) -> list[float]:
        """And the last token's end, by dynamic time warping of the decoder's attention to the sound."""
        path = np.array(self._model.align(StorageView.from_array(encoded), prompt, [tokens], rows)[0].alignments)
        return (path[np.unique(path[:, 0], return_index=True)[1], 1] / _STEPS_PER_SECOND).tolist()

    def _is_loop(self, tokens: list[int]) -> bool:
        text = b"".join(self._bytes[token] for token in tokens)
        return len(text) > _LOOP_COMPRESSION * len(zlib.compress(text))

    def _joined(self, tokens: list[int], starts: list[float], has_spaces: bool) -> Iterator[Word]:
        """A token may be part of a word, or of a character. Punctuation takes no time: it often spans a pause."""
        decoder = codecs.getincrementaldecoder("utf-8")(errors="ignore")
        text, start, end = "", starts[0], starts[0]
        for token, token_start, token_end in zip(tokens, starts, starts[1:], strict=False):
            piece = decoder.decode(self._bytes[token])
            if text and (piece.startswith(" ") or (not has_spaces and piece[:1].isalnum())):
                yield Word(start, end, text)
                text, start, end = "", token_start, token_start
            text += piece
            if any(map(str.isalnum, piece)):
                end = token_end
        if text:
            yield Word(start, end, text)
