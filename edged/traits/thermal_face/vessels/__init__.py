"""The `vessels` method (Komari Alaei and Farsi, 2015): where the face's blood vessels branch."""
