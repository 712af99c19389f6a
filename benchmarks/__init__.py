"""Commands that measure quality and speed. `python -m benchmarks` writes their figures into README.md and paper.md."""
