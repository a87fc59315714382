"""Tables of data, in files or data frames: cases, measurements, and the dates and groups of lots."""
