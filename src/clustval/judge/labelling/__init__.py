"""From the judged sample to every row."""
