"""What the chapters on length and on style both use."""
