"""The tables and figures of docs/methods.md. Each section is a function that returns Markdown."""
