"""The files of word processors: Word, OpenDocument and RTF."""
