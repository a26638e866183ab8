"""Chapter 10: how setting one attribute changes the error of another."""
