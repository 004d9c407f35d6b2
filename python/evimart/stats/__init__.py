"""Statistical routines that know nothing of studies: arrays in, frozen dataclasses out."""
