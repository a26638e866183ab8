"""The sources of edits. Each takes a sentence or the manuscript, and yields every edit that it could make."""
