"""ADF files: YAML as AMBF reads it."""
