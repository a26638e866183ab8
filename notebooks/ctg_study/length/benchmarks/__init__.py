"""Chapter 5: every length method on the public benchmarks."""
