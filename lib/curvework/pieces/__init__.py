"""Lines and curves made of pieces: their columns, slopes and jumps, and the search for their knots."""
