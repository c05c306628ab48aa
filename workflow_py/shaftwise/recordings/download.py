"""Published recordings, from the cache, a mirror or their publisher, held to their hashes."""

import hashlib
import os
import re
import shutil
from pathlib import Path
from urllib.parse import quote

import platformdirs

from shaftwise.errors import ShaftwiseError
from shaftwise.outputs import atomic
from shaftwise.recordings.sheet_row import SheetRow

RETRIES = 3
TIMEOUT_S = 30
# Some publishers refuse a client whose name doesn't start as a browser's does.
_HEADERS = {"User-Agent": "Mozilla/5.0 (compatible; shaftwise)"}
_WEB = ("http://", "https://")


def check_source(file: str, *, url: str, sha256: str | None) -> None:
    """Raise unless this describes a download that can be verified and stays inside the cache."""
    _cached(file)
    if not url.lower().startswith(_WEB):
        raise ShaftwiseError(f'the url "{url}" of {file} must start with https:// or http://.')
    if not re.fullmatch(r"[0-9a-fA-F]{64}", sha256 or ""):
        raise ShaftwiseError(f"{file} has a url, so it needs a sha256 of 64 hexadecimal digits.")


def fetch(file: str, *, url: str, sha256: str, offline: bool) -> Path:
    """The path of a verified copy of ``file``, which is named ``<data set>/<file>``.

    The cache (``SHAFTWISE_CACHE``) comes first, then ``SHAFTWISE_MIRROR``, then ``url``. With
    ``offline``, only the cache and a mirror folder are used.
    """
    check_source(file, url=url, sha256=sha256)
    target, mirrored = _cached(file), _in_mirror_folder(file)
    failures = []
    try:
        for copy in (target, mirrored):
            if copy and copy.is_file():
                if file_sha256(copy) != sha256.lower():
                    failures.append(f"{copy}: its SHA-256 is not the one in the sheet")
                    continue
                if copy != target:
                    with atomic(target) as draft:
                        shutil.copyfile(copy, draft)
                return target
        mirror = os.environ.get("SHAFTWISE_MIRROR", "")
        sources = [f"{mirror.rstrip('/')}/{quote(file)}"] if mirror.startswith(_WEB) else []
        for source in [] if offline else [*sources, url]:
            if not (failure := _download(source, target, sha256)):
                return target
            failures.append(f"{source}: {failure}")
    except OSError as error:
        raise ShaftwiseError(
            f"{file} can't be put in the cache: {error}. Set SHAFTWISE_CACHE to a folder with room."
        ) from None
    tried = "".join(f"\n  {failure}" for failure in failures)
    if offline:
        raise ShaftwiseError(
            f"There is no sound copy of {file} in the cache or a mirror folder.{tried}\n"
            f"Run without offline=true to download {url}, or set SHAFTWISE_MIRROR to a folder "
            f"that holds {file}."
        )
    raise ShaftwiseError(
        f"{file} could not be downloaded.{tried}\n"
        f"Try again later, set SHAFTWISE_MIRROR to a folder or URL that holds {file}, or run with "
        "--config offline=true to use only the recordings at hand."
    )


def is_at_hand(file: str) -> bool:
    """Whether the cache or a mirror folder has ``file``. Its hash is checked when it is fetched."""
    return any(copy and copy.is_file() for copy in (_cached(file), _in_mirror_folder(file)))


def locate(row: SheetRow, *, offline: bool) -> Path:
    """The path of a row's file, fetched if it is a published one."""
    return row.path or fetch(row.file, url=row.url or "", sha256=row.sha256 or "", offline=offline)


def _cached(file: str) -> Path:
    if re.search(r"[\\:\0]", file) or {"", ".", ".."} & set(file.split("/")):
        raise ShaftwiseError(
            f'"{file}" has a url, so it names a place inside the cache. Write it as '
            '<data set>/<file>, with no "..", colon, backslash or leading slash.'
        )
    cache = os.environ.get("SHAFTWISE_CACHE") or platformdirs.user_cache_dir("shaftwise")
    return Path(cache).expanduser().absolute() / file


def _in_mirror_folder(file: str) -> Path | None:
    mirror = os.environ.get("SHAFTWISE_MIRROR", "")
    return Path(mirror).expanduser() / file if mirror and not mirror.startswith(_WEB) else None


def file_sha256(path: Path) -> str:
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def _download(url: str, target: Path, sha256: str) -> str | None:
    """Download to ``target``, or return why that failed."""
    import pooch
    from requests import RequestException

    def download(url: str, draft: str, owner: pooch.Pooch) -> None:
        try:
            pooch.HTTPDownloader(
                progressbar=True, chunk_size=1 << 16, timeout=TIMEOUT_S, headers=_HEADERS
            )(url, draft, owner)
        except RequestException as error:
            # pooch retries every request error, but a mirror that lacks a file won't gain it.
            if error.response is not None and error.response.status_code in {401, 403, 404, 410}:
                raise LookupError(f"HTTP {error.response.status_code}") from None
            raise

    store = pooch.Pooch(
        target.parent,
        base_url="",
        registry={target.name: f"sha256:{sha256}"},
        urls={target.name: url},
        retry_if_failed=RETRIES,
    )
    try:
        store.fetch(target.name, downloader=download)
    except (RequestException, LookupError) as error:
        return str(error)
    except ValueError:
        return "the bytes received don't have the SHA-256 in the sheet"
    return None
