"""The verdicts."""

from basketry.options.mining import VERDICTS as VERDICTS
