"""The work of a toy stage. It runs in another process, which must be able to import it."""


def append_word(folder, *needed, word, fails_once=False):
    is_first_run = not (folder / "words.txt").exists()
    with (folder / "words.txt").open("a") as file:
        print(*((other / "words.txt").read_text() for other in needed), word, file=file)
    if fails_once and is_first_run:
        raise InterruptedError
