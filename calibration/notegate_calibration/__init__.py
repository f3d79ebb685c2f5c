"""The bench: calibrate a rig, enrol a currency, evaluate a pack."""
