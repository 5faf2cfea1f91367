"""Rigid bodies: Bullet, the islands that it cannot settle, and sleep."""
