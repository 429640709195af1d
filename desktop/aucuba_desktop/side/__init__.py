"""The side panel: three numbered questions, shared by all tabs."""
