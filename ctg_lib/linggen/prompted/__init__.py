"""LingGen on a prompt, which is ours: a small trained head reweighs a frozen chat model's next tokens."""
