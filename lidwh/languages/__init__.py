"""Raw labels to ISO 639-3 and ISO 15924, language names, and macrolanguages."""
