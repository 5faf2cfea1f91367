"""The bundled tasks. A change to how one behaves needs a new version in its name, as datasets replay through it."""
