"""The review page's routes. No path is taken from a request: files are found through the run's own record."""

import math
from dataclasses import asdict
from pathlib import Path
from typing import Any

from flask import Blueprint, Flask, Response, abort, render_template, request, send_file
from werkzeug.exceptions import HTTPException

from facetracks.analysis.explanations import explain
from facetracks.core.errors import FacetracksError
from facetracks.output.exports.sources import watched_video
from facetracks.output.report.page import STATIC
from facetracks.output.result_files import write_report
from facetracks.review.check import Check
from facetracks.review.editions import Stale, TrackRef
from facetracks.review.media import CLIP_SECONDS, Clips, playable_type
from facetracks.review.people import introduction
from facetracks.review.session import Outcome, Session
from facetracks.review.state import BOX_SECONDS, boxes, lines_during, page_state
from facetracks.review.writer import Writer
from facetracks.store.stages import Store
from facetracks.store.typed_names import spelled

MAX_REQUEST_BYTES = 5_000_000  # About 100,000 tracks in one action.
_VIEWS = 8
_PAGE_POLICY = "default-src 'self'; img-src 'self' data:; frame-ancestors 'none'; base-uri 'none'; form-action 'none'"


def create_app(session: Session, writer: Writer, clips: Clips) -> Flask:
    """Open to anybody until `access.restrict` is applied."""
    app = Flask(__name__)
    app.config.update(TRUSTED_HOSTS=["127.0.0.1", "localhost"], MAX_CONTENT_LENGTH=MAX_REQUEST_BYTES)
    app.register_blueprint(Blueprint("shared", __name__, static_folder=STATIC, static_url_path="/shared"))
    app.after_request(_guarded)
    app.register_error_handler(FacetracksError, lambda e: ({"error": str(e)}, 409 if isinstance(e, Stale) else 422))
    app.register_error_handler(HTTPException, lambda error: ({"error": error.description}, error.code))
    _add_pages(app, session, writer)
    _add_actions(app, session, writer)
    _add_check(app, session, writer)
    _add_pictures(app, session, clips)
    return app


def _guarded(response: Response) -> Response:
    response.headers.setdefault("Content-Security-Policy", _PAGE_POLICY)
    response.headers.setdefault("Cache-Control", "no-store")
    response.headers["Cross-Origin-Resource-Policy"] = "same-origin"
    response.headers["Referrer-Policy"] = "same-origin"
    response.headers["X-Content-Type-Options"] = "nosniff"
    return response


def _written_page(path: Path) -> Response:
    response = send_file(path)
    response.headers["Content-Security-Policy"] = "frame-ancestors 'none'"  # The file states the rest.
    return response


def _add_pages(app: Flask, session: Session, writer: Writer) -> None:
    @app.get("/")
    def page() -> str:
        return render_template("review.html")

    @app.get("/report.html")
    def report() -> Response:
        return _written_page(write_report(session.result(), Store(session.out)))

    @app.get("/constraints/index.html")
    def study() -> Response:
        """The report links to it."""
        path = session.out / "constraints" / "index.html"
        return _written_page(path) if path.is_file() else abort(404)

    @app.get("/api/state")
    def state() -> dict[str, Any]:
        return page_state(session, request.args.get("show"))

    @app.get("/api/version")
    def version() -> dict[str, str]:
        session.result()
        return {"version": session.version, "trouble": writer.error}

    @app.get("/api/why/<edition>/<int:index>")
    def why(edition: str, index: int) -> dict[str, Any]:
        with session.lock:
            show = session.show(session.editions.episode(edition).episode.show)
            if session.editions.present(edition) != edition:
                raise Stale
            if not (track := session.editions.episode(edition).track(index)):
                raise Stale
            return {
                "version": session.version,
                "why": explain(show, [track.row])[0],
                "lines": lines_during(show, track),
            }

    @app.get("/api/person/<int:cluster>")
    def person(cluster: int) -> dict[str, Any]:
        with session.lock:
            return introduction(session.show(request.args["show"]), cluster) | {"version": session.version}

    @app.get("/api/spelling")
    def spelling() -> dict[str, Any]:
        """What a typed name would be saved as."""
        with session.lock:
            show = session.show(request.args["show"])
            name = spelled(show, request.args["name"], request.args.get("replacing", ""))
            return {"name": name, "version": session.version}


