"""Commands that measure quality and speed. docs/benchmarks.md holds their current results."""
