"""The Cutoffs tab."""
