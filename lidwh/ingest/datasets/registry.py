"""The datasets that have a name. A new one is one entry here."""

from functools import partial

from lidwh.errors import LidwhError
from lidwh.ingest.datasets import layouts
from lidwh.ingest.datasets.info import (
    BuiltInDataset,
    DatasetInfo,
    GitHubDataset,
    HubDataset,
    ManualDataset,
)
from lidwh.ingest.datasets.sampling import sample_300
from lidwh.ingest.datasets.udhr_excerpts import read_excerpts
from lidwh.ingest.readers.options import ReadOptions
from lidwh.support.plugins import offered

DEFAULT_DATASET = "udhr_excerpts"

_FASTSPELL_LABELS = (
    *("bg", "bs", "ca", "cs", "da", "el", "es", "gl", "hr", "me"),
    *("mk", "mt", "nb", "nn", "ro", "sk", "sl", "sq", "sr", "tr"),
)

DATASETS = (
    BuiltInDataset(
        name=DEFAULT_DATASET,
        drawn_from=("udhr",),
        description="Lines of the Universal Declaration of Human Rights",
        source="gflanguages",
        licence="Apache-2.0",
        revision="0.7.12-grouped",
        label_source="gflanguages",
        read=read_excerpts,
    ),
    HubDataset(
        name="udhr",
        description="Paragraphs of the Universal Declaration of Human Rights",
        source="cis-lmu/udhr-lid",
        licence="CC0-1.0",
        revision="6908db2a27c296158da7e69782d15df911652184",
        rows=27_757,
        files="udhr-lid.csv",
        text_column="sentence",
        label_column="iso639-3",
    ),
    HubDataset(
        name="commonlid",
        description="Lines of web text, labelled by speakers",
        source="commoncrawl/CommonLID",
        licence="Common Crawl terms of use",
        access="gated",
        revision="1ab8feb9fa051f7ad60e80f8592fac0d973ead9b",
        rows=373_230,
        files="commonlid_20251209.tsv.gz",
        text_column="text",
        label_column="tag",
    ),
    HubDataset(
        name="commonlid_nano",
        drawn_from=("commonlid",),
        description="The published nano edition of commonlid",
        source="commoncrawl/commonlid-cache_commonlid_nano",
        licence="Common Crawl terms of use",
        revision="6dd634be70beaad9623d02cc3e4e4faa008bef9d",
        rows=1507,
        split="test",
        text_column="text",
        label_column="language_iso639_3",
        fallback="commonlid_nano_rebuilt",
    ),
    HubDataset(
        name="flores_dev",
        description="FLORES+: translated sentences from Wikimedia",
        source="openlanguagedata/flores_plus",
        licence="CC-BY-SA-4.0",
        access="gated",
        revision="6a4c3d50537cc73d24777cde59fa6040234c1906",
        rows=223_328,
        files="dev/*.jsonl",
        text_column="text",
        label_column="iso_639_3",
        grouped_by=("url", "id"),  # The article, or at least the sentence.
    ),
    HubDataset(
        name="flores_devtest",
        description="FLORES+: the devtest split",
        source="openlanguagedata/flores_plus",
        licence="CC-BY-SA-4.0",
        access="gated",
        revision="6a4c3d50537cc73d24777cde59fa6040234c1906",
        files="devtest/*.jsonl",
        text_column="text",
        label_column="iso_639_3",
        grouped_by=("url", "id"),
    ),
    HubDataset(
        name="chalis",
        description="CHALIS: close languages, altered spellings and non-language",
        source="michal-tichy/CHALIS",
        licence="CC-BY-NC-4.0",
        revision="e4fa744e9c799bb2120c8b907e4a6ff3f70b92ce",
        files="dataset.json",
        read=layouts.read_chalis,
        grouped_by=("original",),
    ),
    GitHubDataset(
        name="fastspell",
        description="FastSpell: web sentences in 20 mostly close languages",
        source="github.com/mbanon/benchmarks",
        licence="CC-BY-4.0",
        revision="db2e88194a0a99f5903b02679139ceaa37b44a9e",
        label_source="fastspell",
        files=tuple(f"langid/testsets/gold/goldstandard.{label}" for label in _FASTSPELL_LABELS),
    ),
    HubDataset(
        name="smolsent_300",
        description="300 translated sentences a language, from SMOL",
        source="commoncrawl/commonlid-cache_smolsent_300_iso639_3",
        licence="CC-BY-4.0",
        access="private",
        revision="60b4e8fd20a9f6d37cdf3de40053ce2f39f947f9",
        split="train",
        text_column="trg",
        label_column="tl_iso693_3",  # sic
        grouped_by=("src",),
        fallback="smolsent_300_rebuilt",
    ),
    HubDataset(
        name="smolsent_300_rebuilt",
        drawn_from=("smolsent_300",),
        description="smolsent_300, sampled again from its public source",
        source="google/smol",
        licence="CC-BY-4.0",
        revision="43939e46fd7a708726df6ed9a23a980ab9806545",
        files="smolsent/*.jsonl",
        text_column="trg",
        label_column="tl",
        grouped_by=("src",),
        refine=partial(sample_300, fewest=300),
    ),
    HubDataset(
        name="bibles_300",
        description="300 Bible verses a language",
        source="commoncrawl/commonlid-cache_bibles_300_iso639_3",
        access="private",
        revision="dc87d660ebf9f5d61616d3c4beda6e8365c8bae5",
        split="train",
        text_column="text",
        label_column="lang_iso639_3",
        fallback="bibles_300_rebuilt",
    ),
    ManualDataset(
        name="bibles_300_rebuilt",
        drawn_from=("bibles_300",),
        description="bibles_300, sampled again from its source",
        source="the authors of CommonLID",
        layout="bibles_with_lang_labels.tsv",
        read=layouts.read_bibles,
        refine=partial(sample_300, fewest=1000),
    ),
    HubDataset(
        name="social_media_300",
        description="300 posts a language",
        source="commoncrawl/commonlid-cache_social-media_300_iso639_3",
        access="private",
        revision="ea94443fc737b37c762d9d654a596072f43f20aa",
        split="train",
        text_column="text",
        label_column="lang_iso639_3",
    ),
    HubDataset(
        name="papluca",
        description="Reviews and sentences in 20 languages (test split)",
        source="papluca/language-identification",
        revision="aa56583",
        rows=10_000,
        files="test.csv",
        text_column="text",
        label_column="labels",
    ),
    ManualDataset(
        name="tweetlid",
        description="TweetLID 2014: tweets in the languages of Iberia",
        source="github.com/imendibo/SEPLN-TweetLID14",
        layout="its Dataset folder, or one of the files with texts in it",
        read=layouts.read_tweetlid,
    ),
    ManualDataset(
        name="opensubtitles",
        description="OpenSubtitles 2018: the first 100,000 lines of 45 languages",
        source="github.com/modelpredict/language-identification-survey",
        layout="a folder with one CODE.txt for each language",
        rows=4_236_418,
        read=layouts.read_opensubtitles,
    ),
    ManualDataset(
        name="saji",
        description="Basil Saji's sentences in 17 languages",
        source="kaggle.com/datasets/basilb2s/language-detection",
        layout="Language Detection.csv, its folder or its zip file",
        rows=10_337,
        label_source="saji",
        read=layouts.read_saji,
    ),
    ManualDataset(
        name="tatoeba",
        description="Tatoeba's example sentences",
        source="downloads.tatoeba.org/exports",
        licence="CC-BY-2.0-FR",
        layout="sentences.csv or sentences.tar.bz2",
        read=layouts.read_tatoeba,
    ),
    ManualDataset(
        name="wili",
        description="WiLI-2018: Wikipedia paragraphs in 235 languages (test half)",
        source="zenodo.org/record/841984",
        licence="ODbL-1.0",
        layout="wili-2018.zip or its unpacked folder",
        rows=117_500,
        label_source="wili",
        read=layouts.read_wili,
    ),
)


