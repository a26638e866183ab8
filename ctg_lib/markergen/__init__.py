"""MarkerGen as published (Yuan et al., 2025): length markers, and writing in three stages."""
