"""From a person's samples to the features that the gallery holds."""
