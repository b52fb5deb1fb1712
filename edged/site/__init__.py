"""A site is one state folder, with everything that an operation works on."""
