"""The Decision curve tab."""
