"""Results as values, which the screen and every export render."""
