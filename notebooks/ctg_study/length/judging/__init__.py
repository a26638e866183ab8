"""Rating the quality of answers with a model as the judge."""
