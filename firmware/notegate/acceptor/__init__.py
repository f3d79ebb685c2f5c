"""The control loop, its state table, the journal, and the port that hosts use."""
