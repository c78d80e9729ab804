"""Labels that mean something else in one source than they do in ISO 639."""

from collections.abc import Collection

PLAIN = "iso"

# source -> raw label in lower case -> what it means there
CORRECTIONS: dict[str, dict[str, str]] = {
    "cld2": {
        "ku": "ckb-Arab",  # It detects Sorani only.
        "no": "nob",  # Nynorsk has a label of its own.
        "xxx": "und",
        # Joke languages, such as Pig Latin.
        **dict.fromkeys(["zzb", "zze", "zzh", "zzp"], "und"),
    },
    "cld3": {"fil": "tgl", "ku": "kmr-Latn"},
    # Its ckb profile was built from a mislabelled Kurmanji text.
    "pyfranc": {"ckb": "kmr-Latn"},
    # These are Wikipedia's edition codes.
    "lid176": {"als": "gsw", "bh": "bho", "ku": "kmr-Latn", "no": "nob"},
    # CLDR's habit: a macrolanguage code for its standard member, and fil for Tagalog. Left
    # alone, one translation would be split over two gold labels.
    "gflanguages": {
        "ar-arab": "arb-Arab",
        "az-cyrl": "azj-Cyrl",
        "az-latn": "azj-Latn",
        "fil-latn": "tgl-Latn",
        "hmn-latn": "hea-Latn",
        "qu-latn": "quz-Latn",
    },
}


def recognise_source(labels: Collection[str]) -> str:
    """Tell from a model's labels whose conventions they follow, whatever its file is called."""
    is_lid176 = len(labels) == 176 and {"als", "bh", "eml", "nah", "sh"} <= set(labels)
    return "lid176" if is_lid176 else PLAIN
