"""Scratch projects, engines and simulations, shared by the tests and the benchmarks."""
