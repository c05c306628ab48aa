"""From windows of a recording to named numbers."""
