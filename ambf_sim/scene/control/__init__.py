"""Controllers of bodies, joints and arms."""
