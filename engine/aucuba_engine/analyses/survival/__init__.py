"""Time-to-event analyses."""
