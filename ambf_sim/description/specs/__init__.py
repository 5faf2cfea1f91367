"""The typed description of each kind of object, and its ADF keys."""
