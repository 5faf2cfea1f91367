"""Sample clients. Each has a function `play`, which takes a Robot."""
