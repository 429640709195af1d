"""The icon in each system's format, drawn from the one SVG."""

from pathlib import Path

from PIL import Image
from PySide6.QtGui import QColor, QImage, QPainter
from PySide6.QtSvg import QSvgRenderer
from tools import ROOT

SVG = ROOT / "resources" / "aucuba_resources" / "icons" / "aucuba.svg"


def write_icon(path: Path, size: int) -> None:
    """An .ico or .icns file also gets every smaller size that its system uses."""
    image = QImage(size, size, QImage.Format.Format_RGBA8888)
    image.fill(QColor("transparent"))
    with QPainter(image) as painter:
        QSvgRenderer(str(SVG)).render(painter)
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.frombytes("RGBA", (size, size), bytes(image.constBits())).save(path)
