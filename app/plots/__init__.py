"""Charts for `--plot`, drawn without pyplot, so that they need no display."""
