"""The page's section on each paper: `blocks()` yields its Markdown from the stored results."""
