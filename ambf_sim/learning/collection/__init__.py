"""Running episodes, by a policy or by a person, and keeping them in datasets."""
