"""Users' files to tables of text. No value is ever read as a number, a boolean or a null."""
