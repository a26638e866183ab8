"""Reading a text: its markup, words, sentences and attributes, and targets for its length."""
