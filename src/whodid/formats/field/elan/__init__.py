"""ELAN's .eaf files: their tiers, the job that each tier has, and adding tiers of frames."""
