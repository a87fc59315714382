"""Results become blocks once, in `views`; the `layouts` only arrange blocks, for a terminal or a file."""
