"""Corpus statistics: frequencies, collocations, concordances and conditional frequencies."""
