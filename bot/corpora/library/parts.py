"""The parts of NLTK's corpora, listed here so that naming one needs no download."""

BROWN_GENRES = {
    "adventure": "Adventure and western fiction",
    "belles_lettres": "Essays, memoirs and biography",
    "editorial": "Newspaper editorials",
    "fiction": "General fiction",
    "government": "Government and company reports",
    "hobbies": "Skills and hobbies",
    "humor": "Humour",
    "learned": "Scholarly writing",
    "lore": "Popular lore",
    "mystery": "Detective fiction",
    "news": "Newspaper reports",
    "religion": "Writing on religion",
    "reviews": "Newspaper reviews",
    "romance": "Love stories",
    "science_fiction": "Science fiction",
}

# name: (NLTK's file, title)
PLAYS = {
    "antony-and-cleopatra": ("a_and_c", "Antony and Cleopatra"),
    "hamlet": ("hamlet", "Hamlet"),
    "julius-caesar": ("j_caesar", "Julius Caesar"),
    "macbeth": ("macbeth", "Macbeth"),
    "merchant-of-venice": ("merchant", "The Merchant of Venice"),
    "midsummer-nights-dream": ("dream", "A Midsummer Night's Dream"),
    "othello": ("othello", "Othello"),
    "romeo-and-juliet": ("r_and_j", "Romeo and Juliet"),
}

# NLTK's file: (title, author)
BOOKS = {
    "austen-emma": ("Emma", "Jane Austen"),
    "austen-persuasion": ("Persuasion", "Jane Austen"),
    "austen-sense": ("Sense and Sensibility", "Jane Austen"),
    "bible-kjv": ("The Bible", "King James Version"),
    "blake-poems": ("Poems", "William Blake"),
    "bryant-stories": ("Stories to Tell to Children", "Sara Cone Bryant"),
    "burgess-busterbrown": ("The Adventures of Buster Bear", "Thornton W. Burgess"),
    "carroll-alice": ("Alice's Adventures in Wonderland", "Lewis Carroll"),
    "chesterton-ball": ("The Ball and the Cross", "G. K. Chesterton"),
    "chesterton-brown": ("The Wisdom of Father Brown", "G. K. Chesterton"),
    "chesterton-thursday": ("The Man Who Was Thursday", "G. K. Chesterton"),
    "edgeworth-parents": ("The Parent's Assistant", "Maria Edgeworth"),
    "melville-moby_dick": ("Moby Dick", "Herman Melville"),
    "milton-paradise": ("Paradise Lost", "John Milton"),
    "shakespeare-caesar": ("Julius Caesar", "William Shakespeare, in the old spelling"),
    "shakespeare-hamlet": ("Hamlet", "William Shakespeare, in the old spelling"),
    "shakespeare-macbeth": ("Macbeth", "William Shakespeare, in the old spelling"),
    "whitman-leaves": ("Leaves of Grass", "Walt Whitman"),
}

# The first word of NLTK's file names, less second names for one language.
_LANGUAGES = """
abkhaz achehnese achuar adja afaan afrikaans aguaruna akuapem albanian amahuaca amarakaeri amuesha arabela
arabic asante ashaninca asheninca asturian aymara balinese bambara baoule basque batonu belorus bemba
bengali beti bichelamar bikol bora bosnian breton bugisnese bulgarian cakchiquel campa candoshi caquinte
cashibo cashinahua catalan cebuano chamorro chayahuita chickasaw chinanteco chinese chuuk cokwe corsican
croatian czech dagaare dagbani dangme danish dendi ditammari dutch edo english esperanto estonian ewe fante
faroese farsi fijian filipino finnish fon french frisian friulian ga gagauz galician garifuna german gonja
greek greenlandic guarani guen haitiancreole hani hausa hawaiian hebrew hiligaynon hindi hmong huasteco
huitoto hungarian ibibio icelandic ido igbo iloko indonesian interlingua irishgaelic italian japanese
javanese jola kabye kannada kaonde kapampangan kasem kazakh kiche kicongo kimbundu kinyamwezi kinyarwanda
kituba korean kpelewo krio kurdish lamnso latin latvian limba lingala lithuanian lozi luba luganda lunda
luvale luxembourgish macedonian madurese makonde malagasy malay maltese mam maninka maori mapudungun
marshallese matses mayan mazahua mazateco mende mikmaq minangkabau miskito mixteco mongolian moore nahuatl
ndebele nepali ngangela nigerianpidginenglish nomatsiguenga northernsotho norwegian nyanja nzema
occitanauvergnat occitanlanguedocien osetin oshiwambo otomi paez palauan peuhl picard pipil polish ponapean
portuguese pulaar punjabi purhepecha qechi quechua quichua rarotongan rhaeto romani romanian rukonzo rundi
runyankore russian sami sammarinese samoan sango sanskrit saraiki sardinian scottishgaelic seereer serbian
sharanahua shipibo shona sinhala siswati slovak slovenian solomonspidgin somali soninke sorbian
southernsotho spanish sukuma sundanese sussu swahili swedish tahitian tenek tetum themne tiv toba tojol
tokpisin tonga tongan totonaco turkish tzeltal tzotzil uighur ukrainian umbundu urarina uzbek vietnamese
vlach walloon wama waray wayuu welsh westernsotho wolof xhosa yagua yao yapese yoruba zapoteco zhuang zulu
"""
LANGUAGES = _LANGUAGES.split()