def known_datasets() -> list[DatasetInfo]:
    """The datasets that have a name, with those of installed plugins."""
    return [*DATASETS, *(point.load() for point in offered("lidwh.datasets"))]


def find_dataset(name: str) -> DatasetInfo | None:
    """The entry that has this name, in any letter case."""
    return next((info for info in known_datasets() if info.name.lower() == name.lower()), None)


def hub_dataset(text: str, options: ReadOptions) -> HubDataset:
    """Read `hf:owner/name[+KEY=VALUE]…`."""
    repository, *pairs = text[3:].split("+")
    given = dict(pair.partition("=")[::2] for pair in pairs)
    if len(given) < len(set(pairs)):
        raise LidwhError(
            f"{text} gives one option two values. Give each as a --dataset of its own."
        )
    keys = ("split", "config", "files", "revision", "text_column", "label_column", "group_column")
    if unknown := given.keys() - keys:
        raise LidwhError(f"hf: datasets take {', '.join(keys)}, not {', '.join(unknown)}.")
    return HubDataset(
        name=text,
        source=repository,
        drawn_from=tuple(
            name
            for info in DATASETS
            if info.source.lower() == repository.lower()
            for name in info.lineage
        ),
        revision=given.get("revision", "main"),
        files=given.get("files"),
        split=given.get("split"),
        config=given.get("config"),
        text_column=given.get("text_column", options.text_column),
        label_column=given.get("label_column", options.label_column),
        group_column=given.get("group_column", options.group_column),
    )
