"""Regression models of the outcome on columns."""
