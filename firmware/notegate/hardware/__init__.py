"""The Raspberry Pi drivers. Each imports its library only when it is opened."""
