"""The ways in which a kiosk talks to the acceptor. Each is a thin view of its `Port`."""
