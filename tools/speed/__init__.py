"""`make bench`: our speed beside the peers', pair by pair."""
