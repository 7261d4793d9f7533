"""Whether an episode's texts belong to its video."""

from typing import Literal

Verdict = Literal["in time", "corrected", "too little to tell", "fits in part", "fits nowhere"]
MISFITS: tuple[Verdict, ...] = ("fits in part", "fits nowhere")  # These are problems of the run.
