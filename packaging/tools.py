"""What every build needs: its folders, its options, and the programs that it fetches."""

import argparse
import json
import shutil
import subprocess
import sys
from functools import cache
from pathlib import Path
from typing import NamedTuple

PACKAGING = Path(__file__).resolve().parent
ROOT = PACKAGING.parent
BUILD, DIST = ROOT / "build", ROOT / "dist"
PYTHON_SERIES = "3.12"
PYTHON_PATCHES = {"host": 14, "win-64": 14, "linux-64": 14, "osx-arm64": 13}


class CondaPackage(NamedTuple):
    name: str
    version: str
    # As published. An environment's copy has the build folder written into it, which breaks macOS signatures.
    folder: Path


def start(description: str | None, *programs: str) -> bool:
    """Reads the command line, and says whether a fast build was asked for."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--fast", action="store_true", help="compress lightly, for a trial")
    fast: bool = parser.parse_args().fast
    if missing := [name for name in ("micromamba", *programs) if not shutil.which(name)]:
        sys.exit(f"This build needs {', '.join(missing)}: see docs/building.md.")
    DIST.mkdir(exist_ok=True)
    return fast


def run(*command: str | Path, cwd: Path | None = None) -> None:
    subprocess.run(command, cwd=cwd, check=True)


def emptied(folder: Path) -> Path:
    if folder.exists():
        shutil.rmtree(folder)
    folder.mkdir(parents=True)
    return folder


def write(path: Path, content: str | bytes, mode: int = 0o644) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    path.chmod(mode)


def files_in(folder: Path) -> list[Path]:
    return sorted(path for path in folder.rglob("*") if path.is_file())


def zip_folder(folder: Path, archive: Path, fast: bool) -> None:
    archive.unlink(missing_ok=True)
    run("zip", "-qrX", "-1" if fast else "-6", archive, folder.name, cwd=folder.parent)
    announce(archive)


def announce(product: Path) -> None:
    print(f"{product.relative_to(ROOT)}: {product.stat().st_size / 1e6:.0f} MB", flush=True)


def _environment(name: str, *wanted: str) -> Path:
    python = f"{PYTHON_SERIES}.{PYTHON_PATCHES[name]}"
    prefix = BUILD / "conda" / f"{name}-{python}"
    done = prefix / "complete"
    if not done.exists():
        create = ("micromamba", "create", "--yes", "--quiet", "--root-prefix", BUILD / "conda")
        channel = ("--override-channels", "--channel", "conda-forge")
        run(*create, *channel, "--prefix", prefix, f"python={python}", *wanted)
        done.touch()
    return prefix


def conda_packages(platform: str) -> list[CondaPackage]:
    """Python for that platform, and everything that it depends on."""
    prefix = _environment(platform, "--platform", platform)
    records = (json.loads(path.read_bytes()) for path in sorted(prefix.glob("conda-meta/*.json")))
    return [CondaPackage(r["name"], r["version"], Path(r["extracted_package_dir"])) for r in records]


@cache
def host_program(name: str) -> Path:
    """`python` is of the shipped series, so that what it compiles is valid on every platform."""
    return _environment("host", "uv") / "bin" / name
