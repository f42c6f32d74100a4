"""The rules and the scoring of class contests. Nothing here builds a reply."""
