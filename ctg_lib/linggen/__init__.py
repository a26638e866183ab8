"""Style control: the LingGen paper's attribute encoder and P-masking, and our feedback."""
