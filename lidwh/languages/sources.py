"""Labels that mean something else in one source than they do in ISO 639."""

from collections.abc import Collection

PLAIN = "iso"
# Results imported from commonlid keep its classes exactly, so that its figures are reproduced.
COMMONLID = "commonlid"
# The answers of an ensemble in a bundle. They are classes, which no correction may move again.
ALREADY_READ = "classes"

# Tags that mean the same wherever they occur. Most name an edition of Wikipedia.
_EVERYWHERE = {
    "bat-smg": "sgs",
    "be-x-old": "be-tarask",
    "cbk-zam": "cbk",
    "fiu-vro": "vro",
    "map-bms": "jav-x-banyumasan",
    "others": "other",
    "roa-rup": "rup",
    "roa-tara": "nap-x-tarantino",
    "simple": "eng",
    "sr-me": "cnr",
    "zh-classical": "lzh",
    "zh-min-nan": "nan",
}

# Labels that ISO 639 reads one way, and that datasets often use for this other language.
AMBIGUOUS = {"als": "gsw", "msa": "arb", "nrm": "nrf"}

# source -> raw label in lower case -> what it means there
CORRECTIONS: dict[str, dict[str, str]] = {
    "cld2": {
        "ku": "ckb-Arab",  # It detects Sorani only.
        "no": "nob",  # Nynorsk has a label of its own.
        "xxx": "und",
        # Joke languages, such as Pig Latin.
        **dict.fromkeys(["zzb", "zze", "zzh", "zzp"], "und"),
    },
    "cld3": {"ku": "kmr-Latn"},
    # Its ckb profile was built from a mislabelled Kurmanji text.
    "pyfranc": {"ckb": "kmr-Latn"},
    # These are Wikipedia's edition codes.
    "lid176": {"als": "gsw", "bh": "bho", "ku": "kmr-Latn", "no": "nob"},
    "afrolid": {"nan-lang": "und"},  # Its "no prediction", not Min Nan.
    "fastspell": {"me": "cnr"},  # Montenegro's code, for Montenegrin.
    "saji": {"portugeese": "por", "sweedish": "swe"},
    "wili": {"als": "gsw", "nrm": "nrf"},  # Wikipedia's codes for Alemannic and Norman.
    # CLDR's habit: a macrolanguage code for its standard member, and fil for Tagalog. Left
    # alone, one translation would be split over two gold labels.
    "gflanguages": {
        "ar-arab": "arb-Arab",
        "az-cyrl": "azj-Cyrl",
        "az-latn": "azj-Latn",
        "fil-latn": "tgl-Latn",
        "hmn-latn": "hea-Latn",
        "ku-latn": "kmr-Latn",
        "qu-latn": "quz-Latn",
    },
}


def correct(tag: str, source: str) -> str:
    """Turn a tag into what it means in its source."""
    return (CORRECTIONS.get(source, {}).get(tag) or _EVERYWHERE.get(tag, tag)).lower()


def recognise_source(labels: Collection[str]) -> str:
    """Tell from a model's labels whose conventions they follow, whatever its file is called."""
    if "nan_lang" in labels:
        return "afrolid"
    is_lid176 = len(labels) == 176 and {"als", "bh", "eml", "nah", "sh"} <= set(labels)
    return "lid176" if is_lid176 else PLAIN
