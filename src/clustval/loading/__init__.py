"""`load`, and the migration of the pickles that version 0.1.0 wrote."""
