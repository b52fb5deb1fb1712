"""Makes what other systems read: Home Assistant, Prometheus, and the messages' JSON Schemas."""
