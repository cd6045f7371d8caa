"""The routes, each module with the shapes of its answers."""
