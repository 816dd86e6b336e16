"""Files to typed rows."""
