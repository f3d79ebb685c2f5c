"""Pictures of notes in, a pack out."""
