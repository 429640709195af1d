"""Runs as an installed copy starts, and drops settings that were meant for another Python's Qt or matplotlib."""

import os

for name in ("QT_PLUGIN_PATH", "QT_QPA_PLATFORM_PLUGIN_PATH", "PYQTGRAPH_QT_LIB", "QT_API", "MPLBACKEND"):
    os.environ.pop(name, None)
# Only Qt's X11 plugin is shipped, which a Wayland desktop also serves.
if "wayland" in os.environ.get("QT_QPA_PLATFORM", ""):
    os.environ["QT_QPA_PLATFORM"] = "xcb"
