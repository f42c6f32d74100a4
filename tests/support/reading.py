from bot.corpora.readers import read_path


def read(content, name="upload", **options):
    """The reading, and its documents."""
    reading = read_path(content.encode() if isinstance(content, str) else content, name=name, **options)
    return reading, list(reading)


def texts(content, name="upload", **options):
    return [document.text for document in read(content, name, **options)[1]]
