"""Two published methods. They name a class for anything, so they only propose."""
