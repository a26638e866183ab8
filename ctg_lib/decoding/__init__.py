"""Running a language model: back ends, the tree KV cache, the scheduler and sampling."""
