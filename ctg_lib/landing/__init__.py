"""Landing, our default method: a search for a text that ends naturally on the target length."""
