"""ARPA files: the text format in which KenLM, SRILM and others exchange back-off models."""
