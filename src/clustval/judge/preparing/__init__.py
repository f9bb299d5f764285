"""From the data to the samples and preprocessings that are searched."""
