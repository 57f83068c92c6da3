"""Settings: their schema, and reading them from YAML."""

# What tells a settings file from a recording.
SETTINGS_SUFFIXES = (".yaml", ".yml")
