"""What each kind of page says: functions from results to blocks, which notebooks display."""
