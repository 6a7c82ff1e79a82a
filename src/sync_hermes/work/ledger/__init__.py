"""The durable task ledger: who asked for each task, who holds it, and the evidence it is done."""
