"""The compiled step of the islands that are taken from Bullet."""
