"""The scoreboard and the headline figures. They are committed, so that a visitor need build nothing."""
