"""How work runs: errors, settings, threads, workers and compiling."""
