"""From samples to a verdict: shortlist, calibration and fusion."""
