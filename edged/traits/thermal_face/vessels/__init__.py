"""The `vessels` method (Komari Alaei and Farsi, 2015) matches where blood vessels branch."""
