"""Settings: one frozen section per file, and the loader that fills them."""

from tracker.config.loading import Config, load_config

__all__ = ["Config", "load_config"]
