"""What a run is asked to do, and what it reports. The sources and the update share both."""
