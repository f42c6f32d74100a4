"""One module per family of commands. Each is found and imported by the catalogue."""
