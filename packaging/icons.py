"""The icon in each system's format, drawn from the one SVG."""

from pathlib import Path

from PIL import Image
from PySide6.QtGui import QColor, QImage, QPainter
from PySide6.QtSvg import QSvgRenderer
from tools import ROOT

SVG = ROOT / "resources" / "aucuba_resources" / "icons" / "aucuba.svg"


def write_icon(path: Path, size: int) -> None:
    """An .ico or .icns file also gets every smaller size that its system uses."""
    path.parent.mkdir(parents=True, exist_ok=True)
    _drawn(size).save(path)


def write_banner(path: Path) -> None:
    """The side of the Windows installer's last page, at twice its usual size."""
    banner, icon = Image.new("RGB", (328, 628), "#E0F0E8"), _drawn(200)
    banner.paste(icon, (64, 64), icon)
    banner.save(path)


def _drawn(size: int) -> Image.Image:
    image = QImage(size, size, QImage.Format.Format_RGBA8888)
    image.fill(QColor("transparent"))
    with QPainter(image) as painter:
        QSvgRenderer(str(SVG)).render(painter)
    return Image.frombytes("RGBA", (size, size), bytes(image.constBits()))
