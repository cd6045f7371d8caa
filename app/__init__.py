"""The service: prices, storage, the update run, the API and the command line."""
