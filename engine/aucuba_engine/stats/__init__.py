"""Arrays in, named results out. A figure that cannot be estimated is NaN."""
