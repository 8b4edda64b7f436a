"""ELAN's .eaf files: their tiers, the job that each tier has, and adding tiers of frames."""

from whodid.formats.field import interlinear
from whodid.formats.input import Input


def is_elan(file: Input) -> bool:
    return interlinear.opens_with(file, rb"<ANNOTATION_DOCUMENT\b")
