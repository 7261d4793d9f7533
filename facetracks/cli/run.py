"""facetracks run"""

from pathlib import Path
from typing import Any

import click

import facetracks
from facetracks.cli.progress import showing_progress
from facetracks.cli.summary import print_pairings, print_summary
from facetracks.cli.terminal import PATH, Time, print_skipped
from facetracks.core.errors import FacetracksError
from facetracks.core.nouns import DEFAULT_OUT


@click.command()
@click.argument("path", type=PATH)
@click.option("--out", type=PATH, default=DEFAULT_OUT, show_default=True, help="Where results go.")
@click.option("--models", metavar="DIR", type=PATH, help="A folder that holds the networks [$FACETRACKS_MODELS].")
@click.option(
    "--front-end",
    type=click.Choice(["neural", "classic"], case_sensitive=False),
    help="classic needs no networks, and errs more [neural].",
)
@click.option(
    "--speaking", type=click.Choice(["network", "lips"], case_sensitive=False), help="How to tell who speaks [network]."
)
@click.option("--config", metavar="FILE", type=PATH, help="Settings as TOML. Options given here override them.")
@click.option("--subtitles", metavar="FILE", type=PATH, help="Use these subtitles. For one video.")
@click.option("--transcript", metavar="FILE", type=PATH, help="Use this transcript. For one video.")
@click.option(
    "--sound-track", metavar="N|LANGUAGE", help="Listen to this track, not the one in the subtitles' language."
)
@click.option("--start", type=Time(), help="Begin here in each video: seconds, or M:SS.")
@click.option("--end", type=Time(), help="Stop here in each video.")
@click.option("--cast", metavar="FILE", type=PATH, help="Also name faces from a cast that --save-cast wrote.")
@click.option("--save-cast", metavar="FILE", type=PATH, help="Save the learnt cast, to name other videos with.")
@click.option("--links", metavar="FILE", type=PATH, help="Your own must-links and cannot-links, as CSV.")
@click.option("--face-network", metavar="FILE", type=PATH, help="Describe the faces with this ONNX network.")
@click.option("--jobs", type=click.IntRange(1), help="Use at most this many cores [all].")
@click.option("--scheduler", metavar="ADDRESS", help="Decode the videos on this Dask cluster.")
@click.option("--dry-run", is_flag=True, help="Only print what would be paired with what, and why.")
def run(path: Path, out: Path, config: Path | None, save_cast: Path | None, dry_run: bool, **options: Any) -> None:
    """Name the faces of a video, a season or a show."""
    settings = facetracks.Settings.read(config) if config else facetracks.Settings()
    vision = {name: options.pop(name) for name in ("front_end", "speaking", "sound_track", "start", "end")}
    try:
        settings = settings.changed(vision={name: value for name, value in vision.items() if value is not None})
    except FacetracksError as error:
        raise click.UsageError(str(error)) from error
    if dry_run:
        library = facetracks.find_episodes(path, subtitles=options["subtitles"], transcript=options["transcript"])
        print_pairings(library)
        raise SystemExit(1 if library.problems or not library.episodes else 0)
    if save_cast:
        from facetracks.files.atomic import check_target
        from facetracks.store.cast import is_cast_file

        check_target(save_cast, is_cast_file, inputs=[options["cast"]] if options["cast"] else [])
    with showing_progress() as progress:
        result = facetracks.identify(
            path, out, settings=settings, for_cast=bool(save_cast), progress=progress, on_found=print_skipped, **options
        )
    print_summary(result)
    if save_cast:
        result.save_cast(save_cast)
    raise SystemExit(1 if result.problems else 0)
