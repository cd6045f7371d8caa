"""The parts of `benchmarks.fault_drill`."""
