"""Showing a section of a report."""
