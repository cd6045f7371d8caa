"""Telling people, by webhook, chat or email, what they should not have to look for."""
