"""Training the two published methods from the features that a pack keeps."""
