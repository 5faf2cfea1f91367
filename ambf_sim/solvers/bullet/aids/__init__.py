"""What helps Bullet with hard contacts."""
