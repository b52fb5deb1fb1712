"""A biometric gate controller."""
