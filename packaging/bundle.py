"""A Python with the pinned wheels and Aucuba in it, for any of the three platforms."""

import hashlib
import os
import shutil
from importlib.metadata import distributions
from pathlib import Path
from typing import NamedTuple

import licences
import pruning
from tools import (
    BUILD,
    PACKAGING,
    PYTHON_SERIES,
    ROOT,
    CondaPackage,
    conda_packages,
    emptied,
    host_program,
    run,
    write,
)

COMMANDS = {"aucuba": "aucuba_desktop", "aucuba-batch": "aucuba_engine.batch"}
# Heed no other Python's settings, write nothing beside the program, and print any language.
PYTHON_OPTIONS = ("-I", "-B", "-Xutf8")
UNIX_PYTHON = f"python{PYTHON_SERIES}"
# Not OpenSSL, SQLite, Tk or readline, which Aucuba never uses.
SHIPPED = {"python", "bzip2", "libexpat", "libffi", "liblzma", "libzlib", "vc14_runtime"}


class Platform(NamedTuple):
    conda: str
    wheels: str
    # What to take from the conda packages, and the folder that it goes to.
    takes: dict[str, str]
    standard_library: str = f"lib/{UNIX_PYTHON}"

    def site(self, folder: Path) -> Path:
        return folder / self.standard_library / "site-packages"


def lay_out(platform: Platform, folder: Path, licence_folder: Path) -> str:
    """Returns Aucuba's version."""
    packages = [package for package in conda_packages(platform.conda) if package.name in SHIPPED]
    shutil.copytree(_libraries(platform, packages), folder, copy_function=os.link, dirs_exist_ok=True)
    site = platform.site(folder)
    wheel_folder = emptied(BUILD / platform.conda / "wheel")
    _uv("build", "--wheel", "--out-dir", wheel_folder, ROOT)
    shutil.unpack_archive(next(wheel_folder.glob("*.whl")), site, "zip")
    shutil.copy(PACKAGING / "sitecustomize.py", site)
    _compile(folder, site / "sitecustomize.py", *site.glob("aucuba_*"))
    licences.gather(packages, site, licence_folder)
    return next(iter(distributions(name="aucuba", path=[str(site)]))).version


def write_script(path: Path, python: str, command: str) -> None:
    options = " ".join(PYTHON_OPTIONS)
    write(path, f'#!/bin/sh\nexec "{python}" {options} -m {COMMANDS[command]} "$@"\n', 0o755)


def _libraries(platform: Platform, packages: list[CondaPackage]) -> Path:
    """All but Aucuba itself. Slow to make, so it is kept until something that shapes it changes."""
    recipe = [ROOT / "requirements.txt", PACKAGING / "bundle.py", PACKAGING / "pruning.py"]
    digest = hashlib.sha256(repr((platform, packages, [path.read_bytes() for path in recipe])).encode())
    folder, stamp = BUILD / platform.conda / "libraries", BUILD / platform.conda / "libraries.sha256"
    if stamp.exists() and stamp.read_text() == digest.hexdigest():
        return folder
    stamp.unlink(missing_ok=True)
    emptied(folder)
    for pattern, place in platform.takes.items():
        found = [path for package in packages for path in package.folder.glob(pattern)]
        if not found:
            raise FileNotFoundError(f"No conda package for {platform.conda} has {pattern}")
        (folder / place).mkdir(parents=True, exist_ok=True)
        for path in found:
            (shutil.copytree if path.is_dir() else shutil.copy)(path, folder / place / path.name)
    site = platform.site(folder)
    target = ("--python-platform", platform.wheels, "--target", site, "--link-mode", "copy")
    _uv("pip", "install", *target, "--only-binary", ":all:", "--requirements", ROOT / "requirements.txt")
    pruning.prune(folder, site)
    _compile(folder, site.parent)
    stamp.write_text(digest.hexdigest())
    return folder


def _uv(*arguments: str | Path) -> None:
    shared = ("--quiet", "--system-certs", "--cache-dir", BUILD / "uv", "--python", host_program("python"))
    run(host_program("uv"), *arguments, *shared)


def _compile(root: Path, *paths: Path) -> None:
    """Unchecked, because installers and zip files change the times by which Python would judge them stale."""
    options = ("-q", "-j0", "--invalidation-mode", "unchecked-hash", "-s", root)
    run(host_program("python"), "-I", "-m", "compileall", *options, *paths)
