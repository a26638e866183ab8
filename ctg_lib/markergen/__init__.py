"""Length control: the MarkerGen paper's marker decoding, and our landing."""
