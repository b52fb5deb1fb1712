"""Finds a thermal face: `warmth`, `ovals`, `head` and `face_measures`, as `face` runs them."""
