"""Work, held durably: who asked, who holds it, and what proves it done."""
