"""From a file to typed columns, with a record of what was changed or left out."""
