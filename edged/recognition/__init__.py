"""Turns the samples of a visit into a verdict, by search, calibration and fusion.

`recognise` is the pipeline. It makes a `probe` of each sample, has `search` choose candidates from
the `gallery`, joins their z-scores by `fusion`, and has `judgement` give the reason. `fitting`
builds the gallery's `index` for each method.
"""
