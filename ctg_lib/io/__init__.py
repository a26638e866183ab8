"""Files: users' tables and documents coming in, run records and spreadsheets going out."""
