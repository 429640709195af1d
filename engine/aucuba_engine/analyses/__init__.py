"""One package a tab: from a study to sections of a report."""
