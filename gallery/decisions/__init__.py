"""Privacy decisions: recorded when they are made, and enforced after a restore or during an import."""
