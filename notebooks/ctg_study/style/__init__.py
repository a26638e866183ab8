"""The chapters on style: 6 to 10, and the parameter sweep."""