def _add_actions(app: Flask, session: Session, writer: Writer) -> None:
    def answer(outcome: Outcome) -> dict[str, Any]:
        writer.soon()
        return asdict(outcome) | {"state": page_state(session, _field("show", str))}

    @app.post("/api/<any(name, name_line, not_face, split, merge, undo, redo):verb>")
    def act(verb: str) -> dict[str, Any]:
        show = _field("show", str)
        with session.lock:  # The changes and the state must count rows alike.
            match verb:
                case "name":
                    keep_answers = request.get_json().get("keep_answers") is True
                    return answer(session.name(show, _tracks(), _field("name", str), keep_answers=keep_answers))
                case "name_line":
                    start, end = (_field(key, int, float) for key in ("start", "end"))
                    return answer(session.name_line(show, _field("edition", str), start, end, _field("name", str)))
                case "not_face":
                    return answer(session.not_face(show, _tracks()))
                case "split":
                    return answer(session.split(show, _tracks()[0], _field("time", int, float)))
                case "merge":
                    return answer(session.merge(show, _field("old_name", str), _field("name", str)))
                case "undo":
                    return answer(session.undo(show, _field("action", int)))
                case _:
                    return answer(session.redo(show, _field("action", int)))


def _add_check(app: Flask, session: Session, writer: Writer) -> None:
    check = Check(session)

    def tally(show: str) -> dict[str, Any]:
        with session.lock:
            return asdict(check.tally(show)) | {"version": session.version}

    @app.get("/api/check")
    def progress() -> dict[str, Any]:
        return tally(request.args["show"])

    @app.post("/api/check")
    def answer() -> dict[str, Any]:
        check.answer(_field("show", str), _tracks()[0], _field("name", str, type(None)))
        writer.copy_checks(session.result())
        return tally(_field("show", str))

    @app.post("/api/check/undo")
    def take_back() -> dict[str, Any]:
        check.undo(_field("action", int))
        writer.copy_checks(session.result())
        return tally(_field("show", str))


def _add_pictures(app: Flask, session: Session, clips: Clips) -> None:
    editions = session.editions

    def jpeg(content: bytes) -> Response:
        return Response(content, mimetype="image/jpeg", headers={"Cache-Control": "private, max-age=86400"})

    @app.get("/face/<edition>/<int:index>")
    def portrait(edition: str, index: int) -> Response:
        return jpeg(editions.portrait(TrackRef(edition, index)))

    @app.get("/view/<edition>/<int:number>")
    def view(edition: str, number: int) -> Response:
        features = editions.features(edition)
        return jpeg(features.view_jpeg(number)) if number < len(features.view_track) else abort(404)

    @app.get("/api/views/<edition>/<int:index>")
    def views(edition: str, index: int) -> list[tuple[float, int]]:
        features = editions.features(edition)
        found = sorted(
            (float(features.view_time[n]), n) for n in features.views(editions.index(TrackRef(edition, index)))
        )
        return found[:: math.ceil(len(found) / _VIEWS)]

    @app.get("/api/boxes/<edition>/<int(max=1000000):number>")
    def stretch(edition: str, number: int) -> dict[str, Any]:
        return boxes(editions.features(edition), number)

    @app.get("/api/media/<edition>")
    def media(edition: str) -> dict[str, Any]:
        episode = editions.episode(edition)
        playable = playable_type(watched_video(episode), episode.record.video_info.sound_stream)
        return {"whole": bool(playable), "clipSeconds": CLIP_SECONDS, "boxSeconds": BOX_SECONDS}

    @app.get("/video/<edition>")
    def video(edition: str) -> Response:
        episode = editions.episode(edition)
        path = watched_video(episode)
        media_type = playable_type(path, episode.record.video_info.sound_stream) or abort(404)
        return send_file(path, media_type, download_name="video")

    @app.get("/video/<edition>/<int(max=1000000):number>")
    def clip(edition: str, number: int) -> Response:
        return send_file(clips.clip(editions.episode(edition), number), "video/mp4")


def _field(key: str, *kinds: type) -> Any:
    content = request.get_json()
    if not isinstance(content, dict) or key not in content or type(content[key]) not in kinds:
        abort(400, f"The request has no usable {key}")
    return content[key]


def _tracks() -> list[TrackRef]:
    entries = _field("tracks", list)
    if not entries or not all(isinstance(entry, list) and list(map(type, entry)) == [str, int] for entry in entries):
        abort(400, "The request has no usable tracks")
    return [TrackRef(*entry) for entry in entries]
