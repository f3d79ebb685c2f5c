"""The steps that take a bare rig to accepting notes. They see a rig only through its interface."""
