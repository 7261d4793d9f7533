"""All that finding names in dialogue knows of English. Words are compared as `plain_words` gives them."""

from facetracks.text.names import ANYBODY, NUMBER_WORDS, ROLES
from facetracks.text.words import plain_words


def _words(text: str) -> frozenset[str]:
    return frozenset(plain_words(text))


def _phrases(text: str) -> frozenset[tuple[str, ...]]:
    return frozenset(tuple(plain_words(phrase)) for phrase in text.split(","))


# Frequent in English and in hardly any other language.
TELLTALE = _words(
    """the you and that what this it's i'm don't with have your are not just know it they she here there where how why
    yes hello thanks thank please good"""
)
ABBREVIATIONS = _words("mr mrs ms dr prof lt sgt capt cmdr col gen det rev st")
SAME_TITLE = {
    "dr": "doctor",
    "doc": "doctor",
    "prof": "professor",
    "lt": "lieutenant",
    "sgt": "sergeant",
    "mister": "mr",
}

# Ranks and kinship: they stand before a name, or in its place.
TITLES = ABBREVIATIONS | _words(
    """mister miss missus sir ser madam madame ma'am dame lord lady king queen prince princess duke duchess count
    countess baron master mistress emperor empress monsieur mademoiselle señor señora herr frau doctor doc professor
    nurse principal coach chef judge counselor counsellor president senator governor mayor minister secretary
    ambassador chancellor premier councilman congressman congresswoman director agent detective inspector constable
    officer sheriff deputy marshal warden commissioner superintendent chief admiral commodore captain commander
    lieutenant ensign cadet crewman yeoman general colonel major sergeant corporal private father mother brother sister
    reverend pastor rabbi bishop saint uncle aunt auntie cousin grandma grandpa granny nana mom mum mommy mummy mama ma
    dad daddy papa pa pop"""
)
# "Mrs. Reed" is not the person whom others call Reed.
SPOUSE_TITLES = _words("mrs missus")
_PET_NAMES = _words(
    """honey hon sweetie sweetheart sweet sweets sugar darling dear dearest love baby babe angel pumpkin cupcake muffin
    cookie pie bunny kitten gorgeous beautiful handsome buddy bud pal mate bro sis son sonny kiddo champ sport tiger
    skipper sarge cap guv lad lass fella folks guys girls boys kids ladies gentlemen people everybody everyone genius
    idiot moron fool stupid dummy jerk loser bastard bitch majesty highness excellency eminence honor honour
    milord milady sire grandmother grandfather number big little old young poor"""
)
_OATHS = _words("god gosh jesus christ heaven heavens hell damn shit fuck jeez geez")
_DAYS = _words("monday tuesday wednesday thursday friday saturday sunday christmas")
# They may share a clause with a call, as in "Hey Ada" and "Thank you Ada".
GREETINGS = _words("hi hey hello bye goodbye thanks thank you good morning evening night sorry welcome dear")
FILLERS = GREETINGS | _words("oh ah uh um er hmm wow whoa well so and but now okay ok yes yeah no please look listen")
# What comes before a thing, and before a place.
DETERMINERS = _words("the a an my your his her our their any some every another these those")
PLACE_WORDS = _words("in at on from into near across around through inside aboard")
NEVER_NAMES = (
    TITLES
    | ROLES
    | ANYBODY
    | NUMBER_WORDS
    | TELLTALE
    | FILLERS
    | DETERMINERS
    | PLACE_WORDS
    | _PET_NAMES
    | _OATHS
    | _DAYS
    | _words("actually anyway really remember maybe fine wait ha huh")
    | _words("i i'll i've i'd he we who when is of if to or right too though then")
)

# What comes just before a name, or just after it.
BEFORE_OWN_NAME = _phrases("i'm, i am, my name is, my name's, name's, call me, it's me")
AFTER_OWN_NAME = _phrases("here, speaking, out")
BEFORE_PRESENTED = _phrases("this is, it's, meet")
BEFORE_LISTENER = _phrases("you're, you are, you must be, are you")
HAIL = "to"  # As on a radio: "Reed to base".
JOINERS = _words("and or")
AUXILIARIES = _words("will may can do did")  # Names too, but seldom where no capital says so.
PET_FORM_ENDINGS = ("ie", "ey", "y", "s")
