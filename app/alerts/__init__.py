"""Telling people, through a webhook, what they should not have to look for."""
