"""Signal processing in time and in shaft angle."""
