"""facetracks label"""

from pathlib import Path

import click

from facetracks.cli.terminal import PATH, print_csv, say


@click.command(short_help="Print weak labels for your own face tracks.")
@click.argument("boxes", metavar="BOXES.csv", type=PATH)
@click.argument("speech", metavar="SPEECH.csv", type=PATH)
@click.option(
    "--min-confidence",
    type=click.FloatRange(0, 1),
    default=0.5,
    show_default=True,
    help="Leave out labels that are less likely than this to be right.",
)
def label(boxes: Path, speech: Path, min_confidence: float) -> None:
    """Print weak labels, track,name,confidence, for face tracks made elsewhere.

    BOXES.csv has time,track,x,y,w,h, with lip_motion and thread if known. SPEECH.csv has start,end,speaker, as
    `facetracks align` prints it.
    """
    from facetracks.evidence.weak_labels import weak_labels
    from facetracks.files.boxes import read_boxes
    from facetracks.files.tables import table_text
    from facetracks.text import read_speech

    faces, lines = read_boxes(boxes), read_speech(speech)
    best = weak_labels(
        faces.time, faces.track, faces.box, lines, lip_motion=faces.lip_motion, thread=faces.thread
    ).best()
    if not best:
        say(f"No character speaks while a face is on screen. Are {boxes} and {speech} both in seconds?")
    kept = best.where(best.confidence >= min_confidence)
    rows = zip((faces.ids[track] for track in kept.track), kept.name, kept.confidence.round(4).tolist(), strict=True)
    print_csv(table_text(("track", "name", "confidence"), rows))
