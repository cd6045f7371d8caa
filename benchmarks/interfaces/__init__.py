"""Every command and route, timed as a whole process or request: python -m benchmarks.interfaces [PART ...]"""
