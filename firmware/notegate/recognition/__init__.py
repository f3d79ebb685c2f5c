"""A picture or frame, a measured size and a pack in; a verdict out."""
