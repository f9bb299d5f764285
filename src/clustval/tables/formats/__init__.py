"""The formats of files: finding the rows of data in each, and writing them again."""
