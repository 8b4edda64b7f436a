"""Finding the particles of a phrasal verb, such as "off" in "switch it off"."""

from collections.abc import Sequence

_PARTICLE_REACH = 8  # words


def find_particles(
    words: Sequence[str], index: int, particles: tuple[str, ...]
) -> tuple[int, ...] | None:
    """Where the particles next stand after the predicate, in order, if they all do."""
    found = []
    for particle in particles:
        following = following_words(words, index)
        if particle not in following:
            return None
        index += 1 + following.index(particle)
        found.append(index)
    return tuple(found)


def following_words(words: Sequence[str], index: int) -> list[str]:
    """Return the words that can be the particle of the word at `index`, in lower case."""
    return list(map(str.lower, words[index + 1 : index + 1 + _PARTICLE_REACH]))
