"""The tasks that use models, such as labelling files, finding events and answering questions."""
