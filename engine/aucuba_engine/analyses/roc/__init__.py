"""The ROC tab."""
