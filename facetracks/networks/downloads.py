"""The pretrained networks: where they come from, and finding or fetching checked copies."""

import hashlib
import os
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

import platformdirs

from facetracks.core.errors import FacetracksError, InputError, OutputError
from facetracks.core.progress import Listener, Progress, ignore
from facetracks.core.settings import VisionSettings
from facetracks.files.atomic import keep_copy

_CONNECT_SECONDS, _STALL_SECONDS = 3, 10
_ZOO = "https://media.githubusercontent.com/media/opencv/opencv_zoo"
_ZOO_REVISION = "966be4cb6eefc2a4f586ed0581bf4bbaa2533070"
_LR_ASD = "https://raw.githubusercontent.com/Junhua-Liao/LR-ASD"
_CAMPPLUS = "https://modelscope.cn/models/iic/speech_campplus_sv_zh_en_16k-common_advanced/resolve"
_ADVICE = (
    "Run `facetracks models` on a connected machine and copy its folder here, name a folder that holds the "
    "networks with `--models DIR`, or use `--front-end classic`, which needs none and is less accurate."
)


@dataclass(frozen=True)
class NetworkFile:
    name: str
    sha256: str
    sources: tuple[str, ...]  # Folders on the web, tried in order.


def _opencv_sources(model: str, revision: str) -> tuple[str, ...]:
    hub = f"https://huggingface.co/opencv/{model}/resolve"
    return f"{hub}/{revision}", f"{_ZOO}/{_ZOO_REVISION}/models/{model}", f"{hub}/main", f"{_ZOO}/main/models/{model}"


# Pinned revisions come first. Trying `main` after them is safe, because every file's checksum is checked.
YUNET = NetworkFile(
    "face_detection_yunet_2023mar_int8bq.onnx",
    "49f000ec501fef24739071fc7e68267d32209045b6822c0c72dce1da25726f10",
    _opencv_sources("face_detection_yunet", "3cc26e7f1014a5ee5d74a42acee58bafc9d0a310"),
)
SFACE = NetworkFile(
    "face_recognition_sface_2021dec_int8bq.onnx",
    "fb143eea07838aa532d1c95df5f69899974ea0140e1fba05e94204be13ed74ee",
    _opencv_sources("face_recognition_sface", "3d7082438a6e4551e840c9b2bb60b71e8da4b524"),
)
LR_ASD = NetworkFile(
    "finetuning_TalkSet.model",
    "6b4ef53694e874e96cf630198dc479c78aebb3993bbf166aee3d926dfe7d9342",
    (f"{_LR_ASD}/1b6dcd2d8fc2895683de6508ec6294ec47d388ca/weight", f"{_LR_ASD}/main/weight"),
)
CAMPPLUS = NetworkFile(
    "campplus_cn_en_common.pt",
    "92f29b94e6948786a26778c9e302525d185bb08c8b9f5252ed98776902840199",
    (f"{_CAMPPLUS}/v1.0.0", f"{_CAMPPLUS}/master"),
)
ALL_NETWORKS = (YUNET, SFACE, LR_ASD, CAMPPLUS)


def networks_for(settings: VisionSettings) -> tuple[NetworkFile, ...]:
    if settings.front_end == "classic":
        return ()
    return (YUNET, SFACE, LR_ASD) if settings.uses_speaking_network else (YUNET, SFACE)


def _named_folder(folder: Path | str | None) -> Path | None:
    named = folder or os.environ.get("FACETRACKS_MODELS")
    return Path(named).expanduser().absolute() if named else None


def find_networks(needed: Iterable[NetworkFile], folder: Path | str | None, progress: Listener = ignore) -> Path:
    """The folder that holds `needed`. One that the user named is only read; the cache is filled as needed."""
    named = _named_folder(folder)
    if named is None:
        return fetch_networks(needed=needed, progress=progress)
    for network in needed:
        if not _is_intact(named, network):
            cause = "its checksum is wrong" if (named / network.name).is_file() else "no such file"
            raise InputError(named / network.name, f"{cause}. {_ADVICE}")
    return named


def fetch_networks(
    folder: Path | str | None = None, *, needed: Iterable[NetworkFile] = ALL_NETWORKS, progress: Listener = ignore
) -> Path:
    """Download the networks that are missing or damaged, and return their folder."""
    target = (named := _named_folder(folder)) or platformdirs.user_cache_path("facetracks") / "models"
    for network in needed:
        if not _is_intact(target, network):
            if named and (target / network.name).is_file():  # It may be the user's own weights.
                keep_copy(target / network.name, "Delete the copy if it is only a damaged download")
            _download(network, target, progress)
    return target


def _is_intact(folder: Path, network: NetworkFile) -> bool:
    path = folder / network.name
    return path.is_file() and hashlib.sha256(path.read_bytes()).hexdigest() == network.sha256


@dataclass
class _Bar:
    """The part of tqdm that pooch calls."""

    name: str
    progress: Listener
    total: int = 0
    done: int = 0

    def update(self, count: int) -> None:
        self.done += count
        self.progress(Progress(self.name, "downloading", min(self.done, self.total), self.total))

    def reset(self) -> None:
        self.done = 0

    def close(self) -> None:
        self.progress(Progress(self.name, "downloading", self.total, self.total, finished=True))


def _download(network: NetworkFile, folder: Path, progress: Listener) -> None:
    import pooch  # Slow to import, and only the first run needs it.
    import requests

    def download(address: str, temporary: str, _: object) -> None:
        # pooch's temporary file is private. A new one has the permissions of any other file made in that folder.
        Path(temporary).unlink()
        with Path(temporary).open("xb") as file:
            bar = _Bar(network.name, progress)
            pooch.HTTPDownloader(bar, timeout=(_CONNECT_SECONDS, _STALL_SECONDS))(address, file, None)

    pooch.get_logger().setLevel("ERROR")
    causes = []
    for source in network.sources:
        address = f"{source}/{Path(network.name).name}"  # A name may begin with a folder of its own.
        try:
            pooch.retrieve(address, network.sha256, network.name, folder, downloader=download)
        except requests.RequestException as error:
            host = _host(getattr(error.request, "url", address))  # Another one after a redirect.
            if isinstance(error, requests.HTTPError) and error.response is not None:
                causes.append(f"{host} answered {error.response.status_code} {error.response.reason}".rstrip())
            else:
                way = "through the proxy " * isinstance(error, requests.exceptions.ProxyError)
                causes.append(f"the connection {way}to {host} failed: {_first_cause(error)}")
        except ValueError:
            causes.append(f"what {_host(address)} sent has the wrong checksum")
        except OSError as error:  # Our own disk, with which another source would not help.
            raise OutputError(f"Cannot write {folder / network.name}: {_first_cause(error)}") from error
        else:
            return
    raise FacetracksError(f"Could not download {network.name} ({'; '.join(dict.fromkeys(causes))}). {_ADVICE}")


def _host(address: str) -> str:
    return urlsplit(address).netloc


def _first_cause(error: BaseException) -> str:
    """The system's own words, such as "Connection refused", from under the libraries' wrappers."""
    while earlier := error.__cause__ or error.__context__:
        error = earlier
    return getattr(error, "strerror", None) or str(error)
