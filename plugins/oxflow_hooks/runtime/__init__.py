"""What every hook runs on: events, settings, state and the capture queue."""
